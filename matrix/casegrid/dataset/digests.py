"""Fingerprints of a case's words and truth, which show when either has changed."""

from collections.abc import Mapping
from typing import Any

from casegrid.digests import digest


def words_digest(opening: str, follow_ups: list[str]) -> str:
    return digest([opening, follow_ups])


def truth_digest(ground_truth: Mapping[str, Any] | None, expected_behavior: str, setup: Mapping[str, Any]) -> str:
    return digest([ground_truth, expected_behavior, setup])


def stored_words(case: Mapping[str, Any]) -> str:
    return words_digest(case["customer_request"], case.get("customer_follow_ups", []))


def stored_truth(case: Mapping[str, Any]) -> str:
    return truth_digest(case["ground_truth"], case.get("expected_behavior", ""), case.get("setup", {}))


def content_digest(case: Mapping[str, Any]) -> str:
    """Of all that a person who approves the case vouches for."""
    return digest([stored_words(case), stored_truth(case)])


def has_own_words(case: Mapping[str, Any]) -> bool:
    """Whether a person wrote or edited the words."""
    return bool(stored_words(case) != case["provenance"].get("words_digest"))


def has_own_truth(case: Mapping[str, Any]) -> bool:
    """Whether a person set or edited the truth."""
    return bool(stored_truth(case) != case["provenance"].get("truth_digest"))
