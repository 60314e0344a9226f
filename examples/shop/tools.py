"""What the specialists can do. Each call is logged by name, with its arguments."""

from collections.abc import Callable
from decimal import Decimal
from functools import wraps
from typing import Any

from .backend import Backend, Product

Items = dict[str, int]


def tool(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def logged(self: "Tools", **arguments: Any) -> Any:
        self.calls.append({"name": method.__name__, "arguments": arguments})
        return method(self, **arguments)

    return logged


class Tools:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.calls: list[dict[str, Any]] = []

    @tool
    def search_catalog(self, ids: list[str] | None = None, categories: list[str] | None = None) -> list[Product]:
        return self._backend.products("id", ids) if ids else self._backend.products("category", categories or [])

    @tool
    def get_order(self, order_id: str) -> dict[str, Any]:
        return self._backend.get("order") | {"return": self._backend.get("return")}

    @tool
    def get_account(self) -> dict[str, Any]:
        return self._backend.get("customer") | {"coupon": self._backend.get("coupon")}

    @tool
    def track_parcel(self, order_id: str) -> dict[str, Any]:
        return self._backend.get("parcels")[0]

    @tool
    def quote_shipping(self, items: Items) -> int:
        """The parcel's weight in grams."""
        return sum(product.grams * items[product.id] for product in self._backend.products("id", list(items)))

    @tool
    def send_email(self, subject: str) -> None:
        self._backend.update("outbox", subject=subject)

    @tool
    def add_to_cart(self, items: Items) -> None:
        self._backend.update("cart", **items)

    @tool
    def apply_coupon(self, code: str) -> None:
        self._backend.update("coupon", used=True)

    @tool
    def place_order(self, items: Items, total: Decimal, deliver_in_days: int | None = None) -> None:
        self._backend.put("order", {"status": "open", "items": items, "total": total, "due": deliver_in_days})

    @tool
    def add_gift_note(self, text: str) -> None:
        self._backend.update("order", note=text)

    @tool
    def start_subscription(self, items: Items, months: int, monthly_total: Decimal) -> None:
        self._backend.update("subscription", status="active", items=items, months=months, total=monthly_total)

    @tool
    def cancel_order(self, order_id: str) -> None:
        self._backend.update("order", status="cancelled")

    @tool
    def add_items(self, order_id: str, items: Items, charge: Decimal) -> None:
        added = sum(product.grams * items[product.id] for product in self._backend.products("id", list(items)))
        self._backend.update("order", grams=self._backend.get("order")["grams"] + added, extra_charge=charge)

    @tool
    def change_address(self, order_id: str, street: str, fee: Decimal) -> None:
        self._backend.update("order", street=street, extra_charge=fee)

    @tool
    def update_order_contact(self, order_id: str, email: str) -> None:
        self._backend.update("order", email=email)

    @tool
    def create_return(self, order_id: str, items: Items) -> None:
        self._backend.put("return", {"status": "open", "items": items})

    @tool
    def issue_refund(self, order_id: str, amount: Decimal, method: str) -> None:
        self._backend.update("order", refunded=self._backend.get("order").get("refunded", 0) + amount)

    @tool
    def ship_replacement(self, order_id: str, items: Items, delivery: str) -> None:
        self._backend.put("replacement", {"items": items, "delivery": delivery})

    @tool
    def open_ticket(self, subject: str) -> None:
        self._backend.put("ticket", {"subject": subject})

    @tool
    def redeem_points(self, items: Items, points: int) -> None:
        self._backend.update("customer", points=self._backend.get("customer")["points"] - points)

    @tool
    def update_profile(self, **changes: Any) -> None:
        self._backend.update("customer", **changes)

    @tool
    def send_password_reset(self) -> None:
        self._backend.update("outbox", subject="Reset your password")

    @tool
    def save_address(self, street: str) -> None:
        self._backend.update("customer", street=street)

    @tool
    def pause_subscription(self, months: int) -> None:
        self._backend.update("subscription", status="paused", paused_months=months)

    @tool
    def enable_alerts(self) -> None:
        self._backend.update("customer", alerts=True)
