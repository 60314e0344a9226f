"""The shipping agent: tracking, quotes and delays."""

from .policy import percent_of
from .request import DEADLINE_DAYS
from .visit import Visit, refuse_if


def track_order(visit: Visit) -> str:
    refuse_if(visit.order["status"] != "dispatched" and "The order has not shipped yet, so it has no tracking number.")
    parcel = visit.tools.track_parcel(order_id=visit.order_id)
    reply = f"The tracking number is {parcel['tracking_number']}, and it arrives in {parcel['arrives_in_days']} days."
    if visit.request.has_condition and parcel["arrives_in_days"] > DEADLINE_DAYS:
        reply += " I'm afraid that misses your deadline."
    return reply + visit.then_alerts()


def quote_express(visit: Visit) -> str:
    request, policy = visit.request, visit.policy
    grams = visit.tools.quote_shipping(items=request.items)
    refuse_if(
        grams > policy.express_grams and f"Express takes parcels of up to {policy.express_grams:,} g.",
        request.has_condition and policy.express_days > DEADLINE_DAYS and f"It takes {policy.express_days} days.",
    )
    fee = policy.express_fee - percent_of(policy.express_fee, policy.express_percent_off)
    return f"Express costs ${fee:.2f} and takes {policy.express_days} days." + visit.then_cart(request.items)


def claim_for_delay(visit: Visit) -> str:
    policy, wants_card = visit.policy, visit.request.has_condition
    refuse_if(
        visit.order["days_in_transit"] <= policy.delivery_days
        and f"The parcel came within the {policy.delivery_days} days that we promise.",
        wants_card and not policy.delay_on_card and "For a delay we can offer only store credit.",
    )
    paid = visit.refund(percent_of(visit.order["subtotal"], policy.delay_percent), on_card=wants_card)
    return f"I'm sorry for the wait. {paid}" + visit.then_email("confirmation")
