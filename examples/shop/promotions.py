"""The promotions agent: coupons."""

from . import orders
from .policy import COUPONS, percent_of
from .visit import Visit, refuse_if


def use_coupon(visit: Visit) -> str:
    code, policy, subtotal = visit.request.details["code"], visit.policy, visit.subtotal
    age, coupon = visit.tools.get_account()["coupon"]["issued_days_ago"], COUPONS[code]
    total = subtotal - percent_of(subtotal, coupon.percent) + policy.shipping_for(subtotal)
    refuse_if(
        age > policy.coupon_days and f"The coupon expired after {policy.coupon_days} days.",
        subtotal < coupon.minimum and f"{code} needs a subtotal of ${coupon.minimum}.",
        visit.over_budget(total),
    )
    visit.tools.apply_coupon(code=code)
    visit.hand_over("orders")
    return f"The coupon is applied. {orders.place(visit, total)}"
