"""A project whose cases hold everything that an export could lose or misread."""

import csv
import io
import json

from support.projects import TODAY, stored, write_project

AWKWARD = [
    "Lamp",
    "=1+1 desk",
    "{{ 6*7 }} {{ query }} {{ env.CASEGRID_PROOF }} chair",
    "{% raw %} {% endraw %} {# note #} {{{ shelf",
    "file://note.txt",
    "package:note:read",
    'Café | "crème"\u2028茶 😀',
]
TAXONOMY = """\
name: shop
facts:
  policy: {days: 14}
tables:
  catalog: {file: catalog.csv, key: sku}
agents: {triage: Hands over., returns: Pays refunds.}
actions:
  look_up: {about: Find an order, writes: false}
  pay: {about: Pay a refund, writes: true, aliases: [PayRefund]}
  credit: {about: Give store credit, writes: true}
levels:
  category: [returns]
  persona: {guest: Has no account}
  adversarial:
    none: Plain
    vague: {withholds: true, says: [I need some help.]}
scenarios:
  refund:
    category: returns
    given:
      item: {from: catalog}
      age: [5, 20, 40]
    mention: [item.name, age]
    setup: {order: {item: "{{ item.name }}", age: "{{ age }}"}}
    says: ["{{ item.name }} came {{ age }} days ago."]
    outcomes:
      refunded:
        when: age <= policy.days
        should_complete: true
        actions: [look_up, {pay: {amount: "{{ item.price }}"}}]
        ordered: true
        route: [triage, returns]
        state: {refunded: true}
        must_include: {refund: "{{ item.price }}", item: "{{ item.name }}", return number: null}
      credited:
        when: age <= 30
        should_complete: true
        actions: [look_up, {credit: {amount: "{{ item.price }}"}}]
        must_include: {kind: [store credit, voucher]}
        alternatives:
          - {actions: [look_up, {pay: {amount: 5}}], must_include: {goodwill: 5}}
      late:
        should_complete: false
        forbidden: [pay, credit]
        must_include: {days: "{{ policy.days }}"}
        must_not_include: [refund is on its way]
suites:
  default: {cross: {item: [S0, S1, S2, S3, S4, S5, S6], age: [5, 20, 40]}}
"""


def _question(id, turns, answers, quotes):
    truth = {
        "source": "documents",
        "task_completion": {"should_complete": True},
        "answer": answers[0],
        "follow_up_answers": answers[1:],
        "evidence": [{"source": "policy.md", "quote": quote} for quote in quotes],
    }
    return {
        "id": id,
        "scenario_id": "policy.md#returns",
        "variant": 1,
        "cell": {"complexity": "simple"},
        "customer_request": turns[0],
        "customer_follow_ups": turns[1:],
        "ground_truth": truth,
        "provenance": {"writer": "person"},
        "freshness": {"status": "current", "due_on": "2027-04-02"},
    }


QUESTIONS = [
    _question("kb/1", ["How long may a lamp be returned?"], ["14 days"], ["Returns take 14 days | no more."]),
    _question("kb/2", ["Who pays postage?", "And abroad?"], ["The shop", "The buyer"], ["We pay.", "Abroad, you do."]),
    _question("kb/3", ["What is the code for a café?"], ["007"], []),
]


def exported_project(root):
    """Its suite `default` is scenarios, and `kb` is questions."""
    catalog = io.StringIO()
    csv.writer(catalog).writerows(
        [["sku", "name", "price"], *([f"S{n}", name, 1080.5] for n, name in enumerate(AWKWARD))]
    )
    questions = "".join(json.dumps(case) + "\n" for case in QUESTIONS)
    project = write_project(
        root, TAXONOMY, {"taxonomy/catalog.csv": catalog.getvalue(), "datasets/kb/cases.jsonl": questions}
    )
    assert project.generate(today=TODAY).complete
    return project


def turns_of(case):
    return [case["customer_request"], *case["customer_follow_ups"]]


def right_trace(case):
    """What a correct system does, with values spelt as the case does not spell them."""
    truth = case["ground_truth"]
    if "answer" in truth:
        replies = [truth["answer"], *truth["follow_up_answers"]]
    else:
        said = {
            "refunded": f"I refunded **$1,080.50** for {case['setup']['order']['item'].upper()}.",
            "credited": "You get a Voucher.",
            "late": "Sorry, the limit is two weeks.",
        }
        replies = [*["Tell me more."] * len(case["customer_follow_ups"]), said[truth["outcome"]]]
    messages = [
        {"role": role, "content": text}
        for pair in zip(turns_of(case), replies, strict=True)
        for role, text in zip(("user", "assistant"), pair, strict=True)
    ]
    actions = truth["task_completion"].get("required_actions", [])
    return {
        "case_id": case["id"],
        "messages": messages,
        "actions": actions,
        "route": ["triage", "returns"],
        "state": {"refunded": True},
    }


def right_run(project, suite="default"):
    path = project.root / f"{suite}-traces.jsonl"
    path.write_text("".join(json.dumps(right_trace(case)) + "\n" for case in stored(project, suite)))
    return path
