"""What the customer wants.

A real system has a model work this out from the customer's words. The example needs no model, so it takes it
from the case's scenario, cell and givens. It keeps to what the customer would say: dates, balances and the PIN
on file come from the backend.
"""

from dataclasses import dataclass
from typing import Any

_STATED = (
    *("order_id", "diet", "aisles", "budget", "days_ahead", "note", "code"),
    *("months", "street", "seal", "email", "last_name", "pin"),
)

# The figures in the customers' conditions.
BUDGET, PRICE_CAP, DEADLINE_DAYS, POINTS_KEPT = 40, 18, 4, 200


@dataclass(frozen=True)
class Request:
    intent: str
    items: dict[str, int]
    details: dict[str, Any]
    quantity: int
    spans_categories: bool
    has_condition: bool
    has_second_step: bool
    is_unclear: bool
    """Whether the opening leaves something out, or contradicts itself."""


def understand(scenario_id: str, cell: dict[str, str], given: dict[str, Any]) -> Request:
    complexity = cell["complexity"]
    quantity = 3 if complexity == "multi_item" else 1
    items = {given["item"]["id"]: quantity} if "item" in given else {}
    return Request(
        intent=scenario_id,
        items=items | {extra["id"]: 1 for extra in given.get("extras", [])},
        details={name: given[name] for name in _STATED if name in given},
        quantity=quantity,
        spans_categories=complexity == "cross_category",
        has_condition=complexity == "with_constraints",
        has_second_step=complexity == "multi_step",
        is_unclear=cell["adversarial"] in ("vague_request", "contradictory_information"),
    )
