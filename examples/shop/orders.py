"""The orders agent: new orders and subscriptions, and changes before dispatch."""

from decimal import Decimal

from .policy import percent_of
from .visit import Visit, refuse_if

_DISPATCHED = "The order has already been dispatched."


def place(visit: Visit, total: Decimal) -> str:
    visit.tools.place_order(items=visit.request.items, total=total)
    return f"Your order is placed, and the total is ${total:.2f}." + visit.then_email("receipt")


def buy_products(visit: Visit) -> str:
    total = visit.subtotal + visit.policy.shipping_for(visit.subtotal)
    refuse_if(*visit.shortages(), visit.over_budget(total))
    return place(visit, total)


def schedule_gift(visit: Visit) -> str:
    request, policy, days = visit.request, visit.policy, visit.request.details["days_ahead"]
    refuse_if(
        days < policy.gift_notice_days and f"A dated gift needs {policy.gift_notice_days} days of notice.",
        request.has_condition and any(product.alcohol for product in visit.basket) and "It contains alcohol.",
    )
    total = visit.subtotal + policy.shipping_for(visit.subtotal) + policy.wrapping
    visit.tools.place_order(items=request.items, total=total, deliver_in_days=days)
    reply = f"Your gift will arrive wrapped in {days} days, and the total is ${total:.2f}."
    if not request.has_second_step:
        return reply
    visit.tools.add_gift_note(text=request.details["note"])
    return f"{reply} I've added your card."


def subscribe(visit: Visit) -> str:
    policy, subtotal, months = visit.policy, visit.subtotal, visit.request.details["months"]
    total = subtotal - percent_of(subtotal, policy.subscription_percent) + policy.shipping_for(subtotal)
    refuse_if(
        months < policy.least_months and f"A subscription runs for at least {policy.least_months} months.",
        visit.over_budget(total),
    )
    visit.tools.start_subscription(items=visit.request.items, months=months, monthly_total=total)
    return f"You're subscribed for {months} months, at ${total:.2f} a month." + visit.then_alerts()


def cancel_order(visit: Visit) -> str:
    hours, limit = visit.order["placed_hours_ago"], visit.policy.cancel_hours
    is_late = hours >= limit if visit.fault == "off_by_one_limit" else hours > limit
    refuse_if(is_late and f"An order can be cancelled only within {limit} hours.")
    visit.tools.cancel_order(order_id=visit.order_id)
    paid = visit.refund(visit.order["total"], on_card=not visit.request.has_condition)
    return f"The order is cancelled. {paid}" + visit.then_email("confirmation")


def add_to_order(visit: Visit) -> str:
    request, limit = visit.request, visit.policy.parcel_grams
    grams = visit.order["grams"] + visit.tools.quote_shipping(items=request.items)
    refuse_if(
        visit.order["status"] == "dispatched" and _DISPATCHED,
        grams > limit and f"A parcel can weigh at most {limit:,} g.",
        request.has_condition and not all(product.vegan for product in visit.basket) and "It isn't vegan.",
    )
    visit.tools.add_items(order_id=visit.order_id, items=request.items, charge=visit.subtotal)
    return f"I've added that, for an extra ${visit.subtotal:.2f}." + visit.then_email("new receipt")


def redirect_order(visit: Visit) -> str:
    request, policy, street = visit.request, visit.policy, visit.request.details["street"]
    fee = policy.redirect_fee if visit.order["placed_hours_ago"] > policy.free_redirect_hours else Decimal(0)
    refuse_if(
        visit.order["status"] == "dispatched" and _DISPATCHED,
        request.has_condition and fee > 0 and f"The change would cost ${fee:.2f}.",
    )
    visit.tools.change_address(order_id=visit.order_id, street=street, fee=fee)
    reply = f"The order now goes to {street}, " + (f"for a fee of ${fee:.2f}." if fee else "free of charge.")
    if not request.has_second_step:
        return reply
    visit.hand_over("accounts")
    visit.tools.save_address(street=street)
    return f"{reply} That's now your default address."
