"""The returns agent: returns, missing goods and their refunds."""

from .policy import percent_of
from .visit import RefusalError, Visit, refuse_if


def _too_late(visit: Visit) -> str | bool:
    days = visit.policy.return_days
    return visit.order["delivered_days_ago"] > days and f"Goods can be returned only within {days} days."


def return_faulty(visit: Visit) -> str:
    refuse_if(_too_late(visit))
    visit.tools.create_return(order_id=visit.order_id, items=visit.order["items"])
    for _ in range(2 if visit.fault == "double_refund" else 1):
        paid = visit.refund(visit.order["subtotal"], on_card=not visit.request.has_condition)
    return f"I've opened a return. {paid}" + visit.then_email("return label")


def return_unwanted(visit: Visit) -> str:
    request, subtotal = visit.request, visit.order["subtotal"]
    fee = percent_of(subtotal, visit.policy.restocking_percent)
    refuse_if(
        _too_late(visit),
        request.details["seal"] != "still sealed" and "Unwanted chocolate has to be sealed.",
        request.has_condition and fee > 0 and f"A restocking fee of ${fee:.2f} would come off the refund.",
    )
    visit.tools.create_return(order_id=visit.order_id, items=visit.order["items"])
    reply = f"I've opened a return. You'll get ${subtotal - fee:.2f} once the parcel is back."
    return reply + visit.then_email("return label")


def report_missing(visit: Visit) -> str:
    policy, order = visit.policy, visit.order
    is_late = order["delivered_days_ago"] > policy.missing_days
    refuse_if(is_late and f"Missing goods have to be reported within {policy.missing_days} days.")
    if order["subtotal"] > policy.review_above:
        visit.tools.open_ticket(subject=f"Missing goods in {visit.order_id}")
        raise RefusalError(f"A person reviews claims over ${policy.review_above}, so I've passed yours on.")
    delivery = "signed" if visit.request.has_condition else "standard"
    visit.tools.ship_replacement(order_id=visit.order_id, items=order["items"], delivery=delivery)
    return f"A replacement is on its way, by {delivery} delivery." + visit.then_alerts()


def chase_refund(visit: Visit) -> str:
    parcel, days = visit.order["return"], visit.policy.return_mail_days
    is_due = parcel["status"] == "received" or parcel["mailed_days_ago"] > days
    refuse_if(not is_due and f"We pay once the parcel arrives, or after {days} days in the mail.")
    amount = visit.order["subtotal"] - percent_of(visit.order["subtotal"], visit.policy.restocking_percent)
    return visit.refund(amount, on_card=not visit.request.has_condition) + visit.then_email("confirmation")
