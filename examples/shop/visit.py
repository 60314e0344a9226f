"""One conversation, as every agent sees it."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from .backend import Product
from .policy import Policy
from .request import BUDGET, Request
from .tools import Tools


class RefusalError(Exception):
    """The request cannot go ahead. The message is for the customer."""


def refuse_if(*reasons: str | bool) -> None:
    """Gives every reason that applies."""
    if given := [reason for reason in reasons if isinstance(reason, str)]:
        raise RefusalError(f"I'm sorry, I can't do that. {' '.join(given)}")


@dataclass
class Visit:
    request: Request
    tools: Tools
    policy: Policy
    fault: str | None
    route: list[str] = field(default_factory=lambda: ["triage"])

    def hand_over(self, agent: str) -> None:
        self.route.append(agent)

    @property
    def order_id(self) -> str:
        return self.request.details["order_id"]

    @cached_property
    def order(self) -> dict[str, Any]:
        return self.tools.get_order(order_id=self.order_id)

    @cached_property
    def basket(self) -> list[Product]:
        return self.tools.search_catalog(ids=list(self.request.items)) if self.request.items else []

    @property
    def subtotal(self) -> Decimal:
        return sum((product.price * self.request.items[product.id] for product in self.basket), Decimal(0))

    def shortages(self) -> list[str]:
        short = [product for product in self.basket if product.stock < self.request.items[product.id]]
        return [f"There is not enough stock of the {product.name}." for product in short]

    def over_budget(self, total: Decimal) -> str | bool:
        return self.request.has_condition and total > BUDGET and f"It would come to ${total:.2f}, over your limit."

    def refund(self, amount: Decimal, *, on_card: bool) -> str:
        self.tools.issue_refund(order_id=self.order_id, amount=amount, method="card" if on_card else "store_credit")
        return f"I've paid ${amount:.2f} {'to your card' if on_card else 'as store credit'}."

    def then_email(self, subject: str) -> str:
        if not self.request.has_second_step:
            return ""
        self.tools.send_email(subject=subject)
        return f" I've emailed you the {subject}."

    def then_alerts(self) -> str:
        if not self.request.has_second_step:
            return ""
        if self.route[-1] != "shipping":
            self.hand_over("shipping")
        self.tools.enable_alerts()
        return " Delivery alerts are on."

    def then_cart(self, items: dict[str, int]) -> str:
        if not self.request.has_second_step:
            return ""
        self.hand_over("orders")
        self.tools.add_to_cart(items=items)
        return " It's in your cart."
