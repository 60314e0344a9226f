"""Runs a casegrid dataset through pydantic-evals with an agent that answers at once: CASES TRIALS."""

import json
import sys
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected


def agent(inputs):
    return {"reply": "I have refunded $81.00.", "actions": [{"name": "issue_refund", "arguments": {"amount": 81}}]}


stored = map(json.loads, Path(sys.argv[1]).read_bytes().splitlines())
cases = [
    Case(name=case["id"], inputs=case["customer_request"], expected_output=case["ground_truth"]["task_completion"])
    for case in stored
]
dataset = Dataset(name="shop", cases=cases, evaluators=[EqualsExpected()])
print(len(dataset.evaluate_sync(agent, progress=False, repeat=int(sys.argv[2])).cases))
