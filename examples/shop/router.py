"""The triage agent, and the function that casegrid calls."""

from dataclasses import dataclass, field
from typing import Any

from . import accounts, orders, promotions, returns, search, shipping
from .backend import Backend
from .policy import Policy
from .request import Request, understand
from .tools import Tools
from .visit import RefusalError, Visit

_SPECIALISTS = {
    "search": [search.check_stock, search.find_for_diet, search.find_gift],
    "orders": [
        *(orders.buy_products, orders.schedule_gift, orders.subscribe),
        *(orders.cancel_order, orders.add_to_order, orders.redirect_order),
    ],
    "promotions": [promotions.use_coupon],
    "returns": [returns.return_faulty, returns.return_unwanted, returns.report_missing, returns.chase_refund],
    "accounts": [accounts.spend_points, accounts.change_email, accounts.pause_subscription],
    "shipping": [shipping.track_order, shipping.quote_express, shipping.claim_for_delay],
}
_SKILLS = {skill.__name__: (agent, skill) for agent, skills in _SPECIALISTS.items() for skill in skills}


@dataclass(frozen=True)
class Shop:
    policy: Policy = field(default_factory=Policy)
    fault: str | None = None

    def _terms(self, customer: dict[str, Any]) -> Policy:
        is_premium = customer["tier"] == "premium" and self.fault != "ignored_premium_tier"
        policy = self.policy.premium() if is_premium else self.policy
        return policy.abroad() if customer["zone"] == "international" else policy

    def _serve(self, request: Request, backend: Backend) -> dict[str, Any]:
        tools = Tools(backend)
        visit = Visit(request, tools, self._terms(tools.get_account()), self.fault)
        agent, skill = _SKILLS[request.intent]
        if self.fault == "wrong_hand_over" and request.intent == "claim_for_delay":
            agent = "returns"
        if self.fault == "circular_routing" and agent == "accounts":
            visit.hand_over(agent)
            visit.hand_over("triage")
        visit.hand_over(agent)
        try:
            reply = skill(visit)
        except RefusalError as refusal:
            reply = str(refusal)
        return {"reply": reply, "actions": tools.calls, "route": visit.route, "state": backend.state()}

    def __call__(
        self,
        scenario_id: str,
        cell: dict[str, str],
        given: dict[str, Any],
        setup: dict[str, Any],
        memory: dict[str, Any],
    ) -> str | dict[str, Any]:
        """Answers one turn of the customer's."""
        if "answer" in memory:
            return f"To confirm: {memory['answer']}"
        request = understand(scenario_id, cell, given)
        if request.is_unclear and "asked" not in memory:
            memory["asked"] = True
            return "I'd like to get this right. Could you tell me exactly what you need?"
        turn = self._serve(request, Backend(setup))
        memory["answer"] = turn["reply"]
        return turn
