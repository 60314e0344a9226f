"""Stands in for a good model. It writes what a prompt asks for, and reads back only what the words hold."""

import json
import re
from random import Random

_CASE = re.compile(r"^\[(k\w+)\]\n", re.MULTILINE)
_FACTS = re.compile(r"^(State in the opening|Keep out of the opening, and state later): (.*)$", re.MULTILINE)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]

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
    random = Random(text)

    def chatter():
        return " ".join("".join(random.choices(_SYLLABLES, k=3)) + "x" for _ in range(8)).capitalize() + "."

    turns = [chatter() for _ in range(3)]
    if found := _FACTS.search(text):
        facts = " ".join(f"My {fact.replace(' = ', ' is ')};" for fact in found[2].split("; "))
        turns[found[1].startswith("Keep")] += f" {facts}"
    for level, cue in (("adversarial", "mood"), ("language", "tongue")):
        if found := re.search(rf"\b{level}: ([^;\n]+)", text):
            turns[2] += f" My {cue} is {found[1].replace(' ', '-')};"
    return {"customer_request": turns[0], "follow_up_1": turns[1], "follow_up_2": turns[2], "follow_up_3": None}


def read_back(text):
    conversation, _, wanted = text.strip().partition("\nFind: ")
    words = " ".join(json.loads(conversation))

    def stated(name):
        found = re.findall(rf"My {re.escape(name)} is ([^;]*);", words)
        return found[-1] if found else None

    names = [name.partition(" (")[0] for name in wanted.split("; ") if name]
    return {
        "role": "business" if "our shop" in words else "customer",
        "facts": [{"name": name, "value": stated(name)} for name in names],
        "condition": (stated("mood") or "").replace("-", "_"),
        "language": stated("tongue"),
    }


def act(system, user, edit=lambda answer, text: answer):
    """The reply's text, with a pack's cases in reverse. `edit` may change a written case, or drop it with None."""
    answers = {}
    for key, text in reversed(cases_in(user).items()):
        if is_read_back(system):
            answers[key] = read_back(text)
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
