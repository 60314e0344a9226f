"""A Microsoft Agent Framework hand-off workflow as the system under test.

    pip install agent-framework-openai agent-framework-orchestrations
    export OPENAI_BASE_URL=... OPENAI_API_KEY=... OPENAI_MODEL=...
    casegrid run returns --agent examples.with_agent_framework:agent

`agent` is the adapter, and fits any hand-off workflow. `build_workflow` stands for your own.
"""

from typing import Any

from agent_framework import Agent, Workflow
from agent_framework.openai import OpenAIChatCompletionClient
from agent_framework.orchestrations import HandoffAgentUserRequest, HandoffBuilder

client = OpenAIChatCompletionClient()


def build_workflow(records: dict[str, Any]) -> Workflow:
    def get_order(order_id: str) -> dict[str, Any]:
        """Look up an order."""
        return records["order"]

    def create_return(order_id: str, items: dict[str, int]) -> str:
        """Open a return. `items` maps product ids to quantities."""
        records["return"] = {"status": "open"}
        return "opened"

    def issue_refund(order_id: str, amount: float, method: str) -> str:
        """Pay a refund, by card or store_credit."""
        records["order"]["refunded"] += amount
        return "paid"

    def member(name: str, instructions: str, *tools: Any) -> Agent:
        return Agent(client, instructions, name=name, tools=tools, require_per_service_call_history_persistence=True)

    triage = member("triage", "Find out what the customer needs, and hand over.")
    policy = "Faulty goods are returned and refunded in full within 30 days of delivery."
    returns = member("returns", policy, get_order, create_return, issue_refund)
    return HandoffBuilder(participants=[triage, returns]).with_start_agent(triage).build()


async def agent(message: str, setup: dict[str, Any], memory: dict[str, Any]) -> dict[str, Any]:
    if not memory:
        memory.update(workflow=build_workflow(setup), route=["triage"])
        events = await memory["workflow"].run(message)
    else:
        answers = {memory["waiting"]: HandoffAgentUserRequest.create_response(message)}
        events = await memory["workflow"].run(responses=answers)
    memory["waiting"] = events.get_request_info_events()[-1].request_id
    memory["route"] += [event.data.target for event in events if event.type == "handoff_sent"]
    responses = events.get_outputs()
    parts = [part for response in responses for each in response.messages for part in each.contents]
    failed = {part.call_id for part in parts if part.type == "function_result" and part.exception}
    actions = [
        {"name": part.name, "arguments": part.parse_arguments(), "failed": part.call_id in failed}
        for part in parts
        if part.type == "function_call" and not part.name.startswith("handoff_to_")
    ]
    reply = "\n".join(response.text for response in responses)
    return {"reply": reply, "actions": actions, "route": memory["route"], "state": setup}
