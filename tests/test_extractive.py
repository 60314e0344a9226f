import pytest

from casegrid.documents.extractive.questions import extract_questions
from casegrid.documents.loading import load_documents
from casegrid.documents.splitting import Splitter
from casegrid.generation.gates.grounding import check_answer_hidden, check_figures, check_stands_alone
from support.documents import OUTSIDE, manual, needs_outside, split
from support.projects import REPOSITORY


def asked(files):
    return {question.question: question.answer for question in extract_questions(split(files))}


def test_a_manual_gives_questions_that_name_the_product_and_ignore_reviews():
    returns = 'For the Ridge Duo Tent, under "Returns", if the member is {}: '
    returns += "Returns are accepted within how many days of purchase?"
    assert asked(manual()) == {
        "What is the price of the Ridge Duo Tent?": "$250",
        "What is the weight of the Ridge Duo Tent?": "5 lbs",
        "What is the floor area of the Ridge Duo Tent?": "40 square feet",
        "Does the Ridge Duo Tent have a porch?": "Yes, there is one at each door.",
        returns.format("Gold"): "60 days",
        returns.format("a guest"): "30 days",
    }


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("We keep a 15% handling fee on returns.", ": we keep a handling fee of what percentage on returns?", "15%"),
        ("A new badge costs $1,200.50 at the desk.", ": a new badge costs how much at the desk?", "$1,200.50"),
        ("Refunds arrive in 5 to 7 working days.", ": Refunds arrive in how many working days?", "5 to 7 working days"),
        ("You must give thirty (30) days of notice.", ": you must give how many days of notice?", "thirty (30) days"),
        ('"Member" means anyone with a card.', ': what does "Member" mean?', "anyone with a card"),
        ("The order is then marked as 'on hold'.", ": the order is then marked as what?", "on hold"),
        ("Desks are sold only if a manager agrees.", ": Desks are sold on what condition?", "a manager agrees"),
        ("| Zone | Fee |\n|-|-|\n| North | $5 |", ': what is listed under "Fee" for Zone "North"?', "$5"),
        ("Q: Can I pay in cash?\nA: Only in a store.", ": can I pay in cash?", "Only in a store."),
        ("## Can I pay in cash?\n\nOnly in a store.", ": can I pay in cash?", "Only in a store."),
        ("Each box has the following parts:\n- lid\n- tray", ": each box has which parts?", "lid; tray"),
        ("## Battery\nWeight: 2 kg", ', under "Battery": what is the weight?', "2 kg"),
        (
            "Accounts close:\n- For trials:\n  - For teams: 60 days after expiry",
            " (Accounts close), for trials, for teams: how many days after expiry?",
            "60 days",
        ),
    ],
)
def test_each_form_gives_its_question(text, question, answer):
    assert asked(f"# Terms\n\n{text}") == {f'In "Terms"{question}': answer}


@pytest.mark.parametrize(
    "text",
    [
        "It must be sent back within 30 days.",
        "For example, a buyer might wait for 30 days.",
        "> The parcel reached our house in 2 days.",
        "```\nTimeout: 30 seconds\n```",
        "Weight: 2 kg\nWeight: 3 kg",
        "Weight: varies with size",
        "The 30 days of grace end after 30 days.",
        "| Zone | Fee |\n|-|-|\n| North | $5 |\n| North | $6 |",
        "## Returns\nRefunds are always paid within 5 days.\n## Help\nYour refund is paid to you within 10 days.",
    ],
)
def test_nothing_is_asked_without_one_right_answer(text):
    assert asked(f"# Terms\n\n{text}") == {}


def test_a_value_stated_differently_elsewhere_is_not_asked():
    weight = "What is the weight of the Ridge Duo Tent?"
    assert weight not in asked(manual() + "\n## Packing\nThe tent weighs just 6 pounds.")
    assert weight not in asked({"old.md": manual(), "new.md": manual(weight="6 lbs")})
    assert asked(manual() + "\n## Packing\nThe loft can hold a weight of 20 lbs.")[weight] == "5 lbs"


def test_an_id_outlasts_a_new_name_place_and_answer():
    before = {question.question: question.id for question in extract_questions(split(manual()))}
    edited = manual(weight="6 lbs").replace("## Spec", "\n\n\n## Spec")
    assert {question.question: question.id for question in extract_questions(split({"b.md": edited}))} == before
    assert len(set(before.values())) == len(before)


@needs_outside
def test_real_manuals_give_200_grounded_questions_from_every_file():
    documents = load_documents(OUTSIDE / "documents").documents
    questions = extract_questions(Splitter().split(documents))
    assert len({question.question for question in questions[:200]}) == 200
    assert len({question.passage.source for question in questions[:21]}) == len(documents) == 21
    for found in questions:
        assert found.quote in (OUTSIDE / found.passage.source).read_text("utf-8")
        assert check_figures(found.question, found.answer, [found.quote]) is None
        assert check_stands_alone(found.question) is check_answer_hidden(found.question, found.answer) is None


def test_the_manuals_example_prints_what_it_says(capsys):
    page = (REPOSITORY / "docs" / "documents.md").read_text("utf-8")
    exec(page.split("```")[1].removeprefix("python"), {})
    assert f"\n    {capsys.readouterr().out}\n" in page
