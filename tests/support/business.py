"""A small shop that a test can change at will, with its rules restated in plain Python."""

import csv
import io
from decimal import ROUND_HALF_UP, Decimal

from support.projects import write_project


class Business:
    def __init__(self):
        self.days, self.fee, self.minimum, self.hotline = {"guest": 30, "gold": 60}, 10, 50, "north"
        self.catalog = {
            sku: {"sku": sku, "name": name, "price": price, "sold": "true", "note": "x"}
            for sku, name, price in [("A", "Lamp", 20), ("B", "Desk", 120), ("C", "Chair", 45), ("D", "Rug", 70)]
        }
        self.agents = {"triage": {}, "returns": {}, "offers": {}, "desk": {}}
        self.personas, self.quantities, self.channels = ["guest", "gold"], {"one": 1, "many": 3}, []
        self.inclusive, self.oldest, self.has_coupons, self.excluded = True, 90, True, False
        self.turn = 1
        """Minus one writes keys and rows backwards."""

    def _refund(self):
        turn = self.turn
        facts = [("amount", "{{ amount }}"), ("window", "{{ policy.days[persona] }}")]
        return {
            "goal": "Return the {{ item.name }}",
            "given": {"item": {"from": "catalog", "where": "item.sold"}, "age": {"min": 1, "max": self.oldest}},
            "let": {"amount": "(item.price * complexity.quantity * (100 - policy.fee) / 100) | round(2)"},
            "mention": ["item.name", "age"][::turn],
            "setup": {"tier": "{{ persona }}", "units": "{{ complexity.quantity }}"},
            "says": ["I got the {{ item.name }} {{ age | plural('day') }} ago from the {{ hotline }} shop."],
            "outcomes": {
                "refunded": {
                    "when": f"age {'<=' if self.inclusive else '<'} policy.days[persona]",
                    "should_complete": True,
                    "actions": [{"pay": dict([("amount", "{{ amount }}"), ("sku", "{{ item.sku }}")][::turn])}],
                    "route": ["triage", "returns"],
                    "must_include": dict(facts[::turn]),
                },
                "late": {"should_complete": False, "forbidden": ["pay", "ship"][::turn], "route": ["triage"]},
            },
        }

    def _coupon(self):
        route = ["triage", "offers"]
        return {
            "goal": "Use a coupon on the {{ item.name }}",
            "given": {"item": {"from": "catalog"}},
            "mention": ["item.name"],
            "says": ["{% if item.price > policy.minimum %}{% endif %}Put my code on the {{ item.name }}."],
            "outcomes": {
                "applied": {"when": "item.price >= policy.minimum", "should_complete": True, "route": route},
                "small": {"should_complete": False, "route": route, "must_include": {"least": "{{ policy.minimum }}"}},
            },
        }

    def write(self, root):
        turn, text = self.turn, io.StringIO()
        writer = csv.DictWriter(text, ["sku", "name", "price", "sold", "note"][::turn])
        writer.writeheader()
        writer.writerows(list(self.catalog.values())[::turn])
        scenarios = {"refund": self._refund(), **({"coupon": self._coupon()} if self.has_coupons else {})}
        levels = {
            "complexity": {id: {"quantity": quantity} for id, quantity in self.quantities.items()},
            "persona": self.personas[::turn],
            **({"channel": self.channels} if self.channels else {}),
        }
        taxonomy = {
            "facts": {"policy": {"days": self.days, "fee": self.fee, "minimum": self.minimum}, "hotline": self.hotline},
            "tables": {"catalog": {"file": "catalog.csv", "key": "sku"}},
            "agents": self.agents,
            "levels": levels,
            "exclude": ["persona == 'guest' and complexity == 'many'"] if self.excluded else [],
            "scenarios": dict(list(scenarios.items())[::turn]),
        }
        return write_project(root, dict(list(taxonomy.items())[::turn]), {"taxonomy/catalog.csv": text.getvalue()})

    def has_cell(self, scenario, cell):
        return (
            (scenario == "refund" or self.has_coupons)
            and cell["persona"] in self.personas
            and not (self.excluded and (cell["persona"], cell["complexity"]) == ("guest", "many"))
        )

    def can_draw(self, case):
        row = self.catalog.get(case["given"]["item"]["sku"])
        if row is None or case["scenario_id"] == "coupon":
            return row is not None
        return row["sold"] == "true" and case["given"]["age"] <= self.oldest

    def last_day(self, persona):
        return self.days[persona] - (not self.inclusive)

    def truth(self, case):
        """The outcome, the figures to give and the route, or None if that needs a retired agent."""
        row, cell = self.catalog[case["given"]["item"]["sku"]], case["cell"]
        if case["scenario_id"] == "coupon":
            if self.agents["offers"].get("retired"):
                return None
            applied = row["price"] >= self.minimum
            return (
                ("applied", {}, ["triage", "offers"])
                if applied
                else ("small", {"least": self.minimum}, ["triage", "offers"])
            )
        if case["given"]["age"] > self.last_day(cell["persona"]):
            return "late", {}, ["triage"]
        amount = Decimal(row["price"] * self.quantities[cell["complexity"]] * (100 - self.fee)) / 100
        figures = {
            "amount": float(amount.quantize(Decimal("0.01"), ROUND_HALF_UP)),
            "window": self.days[cell["persona"]],
        }
        return "refunded", figures, ["triage", self.agents["returns"].get("replaced_by", "returns")]

    def words_rest_on(self, case):
        name = self.catalog[case["given"]["item"]["sku"]]["name"]
        is_refund = case["scenario_id"] == "refund"
        return (name, self.hotline, self.quantities[case["cell"]["complexity"]]) if is_refund else (name,)


def stored_truth(case):
    truth = case["ground_truth"]
    figures = {fact["label"]: fact["value"] for fact in truth["confirmation_must_include"]}
    return truth["outcome"], figures, truth["expected_route"]
