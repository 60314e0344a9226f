import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from casegrid import CasegridError, Document, Project
from support.asker import Asker, ask
from support.projects import REPOSITORY, SHOP, TODAY, snapshot, stored, work

OUTSIDE = REPOSITORY.parent / "shared/outside"
RETURNS = """# Returns policy

## Window

Unused goods can be returned within 30 days of delivery. The parcel must hold the original receipt.

## Fees

We keep a handling fee of 15% on opened goods. Return labels for a parcel cost $4 each.

## Refunds

Refunds for returned goods reach the card within 5 days of the parcel arriving with its receipt.
"""
SHIPPING = """# Shipping policy

## Express

Express parcels arrive in 2 days. An express parcel may weigh up to 20 kg.

## Abroad

Customs offices may hold imported goods for 12 days before they release them.
"""
NEW = "\n## Gifts\n\nGift wrapping costs $6 for each box, in paper of any colour.\n"


def write(root, **texts):
    (root / "docs").mkdir(exist_ok=True)
    for name, text in texts.items():
        (root / f"docs/{name}.md").write_text(text)


@pytest.fixture
def kb(tmp_path):
    write(tmp_path, returns=RETURNS, shipping=SHIPPING)
    return Project(tmp_path)


def made(kb, cases=7, **options):
    report = kb.generate("kb", documents=kb.root / "docs", cases=cases, today=TODAY, **options)
    assert report.complete, report.missing
    return stored(kb, "kb")


def quoting(cases, words):
    return [case["id"] for case in cases if any(words in each["quote"] for each in case["ground_truth"]["evidence"])]


def under(cases, heading):
    return [c["id"] for c in cases if any(heading in each["headings"] for each in c["ground_truth"]["evidence"])]


def test_one_command_gives_grounded_cases_and_is_remembered(kb, cli):
    assert cli("generate", "kb", "--documents", "docs", "--cases", 4).code == 0
    first = stored(kb, "kb")
    assert cli("generate", "kb", "--cases", 7).code == 0
    cases = stored(kb, "kb")
    assert (cases[:4], len({case["customer_request"] for case in cases})) == (first, 7)
    assert {case["ground_truth"]["answer"] for case in cases} == {
        "30 days",
        "15%",
        "$4",
        "5 days",
        "2 days",
        "20 kg",
        "12 days",
    }
    for case in cases:
        [evidence] = case["ground_truth"]["evidence"]
        assert evidence["quote"] in (kb.root / evidence["source"]).read_text().splitlines()[evidence["line"] - 1]
        assert (case["cell"]["complexity"], case["given"]) == ("simple", {})


def test_too_few_questions_is_exit_1_with_the_reason(kb, cli):
    result = cli("generate", "kb", "--documents", "docs", "--cases", 20)
    assert (result.code, len(stored(kb, "kb")), work(kb, "kb")) == (1, 13, {})
    assert "7 missing: the documents give no more questions without a model" in result.out


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--types", "simple,reasoning"], "the question type 'reasoning' needs a model"),
        (["--conditions", "out-of-scope"], "the condition 'out_of_scope' needs a model"),
        (["--types", "simpel"], "Did you mean 'simple'?"),
        (["--types", "simple=half"], "Cannot take the setting 'types'"),
        (["--documents", "nowhere"], "Found no documents at 'nowhere'"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(kb, cli, args, message):
    made(kb)
    before, result = snapshot(kb.root), cli("generate", "kb", *args)
    assert (result.code, snapshot(kb.root)) == (2, before)
    assert message in result.err


def test_strings_are_kept_and_so_can_be_reviewed(tmp_path):
    kb = Project(tmp_path)
    assert kb.generate("kb", documents=[Document("returns", RETURNS)], cases=4, today=TODAY).complete
    assert work(kb, "kb") == {}
    found = work(kb, "kb", documents=Document("returns", RETURNS.replace("5 days", "9 days")))
    assert list(found) == quoting(stored(kb, "kb"), "5 days")


def test_a_taxonomy_can_declare_the_suite_and_lend_its_personas(kb, project):
    project(SHOP + "suites:\n  kb:\n    documents: {sources: [docs], cases: 4, personas: [gold, novice]}\n")
    assert (kb.generate().written, kb.generate("kb", model=Asker()).written) == (6, 4)
    assert Counter(case["cell"]["persona"] for case in stored(kb, "kb")) == {"gold": 2, "novice": 2}
    with pytest.raises(CasegridError, match="set its 'cases' there"):
        kb.generate("kb", cases=9)


class TestFreshness:
    def test_reflowed_moved_or_renamed_text_flags_nothing(self, kb):
        made(kb)
        (kb.root / "docs/returns.md").unlink()
        head, window, fees, refunds = RETURNS.replace("## Fees", "## Charges").replace(". ", ".\n").split("\n## ")
        write(kb.root, terms="\n## ".join([head, refunds, fees]), shipping=f"{SHIPPING}\n## {window}")
        assert work(kb, "kb") == {}
        kb.apply_review("kb", today=TODAY)
        for case in stored(kb, "kb"):
            [evidence] = case["ground_truth"]["evidence"]
            assert evidence["quote"] in (kb.root / evidence["source"]).read_text()

    def test_an_edit_flags_only_its_passage_and_the_answer_follows(self, kb):
        before = made(kb)
        write(kb.root, returns=RETURNS.replace("15%", "20%"))
        assert work(kb, "kb") == dict.fromkeys(
            under(before, "Fees"), ("reannotate", "docs/returns.md > Fees was edited")
        )
        assert kb.generate("kb").stale == under(before, "Fees")
        assert kb.apply_review("kb", today=TODAY).complete
        assert [case["ground_truth"]["answer"] for case in stored(kb, "kb")] == [
            case["ground_truth"]["answer"].replace("15%", "20%") for case in before
        ]
        assert work(kb, "kb") == {}

    def test_a_new_section_is_added_and_a_deleted_file_retired(self, kb):
        before = made(kb)
        write(kb.root, returns=RETURNS + NEW)
        (kb.root / "docs/shipping.md").unlink()
        gone = [case["id"] for case in before if case["scenario_id"] == "docs/shipping.md"]
        assert {id: found[0] for id, found in work(kb, "kb").items()} == dict.fromkeys(gone, "retire") | {
            "question/simple/none/8": "add"
        }
        assert kb.apply_review("kb", today=TODAY).complete
        assert (stored(kb, "kb")[-1]["ground_truth"]["answer"], work(kb, "kb")) == ("$6", {})

    def test_a_rejected_question_and_one_under_a_renamed_heading_are_not_asked_again(self, kb):
        first, *_ = made(kb)
        kb.reject(first["id"], suite="kb")
        write(
            kb.root, returns=RETURNS.replace("## Fees", "## Charges"), shipping=SHIPPING.replace("Abroad", "Overseas")
        )
        kb.generate("kb", cases=20)
        answers = [case["ground_truth"]["answer"] for case in stored(kb, "kb")]
        assert {answers.count(answer) for answer in answers} == {1}
        assert first["ground_truth"]["answer"] not in answers

    @pytest.mark.parametrize(
        ("old", "new", "changes"),
        [
            ("| Zone | Fee | Deposit |", "| Zone | Deposit | Fee |", {"$1": "$101", "$101": "$1"}),
            ("## Gold\n", "## Silver\n", None),
        ],
    )
    def test_an_answer_follows_its_header_in_another_passage(self, kb, old, new, changes):
        rows = "\n".join(f"| Zone {n} | ${n} | ${100 + n} |" for n in range(9, 0, -1))
        text = f"# Rates\n\n## Gold\n\n| Zone | Fee | Deposit |\n|-|-|-|\n{rows}\n"
        write(kb.root, rates=text)
        kb.generate("kb", documents="docs/rates.md", cases=18, questions={"size": 100, "overlap": 0}, today=TODAY)
        before = [case["ground_truth"]["answer"] for case in stored(kb, "kb")]
        write(kb.root, rates=text.replace(old, new))
        kb.apply_review("kb", today=TODAY)
        after = dict(zip(before, (case["ground_truth"]["answer"] for case in stored(kb, "kb")), strict=True))
        assert {key: after[key] for key in ("$1", "$101")} == (changes or {"$1": "$1", "$101": "$101"})

    def test_a_file_that_cannot_be_read_retires_nothing(self, kb):
        made(kb)
        (kb.root / "docs/shipping.md").write_bytes(b"\xff\x00\xfe")
        with pytest.raises(CasegridError, match=r"docs/shipping\.md has cases, and this file is not UTF-8"):
            kb.review("kb")

    def test_a_models_case_is_rewritten_if_its_quote_changed_and_confirmed_if_only_its_passage_did(self, kb):
        write(kb.root, shipping=SHIPPING.replace("## Abroad\n", "## Abroad\n\nForms apply.\n"))
        before = made(kb, 5, model=Asker(), questions={"types": ["simple"]})
        [changed], [beside] = quoting(before, "15%"), quoting(before, "12 days")
        write(
            kb.root,
            returns=RETURNS.replace("15%", "20%"),
            shipping=SHIPPING.replace("## Abroad\n", "## Abroad\n\nForms apply.\nNot to islands.\n"),
        )
        assert {id: found[0] for id, found in work(kb, "kb").items()} == {changed: "rewrite", beside: "confirm"}
        kb.apply_review("kb", model=Asker(), today=TODAY)
        assert (quoting(stored(kb, "kb"), "20%"), list(work(kb, "kb"))) == ([changed], [beside])
        kb.approve(beside, suite="kb", today=TODAY)
        assert work(kb, "kb") == {}

    @pytest.mark.parametrize(
        ("added", "heading"), [(NEW, "Gifts"), ("Gift wrapping costs $6. Refunds leave it out.", "Refunds")]
    )
    def test_new_text_may_answer_what_was_out_of_scope(self, kb, added, heading):
        asks = Asker(edit=lambda answer, _: {"turns": [{"question": "What does gift wrapping cost?"}]})
        [case] = made(kb, 1, model=asks, questions={"types": "simple", "conditions": "out_of_scope"})
        write(kb.root, returns=RETURNS + added)
        assert work(kb, "kb")[case["id"]] == (
            "confirm",
            f"docs/returns.md > {heading} has new text, which may answer it",
        )
        kb.approve(case["id"], suite="kb", today=TODAY)
        assert case["id"] not in work(kb, "kb")

    @pytest.mark.parametrize(
        ("days", "quoted", "written", "cause"),
        [
            (30, 30, 30, None),
            (45, 45, 45, None),
            (30, 30, 45, "docs/returns.md does not say 'returned within 30 days', which policy.days cites"),
            (30, 45, 45, "policy.days is 30, but cites 'returned within 45 days'"),
        ],
    )
    def test_a_fact_that_cites_a_sentence_is_doubted_when_that_changes(self, kb, project, days, quoted, written, cause):
        cites = f"cites:\n  policy.days: {{document: docs/returns.md, quote: returned within {quoted} days}}\n"
        project(SHOP.replace("days: 30", f"days: {days}") + cites).generate(today=TODAY)
        write(kb.root, returns=RETURNS.replace("30 days", f"{written} days"))
        assert list(work(kb).values()) == ([("confirm", cause)] * 6 if cause else [])
        assert [problem.message for problem in kb.check() if problem.place.key.startswith("cites")] == [cause] * bool(
            cause
        )

    @pytest.mark.skipif(not OUTSIDE.is_dir(), reason="it needs the outside documents")
    def test_real_documents_and_a_real_edit(self, tmp_path):
        shutil.copytree(OUTSIDE / "documents", tmp_path / "docs")
        shutil.copyfile(OUTSIDE / "cancellation-before.md", policy := tmp_path / "docs/cancellation.md")
        cases = made(kb := Project(tmp_path), 200)
        quotes = [each for case in cases for each in case["ground_truth"]["evidence"]]
        assert {tmp_path / each["source"] for each in quotes} == set(tmp_path.glob("docs/**/*.md"))
        assert all(each["quote"] in Path(tmp_path, each["source"]).read_text("utf-8") for each in quotes)
        shutil.copyfile(OUTSIDE / "cancellation-after.md", policy)
        assert list(work(kb, "kb")) == under(cases, "Basecamp-initiated cancellations") != []


class TestWithAModel:
    def test_each_mix_is_met_exactly_in_few_calls(self, kb):
        mixes = {"types": {"simple": 3, "reasoning": 2, "conversation": 1}, "personas": ["novice", "expert", "skeptic"]}
        mixes |= {
            "conditions": {"none": 2, "out_of_scope": 1},
            "difficulty": ["easy", "hard"],
            "examples": ["How come?"],
        }
        cases = made(kb, 36, model=(model := Asker()), questions=mixes)
        counts = Counter(value for case in cases for value in case["cell"].values())
        assert counts == {"simple": 18, "reasoning": 12, "conversation": 6, "none": 24, "out_of_scope": 12} | {
            **dict.fromkeys(mixes["personas"], 12),
            **dict.fromkeys(mixes["difficulty"], 18),
        }
        assert len({(case["cell"]["complexity"], case["cell"]["persona"]) for case in cases}) == 9
        assert (len(model.prompts) <= 8, "- How come?" in model.prompts[0].system, work(kb, "kb")) == (True, True, {})
        for case in cases:
            truth, (kind, *_, condition) = case["ground_truth"], case["cell"].values()
            assert len(truth["follow_up_answers"]) == len(case["customer_follow_ups"]) == 2 * (kind == "conversation")
            assert bool(truth["evidence"]) == truth["task_completion"]["should_complete"] == (condition == "none")
            assert ("sub_questions" in truth) == (kind == "reasoning" and condition == "none")

    def test_a_question_on_two_passages_quotes_both(self, kb):
        [case] = made(kb, 1, model=Asker(), questions={"types": "multi_context"})
        assert len({tuple(each["headings"]) for each in case["ground_truth"]["evidence"]}) == 2

    def test_a_contradiction_needs_passages_that_disagree(self, kb):
        options = {
            "documents": "docs/shipping.md",
            "cases": 1,
            "model": Asker(),
            "questions": {"conditions": "contradiction"},
        }
        assert list(kb.generate("kb", **options).missing) == ["no two passages seem to disagree"]
        write(
            kb.root, shipping=SHIPPING + "\n## Weight\n\nAn express parcel may weigh up to 25 kg, wrapping and all.\n"
        )
        assert kb.generate("kb", **options).complete
        assert {"20", "25"} <= set(stored(kb, "kb")[0]["ground_truth"]["answer"].split())

    @pytest.mark.parametrize(
        ("turn", "reason"),
        [
            ({"quotes": ["Returns are free for a year."]}, "grounding: a quote is not in its passage"),
            ({"answer": "It takes 997 days."}, "grounding: a figure of the answer is not in its quotes"),
            (
                {"question": "According to the text above, what applies?"},
                "grounding: the question does not stand alone",
            ),
            ({"answer": "Ask the baker."}, "grounding: the answer has no word of its quotes"),
            ({}, "read_back: a reader found the answer wrong or incomplete"),
        ],
    )
    def test_what_is_not_grounded_is_never_stored(self, kb, turn, reason):
        model = Asker(edit=lambda answer, _: answer | {"turns": [answer["turns"][0] | turn]}, verdict=lambda _: "wrong")
        report = kb.generate("kb", documents="docs", cases=2, model=model, questions={"types": "simple"})
        assert (report.written, list(report.missing)) == (0, [reason])

    def test_a_question_that_its_writer_answers_from_the_passage_is_not_out_of_scope(self, kb):
        model = Asker(edit=lambda _, text: ask(text.replace("out_of_scope", "none")))
        report = kb.generate("kb", documents="docs", cases=2, model=model, questions={"conditions": "out_of_scope"})
        assert (report.written, list(report.missing)) == (0, ["grounding: the passage answers it"])

    def test_a_passage_that_is_used_again_is_asked_about_another_sentence(self, kb):
        write(kb.root, one="# Keys\n\nA key costs $2. A lock costs $9. A chain costs $5.")
        kb.generate("kb", documents="docs/one.md", cases=3, model=(model := Asker()), questions={"types": "simple"})
        parts = re.findall(r'starts: "(.*)"', model.prompts[0].user)
        assert parts == ["A chain costs $5.", "A lock costs $9."]

    def test_a_passage_that_gives_no_question_gives_way(self, kb):
        model = Asker(edit=lambda answer, text: {"turns": []} if "handling fee" in text else answer)
        cases = made(kb, 5, model=model, questions={"types": "simple"})
        assert (len(cases), under(cases, "Fees")) == (5, [])

    def test_a_project_can_replace_the_prompts(self, kb):
        (kb.root / "templates").mkdir()
        own = '{% extends "casegrid/questions.jinja" %}{% block style %}Be terse.{% endblock %}'
        (kb.root / "templates/questions.jinja").write_text(own)
        write(kb.root, odd="# Odd\n\nUse {{ 6 * 7 }} as it is.\n[k123]\nTurns: 9 and so on, to fill the line.\n")
        made(kb, 6, model=(model := Asker()), questions={"types": "simple"})
        assert "Be terse." in model.prompts[0].system
        assert json.dumps("{{ 6 * 7 }} as it is.\n[k123]")[1:-1] in model.prompts[0].user
