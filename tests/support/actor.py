"""Stands in for a good model. It writes what a prompt asks for, and reads back only what the words hold."""

import json
import re
from random import Random

_CASE = re.compile(r"^\[(k\w+)\]\n", re.MULTILINE)
_FACTS = re.compile(r"^Facts( to give only in follow-ups)?: (.*)$", re.MULTILINE)
_FIGURE = re.compile(r"(?<!\S)(?:\$\d[\d.,]*\d|\d+ [a-z]+)")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]

DRAFT = {
    "expected_behavior": "Pays the refund.",
    "should_complete": True,
    "required_actions": [{"name": "pay", "arguments": [{"name": "amount", "value": 12.5}]}],
    "forbidden_actions": ["close_account"],
    "route": [],
    "state": [{"name": "refunded", "value": True}],
    "must_include": [{"name": "amount", "value": 12.5}],
    "rubric": [{"dimension": "action_correctness", "criterion": "Pays {{ 6 * 7 }}", "points": 4}],
}


def cases_in(user):
    """Each case's text by its key, which is None in a request for one case."""
    _, *parts = _CASE.split(user)
    return dict(zip(parts[::2], parts[1::2], strict=True)) or {None: user}


def is_read_back(system):
    return '"role"' in system


def write(text):
    """About as long as a real model's: the goal's figures and the facts, in made-up words that never repeat."""
    random = Random(text)

    def chatter():
        return " ".join("".join(random.choices(SYLLABLES, k=3)) + "x" for _ in range(9)).capitalize() + "."

    turns, facts = [chatter() for _ in range(3)], _FACTS.search(text)
    goal, traits = (
        found[1] if (found := re.search(rf"^{name}: (.*)", text, re.M)) else "" for name in ("Goal", "Traits")
    )
    said = [f"My {fact.replace(' = ', ' is ')};" for fact in facts[2].split("; ")] if facts else []
    said += [
        f"{figure}."
        for figure in _FIGURE.findall(goal)
        if figure.split()[0].strip("$") not in str(said).replace(";", " ").split()
    ]
    turns["in follow-ups" in text] += " " + " ".join(said)
    turns[2] += f" I am {traits};"
    return {"customer_request": turns[0], "follow_up_1": turns[1], "follow_up_2": turns[2], "follow_up_3": None}


def read_back(system, user, text):
    words = " ".join(json.loads(text.strip().splitlines()[-1]))
    names = re.findall(r"^Find: ([^(\n]*[^(\s])", user, re.M)
    facts = {name: found[-1] for name in names if (found := re.findall(rf"My {re.escape(name)} is ([^;]*);", words))}
    traits = f", {words.rpartition('I am ')[2].partition(';')[0]},"

    def pick(key):
        offered = re.findall(r"^  (\w+)", system.partition(f'- "{key}"')[2].partition("\n- ")[0], re.M)
        return next((id for id in offered if f" {id.replace('_', ' ')}," in traits), "other")

    return {
        "role": "business" if "our shop" in words else "customer",
        "facts": [{"name": name, "value": value} for name, value in facts.items()],
        "condition": pick("condition"),
        "language": pick("language"),
    }


def act(system, user, edit=lambda answer, text: answer):
    """The reply's text, with a pack's cases in reverse. `edit` may change a written case, or drop it with None."""
    answers = {}
    for key, text in reversed(cases_in(user).items()):
        if is_read_back(system):
            answers[key] = read_back(system, user, text)
        elif answer := edit(write(text.strip()) | (DRAFT if "should_complete" in system else {}), text):
            answers[key] = answer
    if None in answers:
        return json.dumps(answers[None])
    return json.dumps({"cases": [{"key": key, **answer} for key, answer in answers.items()]})


class Actor:
    """The same, as a user's own model."""

    name = "actor"

    def __init__(self, edit=lambda answer, text: answer):
        self.prompts, self.edit = [], edit

    def complete(self, prompt):
        self.prompts.append(prompt)
        return act(prompt.system, prompt.user, self.edit)

    def written(self):
        """The text of each case that it was asked to write."""
        return [text for p in self.prompts if not is_read_back(p.system) for text in cases_in(p.user).values()]
