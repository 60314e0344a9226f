"""Fingerprints of a case's words and truth, which show when either has changed."""

from collections.abc import Mapping
from typing import Any

import orjson

from casegrid.digests import digest


def words_digest(opening: str, follow_ups: list[str]) -> str:
    return digest([opening, follow_ups])


def truth_digest(ground_truth: Mapping[str, Any] | None, expected_behavior: str, setup: Mapping[str, Any]) -> str:
    """The same for 81.0 and 81, which is how some tools save it."""
    text = orjson.dumps([ground_truth, expected_behavior, setup], option=orjson.OPT_SORT_KEYS)
    return digest(orjson.Fragment(text.replace(b".0,", b",").replace(b".0}", b"}").replace(b".0]", b"]")))


def is_as_given(case: Mapping[str, Any], *truth: Any) -> bool:
    """Whether a truth, behavior and setup are those that the rules once gave the case."""
    # Format 1 also allows a digest of the numbers as they were spelt.
    given: str | None = case["provenance"].get("truth_digest")
    return given == truth_digest(*truth) or given == digest(truth)


def _truth(case: Mapping[str, Any]) -> tuple[Any, str, Any]:
    return case["ground_truth"], case.get("expected_behavior", ""), case.get("setup", {})


def stored_words(case: Mapping[str, Any]) -> str:
    return words_digest(case["customer_request"], case.get("customer_follow_ups", []))


def stored_truth(case: Mapping[str, Any]) -> str:
    return truth_digest(*_truth(case))


def content_digest(case: Mapping[str, Any], conflict: str = "") -> str:
    """Of a case as a reviewer sees it: its words and truth, the decisions so far, and any `Finding.conflict`."""
    decisions = len(case["freshness"].get("decisions", ()))
    return f"{digest([stored_words(case), stored_truth(case)])}.{decisions}.{conflict}"


def has_own_words(case: Mapping[str, Any]) -> bool:
    """Whether a person wrote or edited the words."""
    return bool(stored_words(case) != case["provenance"].get("words_digest"))


def has_own_truth(case: Mapping[str, Any]) -> bool:
    """Whether a person set or edited the truth."""
    return not is_as_given(case, *_truth(case))
