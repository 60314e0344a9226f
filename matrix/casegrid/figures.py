"""Figures as the commands and the report print them."""

from math import floor


def count(number: float, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """Rounded down, so that only a full score shows as 100%."""
    return f"{floor(round(share * 1000, 6)) / 10:g}%"
