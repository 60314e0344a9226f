"""Loads an export with its own tool, in that tool's environment, and prints what the tool holds as JSON.

Usage: load_export.py FORMAT FILE. A case has a key for each thing that the tool has a place for. `tool_score` is the
tool's own score for the calls of a run.
"""

import json
import sys
from pathlib import Path


def foundry(path):
    from azure.ai.evaluation import evaluate
    from azure.ai.evaluation._evaluators._task_navigation_efficiency import _TaskNavigationEfficiencyEvaluator

    def seen(*, query, ground_truth):
        return {"ok": 1, "query": query, "reference": ground_truth}

    result = evaluate(data=str(path), evaluators={"seen": seen})
    assert result["metrics"]["seen.ok"] == 1.0, result["metrics"]  # it does not raise when every row fails
    path_check = _TaskNavigationEfficiencyEvaluator(matching_mode="any_order_match")
    for row in result["rows"]:
        names, actions = row.get("inputs.expected_actions"), row.get("inputs.actions")
        found = {"id": row["inputs.id"], "query": row["outputs.seen.query"], "reference": row["outputs.seen.reference"]}
        found |= {"metadata": row["inputs.metadata"], "reply": row.get("inputs.response")}
        found["call_names"] = names if isinstance(names, list) else []
        if found["call_names"] and actions:
            scores = path_check(response=actions, ground_truth=names)
            found["tool_score"] = float(scores["task_navigation_efficiency_result"] == "pass")
        yield found


def _goldens(path):
    from deepeval.dataset import EvaluationDataset

    dataset = EvaluationDataset()
    (dataset.add_goldens_from_jsonl_file if path.suffix == ".jsonl" else dataset.add_goldens_from_json_file)(str(path))
    return dataset.goldens


def deepeval(path):
    for golden in _goldens(path):
        yield {
            "id": golden.name,
            "query": golden.input,
            "reference": golden.expected_output,
            "metadata": golden.additional_metadata,
            "calls": [[call.name, call.input_parameters] for call in golden.expected_tools or ()],
            "called": [[call.name, call.input_parameters] for call in golden.tools_called or ()],
            "contexts": golden.context or [],
            "reply": golden.actual_output,
        }


def deepeval_conversations(path):
    for golden in _goldens(path):
        yield {
            "id": golden.name,
            "query": golden.scenario.partition("\n\n")[2],
            "opening": golden.turns[0].content,
            "reference": golden.expected_outcome,
            "metadata": golden.additional_metadata,
            "called": [[call.name, call.input_parameters] for turn in golden.turns for call in turn.tools_called or ()],
            "contexts": golden.context or [],
            "reply": "\n\n".join(turn.content for turn in golden.turns if turn.role == "assistant"),
        }


def ragas(path):
    from ragas import EvaluationDataset, SingleTurnSample
    from ragas.metrics.collections import ToolCallAccuracy

    for sample in EvaluationDataset.from_jsonl(path):
        if isinstance(sample, SingleTurnSample):
            found = {"query": sample.user_input, "contexts": sample.reference_contexts, "reply": sample.response}
        else:
            messages, calls = sample.user_input, sample.reference_tool_calls
            found = {"turns": [message.content for message in messages if message.type == "human"]}
            found["reply"] = "\n\n".join(message.content for message in messages if message.type == "ai")
            found |= {"metadata": messages[0].metadata, "calls": [[call.name, call.args] for call in calls]}
            if found["reply"] and not messages[0].metadata["ground_truth"].get("alternatives"):
                found["tool_score"] = ToolCallAccuracy().score(user_input=messages, reference_tool_calls=calls).value
        yield found | {"reference": sample.reference}


def inspect(path):
    from inspect_ai.dataset import json_dataset

    for sample in json_dataset(str(path)):
        turns = [message.text for message in sample.input]
        yield {"id": sample.id, "turns": turns, "reference": sample.target, "metadata": sample.metadata}


def pydantic_evals(path):
    from pydantic_evals import Dataset

    for case in Dataset[dict, str, dict].from_file(path).cases:
        inputs = {key: case.inputs[key] for key in ("query", "turns", "setup")}
        yield inputs | {"id": case.name, "reference": case.expected_output, "metadata": case.metadata}


def gaussia(path):
    from gaussia.schemas.common import Dataset

    for session in map(Dataset.model_validate, json.loads(path.read_text())):
        batches = session.conversation
        expected, used = batches[-1].ground_truth_agentic, batches[-1].agentic.get("tools_used", ())
        yield {
            "id": session.session_id,
            "query": "\n\n".join(batch.query for batch in batches),
            "reference": "\n\n".join(batch.ground_truth_assistant for batch in batches),
            "metadata": expected["metadata"],
            "calls": [[call["tool_name"], call["parameters"]] for call in expected["expected_tools"]],
            "called": [[call["tool_name"], call["parameters"]] for call in used],
            "context": session.context,
            "reply": "\n\n".join(batch.assistant for batch in batches if batch.assistant),
        }


def checkllm(path):
    from checkllm.datasets.loader import load_dataset

    for case in load_dataset(path):
        yield {
            "query": case.input,
            "reference": case.expected,
            "metadata": case.metadata,
            "context": case.context or "",
        }


def golden_dataset_studio(path):
    from golden_dataset.importer import import_json, import_jsonl

    for entry in (import_jsonl if path.suffix == ".jsonl" else import_json)(path):
        yield {
            "query": entry.question,
            "reference": entry.answer,
            "metadata": entry.metadata,
            "contexts": entry.contexts,
        }


ragas_conversations = ragas

if __name__ == "__main__":
    load = globals()[sys.argv[1].replace("-", "_")]
    print("\n" + json.dumps(list(load(Path(sys.argv[2])))))
