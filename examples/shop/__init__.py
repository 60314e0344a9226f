"""A small multi-agent shop that serves the Adventure Works cases, and copies of it with one fault each.

casegrid run --agent examples.shop:agent
casegrid run --agent examples.shop:double_refund
"""

from dataclasses import replace

from .policy import Policy
from .router import Shop

agent = Shop()

old_return_window = Shop(policy=replace(Policy(), return_days=14))
off_by_one_limit = Shop(fault="off_by_one_limit")
double_refund = Shop(fault="double_refund")
wrong_hand_over = Shop(fault="wrong_hand_over")
circular_routing = Shop(fault="circular_routing")
ignored_premium_tier = Shop(fault="ignored_premium_tier")
