"""The loopback model, for questions about documents. casegrid and ragas each get replies that they accept at once."""

import json
import re
import socket
from itertools import pairwise
from typing import Any

from aiohttp import web
from server import Server

from support.asker import act

_SCHEMA = re.compile(r"specified in JSON Schema:\n")
_INPUT = re.compile(r"\ninput: (?=\{)")


def _json_after(marker: re.Pattern[str], prompt: str) -> Any:
    *_, found = marker.finditer(prompt)
    return json.JSONDecoder().raw_decode(prompt, found.end())[0]


def _for_ragas(keys: set[str], given: dict[str, Any]) -> dict[str, Any]:
    """Its steps feed each other, so names and headings must be the documents' own."""
    text = given.get("text", "")
    names = list(dict.fromkeys(re.findall(r"[A-Z][a-z]\w+(?: [A-Z][a-z]\w+)+", text)))[:5] or ["Camping"]
    concepts = [own[0] for own in given.get("lists_of_concepts", ()) if own]
    replies = {
        "headlines": re.findall(r"(?m)^## .*", text)[: given.get("max_num")],
        "text": text[:300],
        "score": 5,
        "output": names,
        "entities": names,
        "mapping": {persona["name"]: given["themes"] for persona in given.get("personas", ())},
        "combinations": [list(pair) for pair in pairwise(concepts)] or [concepts],
    }
    return {key: replies[key] for key in keys & replies.keys()}


class QuestionServer(Server):
    def content(self, system: str, user: str, schema: dict[str, Any] | None) -> str:
        if not _SCHEMA.search(user):
            return act(system, user)
        schema = _json_after(_SCHEMA, user)
        fitting = _for_ragas(set(schema["properties"]), _json_after(_INPUT, user))
        return json.dumps(fitting) if fitting else self.reply(user, schema)


if __name__ == "__main__":
    server, app = QuestionServer(None, 0, None), web.Application()
    app.add_routes([web.post("/v1/chat/completions", server.complete), web.post("/counts", server.take_counts)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None, shutdown_timeout=0.1)
