"""Keeps a peer from talking to anything but the loopback server."""

import os
import sys
from typing import Any
from urllib.parse import urlsplit

_SWITCHES = {
    "NEMO_TELEMETRY_ENABLED": "false",  # Data Designer
    "TELEMETRY_ENABLED": "false",  # Curator
    "CURATOR_VIEWER": "false",
    "LITELLM_MODE": "PRODUCTION",  # or it loads any .env file that it finds
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


def go_offline(url: str, tokenizers: str) -> None:
    """Call it before importing the peer. If Python code then reaches for another address, the process ends."""
    os.environ.update(_SWITCHES, TIKTOKEN_CACHE_DIR=tokenizers)
    parts = urlsplit(url)
    server = (parts.hostname, parts.port)

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto"):
            target, allowed = arguments[1], (server,)
        elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
            target, allowed = arguments[0], (server[0], server[0].encode())
        else:
            return
        if target not in allowed:
            print(f"Stopped before contacting {target!r}.", file=sys.stderr, flush=True)
            os._exit(1)  # the peer would catch an exception and carry on

    sys.addaudithook(watch)
