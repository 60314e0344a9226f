"""A loopback chat-completions server that answers in 200 ms.

casegrid gets words that pass its gates, from the tests' stand-in for a model, and other tools get nonsense of the
right shape. It prints its address. `POST /counts` gives what it has counted, and starts again from zero.
"""

import asyncio
import json
import re
import socket
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from aiohttp import web

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.actor import act, cases_in, is_read_back
from support.azure_quota import AzureQuota

DELAY = 0.2
FAULTS = ["429", "500", "502 page", "200 page", "dropped", "cut off", "null", "prose", "wrong shape", "stalled"]

_SCHEMA_IN_PROMPT = re.compile(r"<response_schema>\s*(?=\{)")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def invent(schema: dict[str, Any], root: dict[str, Any], random: Random) -> Any:
    """A value that fits `schema`. No two texts are alike, so that none is dropped as a duplicate."""
    if "$ref" in schema:
        return invent(root["$defs"][schema["$ref"].rpartition("/")[2]], root, random)
    if "anyOf" in schema:
        return invent(schema["anyOf"][0], root, random)
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            return {key: invent(part, root, random) for key, part in schema.get("properties", {}).items()}
        case "array":
            return [invent(schema["items"], root, random) for _ in range(schema.get("minItems", 1))]
        case "integer" | "number":
            return 1
        case "boolean":
            return True
        case "null":
            return None
    return " ".join("".join(random.choices(_SYLLABLES, k=2)) for _ in range(20)).capitalize() + "."


def text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def completion(prompt: str, content: str | None, finish: str = "stop") -> web.Response:
    read, wrote = len(prompt) // 4, len(content or "") // 4
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
    constants = {"id": "reply", "object": "chat.completion", "created": 0, "model": "m"}
    return web.json_response({**constants, "choices": [choice], "usage": usage})


class Server:
    def __init__(self, quota: AzureQuota | None, faults: float, hold_after: int | None) -> None:
        self.quota, self.faults, self.hold_after = quota, faults, hold_after
        self.counts: Counter[str] = Counter()
        self.in_flight, self.first_at = 0, 0.0
        self.answered: set[str] = set()
        self.random = Random(0)

    def reply(self, prompt: str, schema: dict[str, Any] | None) -> str:
        if schema:
            return json.dumps(invent(schema, schema, self.random))
        if found := _SCHEMA_IN_PROMPT.search(prompt):  # Data Designer asks this way, and wants a fenced block
            schema, _ = json.JSONDecoder().raw_decode(prompt, found.end())
            return f"```json\n{self.reply(prompt, schema)}\n```"
        return "Hello."

    async def misbehave(self, request: web.Request) -> web.Response:
        fault = self.random.choice(FAULTS)
        if fault in ("429", "500"):
            return web.json_response({"error": {"code": fault}}, status=int(fault), headers={"retry-after-ms": "200"})
        if fault.endswith("page"):
            return web.Response(status=int(fault[:3]), text="<html>Gateway</html>", content_type="text/html")
        if fault in ("dropped", "stalled"):
            await asyncio.sleep(3600 if fault == "stalled" else 0)
            request.transport.abort()
        content = {"cut off": '{"cases": [{"key', "prose": "Certainly!", "wrong shape": '{"text": "Hi"}'}.get(fault)
        return completion("", content, "length" if fault == "cut off" else "stop")

    def content(self, system: str, user: str, schema: dict[str, Any] | None) -> str:
        if not (is_read_back(system) or "Traits: " in user):
            return self.reply(system + user, schema)
        for text in cases_in(user).values():
            self.counts["answered twice"] += text.strip() in self.answered
            self.answered.add(text.strip())
        return act(system, user)

    async def complete(self, request: web.Request) -> web.Response:
        body, now = await request.json(), time.time()
        *system, user = [*map(text_of, body["messages"])] or [""]  # Curator probes with none
        prompt = "".join(system) + user
        schema = (body.get("response_format") or {}).get("json_schema", {}).get("schema")
        self.first_at = self.first_at if self.counts["calls"] else now
        self.counts.update(calls=1, prompt=len(prompt), schema=len(json.dumps(schema)) if schema else 0)
        tokens = len(prompt) // 4 + (body.get("max_tokens") or 0)
        admitted, headers = self.quota.admit(tokens, now) if self.quota else (True, {})
        if not admitted:
            self.counts["refused"] += 1
            return web.json_response({"error": {"code": "429"}}, status=429, headers=headers)
        # What came before this request had `milliseconds` to arrive in.
        self.counts["earlier tokens"] = self.counts["tokens"]
        self.counts["tokens"] += tokens
        self.counts["milliseconds"] = round((now - self.first_at) * 1000)
        if self.faults and self.random.random() < self.faults:
            self.counts["faults"] += 1
            await asyncio.sleep(DELAY)
            return await self.misbehave(request)
        self.in_flight += 1
        self.counts["in_flight"] = max(self.counts["in_flight"], self.in_flight)
        try:
            response = completion(prompt, self.content("".join(system), user, schema))
            if self.hold_after and self.counts["calls"] > self.hold_after:
                self.counts["held"] += len(cases_in(user))
                await asyncio.sleep(3600)
            await asyncio.sleep(now + DELAY - time.time())
        finally:
            self.in_flight -= 1
        response.headers.update(headers)
        return response

    async def peek(self, _: web.Request) -> web.Response:
        return web.json_response(self.counts)

    async def release(self, request: web.Request) -> web.Response:
        self.hold_after = None
        return await self.peek(request)

    async def take_counts(self, _: web.Request) -> web.Response:
        counts, self.counts, self.answered = self.counts, Counter(), set()
        return web.json_response(counts)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--quota", type=int, nargs=2, metavar=("RPM", "TPM"))
    parser.add_argument("--faults", type=float, default=0, help="the share of requests that go wrong")
    parser.add_argument("--hold-after", type=int, help="from this call until POST /release, work but do not reply")
    options = parser.parse_args()
    server, app = (
        Server(options.quota and AzureQuota(*options.quota), options.faults, options.hold_after),
        web.Application(),
    )
    app.add_routes([web.post("/peek", server.peek), web.post("/release", server.release)])
    app.add_routes([web.post("/v1/chat/completions", server.complete), web.post("/counts", server.take_counts)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None, shutdown_timeout=0.1)
