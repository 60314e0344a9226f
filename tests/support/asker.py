"""Stands in for a good model that writes questions about passages, and checks them."""

import json
import re
from random import Random

from support.actor import SYLLABLES, cases_in


def passages_in(text):
    return [json.loads(line) for line in re.findall(r"^Passage: (.*)$", text, re.MULTILINE)]


def ask(text):
    """The answer is each passage's longest line, and the question is in made-up words that never repeat."""
    random, passages = Random(text), passages_in(text)
    quotes = [max(passage["text"].splitlines(), key=len).strip() for passage in passages]

    if re.search(r"^Traits: .*out_of_scope", text, re.MULTILINE):
        quotes = []

    def question():
        return "What of " + " ".join("".join(random.choices(SYLLABLES, k=3)) + "x" for _ in range(6)) + "?"

    turns = range(int(re.search(r"^Turns: (\d)", text, re.MULTILINE)[1]))
    return {
        "turns": [{"question": question(), "answer": " ".join(quotes), "quotes": quotes} for _ in turns],
        "sub_questions": [question(), question()],
    }


def act(system, user, edit=lambda answer, text: answer, verdict=lambda text: "right"):
    answers = {
        key: {"reason": "", "verdict": verdict(text)} if '"verdict"' in system else edit(ask(text), text)
        for key, text in cases_in(user).items()
    }
    return json.dumps(answers.get(None) or {"cases": [{"key": key, **answer} for key, answer in answers.items()]})


class Asker:
    name = "asker"

    def __init__(self, **ways):
        self.prompts, self.ways = [], ways

    def complete(self, prompt):
        self.prompts.append(prompt)
        return act(prompt.system, prompt.user, **self.ways)
