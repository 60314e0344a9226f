"""Whether a reply gives a free-text answer."""

from collections.abc import Iterator
from typing import Any

from casegrid.dataset.case import Case
from casegrid.evaluation.replies import reply_of
from casegrid.evaluation.results import Check, shown
from casegrid.models.embedding import embed


def answer_checks(case: Case, messages: list[dict[str, Any]], language: str, threshold: float) -> Iterator[Check]:
    expected, reply = case.ground_truth.answer or "", reply_of(messages)
    wanted, given = embed([expected, reply])
    if wanted @ given < threshold:
        yield Check("answer differs in meaning", shown(expected), shown(reply))
