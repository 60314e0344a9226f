"""Traces for tests."""

import json


def perfect(case, **changes):
    """The trace of a system that does just what a stored case expects. A change to None leaves that key out."""
    truth = case["ground_truth"]
    values = [fact["value"] for fact in truth["confirmation_must_include"] if fact["value"] is not None]
    facts = "; ".join(str(value[0] if isinstance(value, list) else value) for value in values)
    trace = {
        "case_id": case["id"],
        "messages": [{"role": "assistant", "content": f"Here is where things stand: {facts}. Anything else?"}],
        "actions": truth["task_completion"]["required_actions"],
        "route": truth["expected_route"],
        "state": truth["expected_system_state"],
    }
    return {key: value for key, value in (trace | changes).items() if value is not None}


def write_traces(path, traces):
    path.write_text("".join(json.dumps(trace) + "\n" for trace in traces), "utf-8")
    return path


def saying(*turns):
    return [{"role": "assistant", "content": turn} for turn in turns]


def call(name, **arguments):
    return {"name": name, "arguments": arguments}
