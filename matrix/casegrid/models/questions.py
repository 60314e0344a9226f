"""Questions for a model, how several go into one request, and how the reply is taken apart by key."""

import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from casegrid.models.failures import UnusableError
from casegrid.models.protocol import Prompt

_ONE = "Reply with one JSON object that has those keys, and nothing else."
_MANY = (
    'Each case starts with its key in brackets. Reply with {"cases": [...]} and nothing else: '
    'a JSON object for each case, with its "key" and those keys.'
)
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
_JSON_START = re.compile(r'\{\s*"|\[\s*\{|$')


def strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    """A schema as strict mode wants it: every key required, and no others allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


@dataclass(frozen=True, eq=False)
class Form:
    """One kind of question. Its requests all start alike, so that a provider can cache their start."""

    instructions: str
    schema: dict[str, Any]
    """Of one answer, in strict mode's terms."""
    followed: bool = False
    """Whether an answer leads to a further question."""

    @cached_property
    def packed_schema(self) -> dict[str, Any]:
        entry = strict_object({"key": {"type": "string"}, **self.schema["properties"]})
        definitions = {key: self.schema[key] for key in self.schema.keys() & {"$defs"}}
        return strict_object({"cases": {"type": "array", "items": entry}}) | definitions


@dataclass(frozen=True)
class Question:
    form: Form
    text: str
    legend: Sequence[str]
    """Lines that it needs, and that a request states once however many of its questions do."""
    tokens: int
    """The likely length of the answer."""
    read: Callable[[dict[str, Any]], Any]
    """Turns the answer into what the inquiry wants, or raises `UnusableError`."""
    about: str
    """Whatever else must be the same for a stored answer to serve."""

    @cached_property
    def identity(self) -> str:
        parts = (self.form.instructions, *self.legend, self.text, self.about)
        return blake2b("\0".join(parts).encode(), digest_size=16).hexdigest()


Inquiry = Generator[Question, Any, None]
"""The work on one case. It is sent what each question's `read` returns, or thrown a `RequestError`."""


def keys_for(questions: Iterable[Question]) -> list[str]:
    """Short keys in no order, so that a model which skips a case cannot renumber the rest."""
    keys: list[str] = []
    for question in questions:
        key = "k" + question.identity[:3]
        while key in keys:
            key += "x"
        keys.append(key)
    return keys


def compose(questions: Sequence[Question], keys: Sequence[str] | None, room: float = 1) -> Prompt:
    """The request for questions of one form. With no `keys` there is one, and the answer has no envelope."""
    form, legend = questions[0].form, "\n".join(dict.fromkeys(line for q in questions for line in q.legend))
    texts = [f"[{key}]\n{q.text}" for key, q in zip(keys, questions, strict=True)] if keys else [questions[0].text]
    # The cap is charged against quota. Long and short answers even out, so a pack needs less slack for each.
    likely = sum(question.tokens for question in questions)
    cap = int(likely * (1.25 + 1 / len(questions)) * room)
    system, schema = (_MANY, form.packed_schema) if keys else (_ONE, form.schema)
    return Prompt(f"{form.instructions}\n{system}", "\n\n".join(filter(None, [legend, *texts])), schema, cap)


def _json_in(text: str) -> Any:
    """The first JSON value in `text`, which may be fenced or have chat around it."""
    text = _THOUGHTS.sub("", text)
    start = next(_JSON_START.finditer(text)).start()
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        raise UnusableError("the reply was not JSON") from None
    return data


def take_apart(text: str, keys: Sequence[str] | None) -> list[dict[str, Any] | None]:
    """The answer under each key. One that is absent, or there twice, is None."""
    data = _json_in(text)
    entries = data.get("cases", [data]) if isinstance(data, dict) else data
    entries = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    if not keys:
        return [entries[0] if len(entries) == 1 else None]
    named = [str(entry.get("key")).strip("[] ") for entry in entries]
    found, counts = dict(zip(named, entries, strict=True)), Counter(named)
    return [found[key] if counts[key] == 1 else None for key in keys]
