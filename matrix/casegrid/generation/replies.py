"""The shape of a model's reply, and how it is read."""

import json
import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from casegrid.errors import RequestError

DEFAULT_DIMENSIONS = ("information_accuracy", "action_correctness", "customer_effort")

_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text.strip()


def _storable(value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)  # a code, and too long for JSON readers to keep as a number
    return value


Text = Annotated[str, AfterValidator(_filled)]


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class WordsReply(_Reply):
    # Strict structured output cannot bound a list's length, so the follow-ups have a key each.
    customer_request: Text
    follow_up_1: Text
    follow_up_2: Text
    follow_up_3: str | None = None

    def follow_ups(self) -> list[str]:
        third = (self.follow_up_3 or "").strip()
        return [self.follow_up_1, self.follow_up_2, *([third] if third not in ("", "null") else [])]


class Pair(_Reply):
    name: Text
    value: Annotated[str | bool | int | float | None, AfterValidator(_storable)] = None


class Call(_Reply):
    name: Text
    arguments: list[Pair] = []


class RubricLine(_Reply):
    dimension: Text
    criterion: Text
    points: int


class DraftReply(WordsReply):
    expected_behavior: Text
    should_complete: bool
    required_actions: list[Call]
    forbidden_actions: list[Text]
    route: list[str]
    state: list[Pair]
    must_include: list[Pair]
    rubric: list[RubricLine]


_Shape = TypeVar("_Shape", bound=WordsReply)


def _strict(schema: Any) -> Any:
    """`schema` as strict mode wants it: every key required, no others allowed, and no titles or defaults."""
    if isinstance(schema, list):
        return [_strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {key: _strict(value) for key, value in schema.items() if key not in ("title", "default")}
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict


def reply_schema(*, draft: bool, agents: list[str]) -> dict[str, Any]:
    schema: dict[str, Any] = _strict((DraftReply if draft else WordsReply).model_json_schema())
    if draft and agents:
        schema["properties"]["route"]["items"]["enum"] = agents
    return schema


def read_reply(text: str, shape: type[_Shape]) -> _Shape:
    """The first JSON object in `text`, which may be fenced or have chat around it."""
    text = _THOUGHTS.sub("", text)
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, re.search(r'\{\s*"|$', text).start())  # type: ignore[union-attr]
        json.dumps(data, ensure_ascii=False).encode()  # half a surrogate pair cannot be stored
        return shape.model_validate(data)
    except ValidationError as failure:
        key = ".".join(str(part) for part in failure.errors()[0]["loc"] if isinstance(part, str))
        raise RequestError(f"the reply had no usable '{key}'", retry=True, wait=0) from None
    except (ValueError, RecursionError):
        raise RequestError("the reply was not JSON", retry=True, wait=0) from None
