"""Short fingerprints of data. They are stored, so the method cannot change."""

import hashlib
from typing import Any

import orjson


def digest(data: Any) -> str:
    """Of JSON data, whatever the order of its keys."""
    return hashlib.blake2b(orjson.dumps(data, option=orjson.OPT_SORT_KEYS), digest_size=8).hexdigest()
