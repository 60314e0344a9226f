"""A loopback chat-completions server that answers in 200 ms with nonsense of the right shape.

It prints its address. `POST /counts` gives what it has counted, and starts again from zero.
"""

import asyncio
import json
import re
import socket
from collections import Counter
from random import Random
from typing import Any

from aiohttp import web

DELAY = 0.2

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


class Server:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.in_flight = 0
        self.random = Random(0)

    def reply(self, prompt: str, schema: dict[str, Any] | None) -> str:
        if schema:
            return json.dumps(invent(schema, schema, self.random))
        if found := _SCHEMA_IN_PROMPT.search(prompt):  # Data Designer asks this way, and wants a fenced block
            schema, _ = json.JSONDecoder().raw_decode(prompt, found.end())
            return f"```json\n{self.reply(prompt, schema)}\n```"
        return "Hello."

    async def complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        prompt = "".join(map(text_of, body["messages"]))
        schema = (body.get("response_format") or {}).get("json_schema", {}).get("schema")
        self.counts.update(calls=1, prompt=len(prompt), schema=len(json.dumps(schema)) if schema else 0)
        self.in_flight += 1
        self.counts["in_flight"] = max(self.counts["in_flight"], self.in_flight)
        try:
            await asyncio.sleep(DELAY)
        finally:
            self.in_flight -= 1
        content = self.reply(prompt, schema)
        read, wrote = len(prompt) // 4, len(content) // 4
        return web.json_response(
            {
                "id": f"reply-{self.counts['calls']}",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [
                    {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
                ],
                "usage": {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote},
            }
        )

    async def take_counts(self, _: web.Request) -> web.Response:
        counts, self.counts = self.counts, Counter()
        return web.json_response(counts)


if __name__ == "__main__":
    server, app = Server(), web.Application()
    app.add_routes([web.post("/v1/chat/completions", server.complete), web.post("/counts", server.take_counts)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None)
