"""The accounts agent: profiles, points and running subscriptions."""

from decimal import ROUND_HALF_UP

from .request import POINTS_KEPT
from .visit import RefusalError, Visit, refuse_if


def spend_points(visit: Visit) -> str:
    balance = visit.tools.get_account()["points"]
    cost = int((visit.subtotal * visit.policy.points_a_dollar).to_integral_value(ROUND_HALF_UP))
    kept = POINTS_KEPT if visit.request.has_condition else 0
    refuse_if(balance - cost < kept and f"That takes {cost} points, and you have {balance}.")
    visit.tools.redeem_points(items=visit.request.items, points=cost)
    return f"I've redeemed {cost} points, which leaves {balance - cost}." + visit.then_email("points statement")


def change_email(visit: Visit) -> str:
    request, tools, account = visit.request, visit.tools, visit.tools.get_account()
    if account["failed_pins"] >= visit.policy.pin_attempts:
        tools.open_ticket(subject="Locked account")
        raise RefusalError("The account is locked after too many wrong PINs, so I've passed this to a person.")
    refuse_if(request.details["pin"] != account["pin"] and "That PIN doesn't match.")
    changes = {"email": request.details["email"]}
    if request.quantity > 1:
        changes["last_name"] = request.details["last_name"]
    if request.has_condition:
        changes["marketing"] = False
    tools.update_profile(**changes)
    reply = f"Your profile is updated, and your email is now {changes['email']}."
    if request.spans_categories:
        visit.hand_over("orders")
        tools.update_order_contact(order_id=visit.order_id, email=changes["email"])
        reply += " The notices for your order will go there too."
    if request.has_second_step:
        tools.send_password_reset()
        reply += " A reset link is on its way."
    return reply


def pause_subscription(visit: Visit) -> str:
    policy, months = visit.policy, visit.request.details["months"]
    loses_price = visit.request.has_condition and months > policy.price_hold_months
    refuse_if(
        months > policy.pause_months and f"A pause can last at most {policy.pause_months} months.",
        loses_price and f"Your price is held for only {policy.price_hold_months} months.",
    )
    visit.tools.pause_subscription(months=months)
    return "Your subscription is paused." + visit.then_email("confirmation")
