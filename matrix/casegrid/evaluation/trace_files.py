"""Reads traces from a file or from a program: casegrid's own, chat transcripts, or OpenTelemetry spans."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from casegrid.errors import CasegridError, closest
from casegrid.evaluation.traces import Trace
from casegrid.evaluation.transcripts import calls_in, route_in
from casegrid.taxonomy.files import read_text

_MOST_BYTES = 2_000_000_000
_NEXT_VALUE = re.compile(r"\S")
_KEYS = frozenset(Trace.model_fields)

Located = tuple[str, Any]
"""Where a value stands, and the value."""


def _values(text: str, name: str) -> Iterator[Located]:
    """The JSON values in `text`, however they are spread over lines."""
    decoder, end, line = json.JSONDecoder(), 0, 1
    while start := _NEXT_VALUE.search(text, end):
        line += text.count("\n", end, start.start())
        stop = text.find("\n", start.start()) % (len(text) + 1)
        try:
            value, end, lines = orjson.loads(text[start.start() : stop]), stop, 0
        except orjson.JSONDecodeError:
            try:
                value, end = decoder.raw_decode(text, start.start())
                # Leaves nothing that JSON cannot hold: NaN becomes null, and half a surrogate pair, "?".
                value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
            except (ValueError, RecursionError) as error:
                problem = getattr(error, "msg", "it is too large or too deeply nested")
                raise CasegridError(f"{name}:{line}: not valid JSON: {problem}. Write one trace a line.") from None
            lines = text.count("\n", start.start(), end)
        if isinstance(value, list):
            yield from ((f"{name}:{line}: item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{name}:{line}", value
        line += lines


def _validated(where: str, data: Mapping[str, Any]) -> Trace:
    try:
        trace = Trace.model_validate(data)
    except ValidationError as failure:
        error = failure.errors()[0]
        key = ".".join(map(str, error["loc"]))
        if key == "case_id" and error["type"] == "missing":
            near = closest(key, data, 0.4)
            hint = f"Is it '{near}'? Rename that key." if near else "Add the id of the case that it answers."
            raise CasegridError(f"{where}: this trace has no 'case_id'. {hint}") from None
        raise CasegridError(f"{where}: {key}: {error['msg']}. Mend the trace.") from None
    if not all("role" in message or "type" in message for message in trace.messages or ()):
        raise CasegridError(f"{where}: a message has no 'role'. Give each one, such as 'user' or 'assistant'.")
    return trace


def _is_spans(value: Mapping[str, Any]) -> bool:
    return "resourceSpans" in value or "spans" in value or ("attributes" in value and "case_id" not in value)


def _with_calls(located: list[tuple[str, Trace]]) -> Iterator[tuple[str, Trace]]:
    """Fills in what transcripts show. In a file of transcripts that shows calls, one without any made none."""
    calls = [calls_in(trace.messages) if trace.actions is None and trace.messages else None for _, trace in located]
    recorded = any(calls) and all(trace.actions is None for _, trace in located)
    for (where, trace), made in zip(located, calls, strict=True):
        if trace.actions is None and trace.messages:
            if made is None and (recorded or "tools" in (trace.model_extra or ())):
                made = []
            route = route_in(trace.messages) if trace.route is None else trace.route
            if made is not None or route is not trace.route:
                trace = _validated(where, trace.model_dump(exclude_unset=True) | {"actions": made, "route": route})
        yield where, trace


def _by_case(located: Iterable[tuple[str, Trace]]) -> dict[str, list[Trace]]:
    """Traces with no `trial` take the numbers that are free."""
    numbered: dict[str, dict[int, tuple[str, Trace]]] = defaultdict(dict)
    loose = []
    for entry in located:
        where, trace = entry
        trials = numbered[trace.case_id]
        if "trial" not in trace.model_fields_set:
            loose.append(entry)
        elif (first := trials.setdefault(trace.trial, entry)) is not entry:
            raise CasegridError(
                f"{where}: trial {trace.trial} of '{trace.case_id}' is also at {first[0]}. "
                "Keep one, or give each its own 'trial'."
            )
    for where, trace in loose:
        trials = numbered[trace.case_id]
        trial = max(trials, default=0) + 1
        trials[trial] = where, trace if trial == trace.trial else trace.model_copy(update={"trial": trial})
    return {id: [trials[trial][1] for trial in sorted(trials)] for id, trials in numbered.items()}


def read_traces(source: Path | Iterable[Trace | Mapping[str, Any]]) -> dict[str, list[Trace]]:
    """Each case's traces, by trial. Raises `CasegridError` for the first that cannot be read."""
    values: Iterable[Located]
    if isinstance(source, Path):
        values = _values(read_text(source, str(source), _MOST_BYTES, verbatim=True), str(source))
    else:
        values = ((f"trace {number}", value) for number, value in enumerate(source, 1))
    located, spans = [], []
    for where, value in values:
        if isinstance(value, Trace):
            located.append((where, value))
        elif not isinstance(value, Mapping):
            raise CasegridError(f"{where}: a trace is a JSON object with a 'case_id', and this is not an object.")
        elif _is_spans(value):
            spans.append((where, value))
        else:
            located.append((where, _validated(where, value)))
    located = list(_with_calls(located))
    if spans:
        from casegrid.evaluation.spans import traces_of_spans

        located += [(where, _validated(where, data)) for where, data in traces_of_spans(spans)]
    return _by_case(located)
