"""The rows of a file of hand-written cases, or of questions and answers, under the names that a case uses."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from casegrid.errors import CasegridError, suggest
from casegrid.generation.filtering.source import Source, as_text, read_source
from casegrid.matrix.truth import Json
from casegrid.taxonomy.rows import SUFFIXES, NoKeyColumnError, refuse

_QUESTIONS = ("customer_request", "question", "query", "input", "user_input", "prompt")
_ANSWERS = ("answer", "expected_answer", "golden_answer", "expected_output", "expected", "reference", "ground_truth")
_ALIASES = {"case_id": "id", "scenario": "scenario_id", "follow_ups": "customer_follow_ups"}
_MAPPINGS = ("ground_truth", "given", "setup", "cell", "provenance", "freshness")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _key(name: str) -> str:
    key = re.sub(r"[\s-]+", "_", name.strip().casefold())
    return _ALIASES.get(key, key)


def _only(names: Sequence[str], keys: Sequence[str], path: Path, option: str) -> str | None:
    found = [name for name in names if _key(name) in keys]
    if found[1:]:
        raise CasegridError(f"{path} has both '{found[0]}' and '{found[1]}'. Say which is meant with {option}.")
    return found[0] if found else None


def _source(path: Path, question: str | None, sheet: str | None) -> tuple[Source, str]:
    if path.suffix.lower() not in SUFFIXES:
        raise CasegridError(f"Cannot import {path}: its name must end in one of {', '.join(SUFFIXES)}.")
    try:
        source = read_source(path, question or "question", sheet)
    except NoKeyColumnError as error:
        if question:
            raise CasegridError(str(error)) from None
        if not (question := _only(error.columns, _QUESTIONS, path, "--question-column")):
            columns = suggest("", error.columns)
            raise CasegridError(
                f"{path} has no column of questions. Name it with --question-column. {columns}"
            ) from None
        source = read_source(path, question, sheet)
    return source, question or _only(source.names, _QUESTIONS, path, "--question-column") or ""


def _is_mapping(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, str) and value.lstrip().startswith('{"'))


def _typed(key: str, value: Any) -> Any:
    """Raises `ValueError` for a value that the key cannot take."""
    if key in _MAPPINGS:
        if not _is_mapping(value):
            raise ValueError("expected a JSON object")
        return json.loads(value) if isinstance(value, str) else value
    if key in ("customer_follow_ups", "depends_on") and not isinstance(value, list):
        text = as_text(value).strip()
        parts = re.split("[\n;,]" if key == "depends_on" else "\n", text)
        return json.loads(text) if text.startswith('["') else [part.strip() for part in parts if part.strip()]
    if key == "should_complete":
        if (flag := _FLAGS.get(as_text(value).strip().casefold())) is None:
            raise ValueError("expected yes or no")
        return flag
    if key in ("id", "scenario_id", "customer_request", "answer", "expected_behavior"):
        if isinstance(value, list | dict):
            raise ValueError("expected text")
        return as_text(value).replace("\r\n", "\n").strip()
    return value if isinstance(value, list | dict | bool | int | float) else as_text(value)


def read_rows(path: Path, question: str | None, answer: str | None, sheet: str | None) -> Iterator[tuple[int, Json]]:
    """Each row's line, and its cells that are filled."""
    source, question = _source(path, question, sheet)
    structured = [name for at, name in enumerate(source.names) if any(_is_mapping(row[at]) for row in source.values)]
    texts = [name for name in source.names if name not in structured]
    if answer and _key(answer) not in map(_key, source.names):
        raise CasegridError(f"{path} has no column '{answer}'. {suggest(answer, source.names)}")
    roles = {_key(question): "customer_request"}
    if answer := answer or _only(texts, _ANSWERS, path, "--answer-column"):
        others = {_key(name): f"other_{_key(name)}" for name in texts if _key(name) in ("answer", "ground_truth")}
        roles |= others | {_key(answer): "answer"}
    keys = [roles.get(key := _key(name), key) or f"column_{at}" for at, name in enumerate(source.names, 1)]
    for line, values in zip(source.lines, source.values, strict=True):
        row = {}
        for key, name, value in zip(keys, source.names, values, strict=False):
            try:
                if as_text(value).strip():
                    row[key] = _typed(key, value)
            except ValueError as error:
                raise refuse(str(path), line, f"cannot read '{name}': {error}.") from None
        yield line, row
