"""What a review found: one action for each case, and the causes that they group under."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Literal

from casegrid.dataset.changes import Change

Action = Literal["keep", "reannotate", "rewrite", "retire", "add", "confirm"]


@dataclass(frozen=True)
class Finding:
    id: str
    action: Action
    causes: tuple[str, ...] = ()
    """Each is worded alike for all the cases that it affects: "policy.return_days 30 -> 45"."""
    changes: tuple[Change, ...] = ()
    """To the givens and the truth. For `confirm`, what the rules would make of them; for `add`, `before` is None."""
    needs_model: bool = False


@dataclass(frozen=True)
class Group:
    """The cases that one cause calls for one action on."""

    cause: str
    action: Action
    ids: list[str]
    for_model: int
    """How many of them a model has to write."""


@dataclass(frozen=True)
class Review:
    suite: str
    version: int
    today: date
    cases: list[Finding]
    """Every stored case, and then those to add."""

    @property
    def has_work(self) -> bool:
        return any(finding.action != "keep" for finding in self.cases)

    def groups(self) -> list[Group]:
        """The work by cause. A case with several causes is under each."""
        found: dict[tuple[str, Action], list[Finding]] = defaultdict(list)
        for finding in self.cases:
            for cause in finding.causes if finding.action != "keep" else ():
                found[cause, finding.action].append(finding)
        return [
            Group(cause, action, [each.id for each in findings], sum(each.needs_model for each in findings))
            for (cause, action), findings in found.items()
        ]
