"""Two small policies, and a suite of questions about them."""

from casegrid import Project
from support.projects import TODAY, stored

RETURNS = """# Returns policy

## Window

Unused goods can be returned within 30 days of delivery. The parcel must hold the original receipt.

## Fees

We keep a handling fee of 15% on opened goods. Return labels for a parcel cost $4 each.

## Refunds

Refunds for returned goods reach the card within 5 days of the parcel arriving with its receipt.
"""
SHIPPING = """# Shipping policy

## Express

Express parcels arrive in 2 days. An express parcel may weigh up to 20 kg.

## Abroad

Customs offices may hold imported goods for 12 days before they release them.
"""
NEW = "\n## Gifts\n\nGift wrapping costs $6 for each box, in paper of any colour.\n"


def write(root, **texts):
    (root / "docs").mkdir(exist_ok=True)
    for name, text in texts.items():
        (root / f"docs/{name}.md").write_text(text)


def with_policies(root):
    write(root, returns=RETURNS, shipping=SHIPPING)
    return Project(root)


def made(kb, cases=7, **options):
    report = kb.generate("kb", documents=kb.root / "docs", cases=cases, today=TODAY, **options)
    assert report.complete, report.missing
    return stored(kb, "kb")


def quoting(cases, words):
    return [case["id"] for case in cases if any(words in each["quote"] for each in case["ground_truth"]["evidence"])]


def under(cases, heading):
    return [c["id"] for c in cases if any(heading in each["headings"] for each in c["ground_truth"]["evidence"])]
