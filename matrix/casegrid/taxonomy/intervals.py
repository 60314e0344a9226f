"""The time between two reviews of a case."""

import re
from calendar import monthrange
from datetime import date, timedelta

USUAL_INTERVAL = "3 months"
INTERVAL = re.compile(r"([1-9][0-9]{0,2}) (day|week|month)s?")


def after(day: date, interval: str) -> date:
    """`interval` matches `INTERVAL`. A month that is too short for the day ends it."""
    count, unit = interval.removesuffix("s").split()
    if unit != "month":
        return day + timedelta(int(count) * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + int(count), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
