"""What the page's and the summary's templates can use."""

import json
from calendar import month_name
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from casegrid.errors import shorten
from casegrid.figures import count, percent
from casegrid.report import results, wording
from casegrid.report.facets import OVERDUE, facet_key

# These print only figures and the report's own words, so nothing in them needs escaping in Markdown.
_OWN_WORDS: dict[str, Callable[..., str]] = {
    "figure": "{:,}".format,
    "count": count,
    "percent": percent,
    "interval": lambda rate: f"{rate.low:.0%} to {rate.high:.0%}",
    "shortfall": wording.shortfall,
    "noticed": wording.noticed,
    "month": lambda month: month if month == OVERDUE else f"{month_name[int(month[5:])]} {month[:4]}",
}


def _safe(word: Callable[..., str]) -> Callable[..., Markup]:
    return lambda *values: Markup(word(*values))


def environment(**options: Any) -> Environment:
    made = Environment(
        loader=PackageLoader("casegrid.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    made.globals |= {name: getattr(wording, name) for name in ("ACTIONS", "VERDICTS", "cases_link", "group_name")}
    made.globals |= {name: getattr(results, name) for name in ("BROKEN", "FIXED", "reason_name")}
    made.globals["facet_key"] = facet_key
    made.filters |= {name: _safe(word) for name, word in _OWN_WORDS.items()}
    made.filters["difference"] = wording.difference
    made.filters["written"] = lambda value: shorten(json.dumps(value, ensure_ascii=False, default=str), 240)
    return made
