"""Sentences as vectors, from all-MiniLM-L6-v2 through ONNX. The model is downloaded once, on first use."""

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casegrid.errors import CasegridError, shorten

MODEL = "Xenova/all-MiniLM-L6-v2"
_WIDTH = 384
_MOST_TOKENS = 256  # as sentence-transformers cuts this model's input
_BATCH = 16


def _file(hub: Any, name: str) -> str:
    if isinstance(cached := hub.try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        return str(hub.hf_hub_download(MODEL, name))
    except Exception as error:  # the hub's own errors, and those of whichever HTTP client it uses
        remedy = "Connect to huggingface.co once, or set HF_HOME to a cache that holds it."
        raise CasegridError(f"Cannot download {MODEL}: {shorten(str(error), 200)} {remedy}") from None


@cache
def _load() -> tuple[Any, Any]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reports its use, from the moment it is imported
    try:
        hub, runtime, tokenizers = map(import_module, ("huggingface_hub", "onnxruntime", "tokenizers"))
    except ImportError:
        raise CasegridError(
            'Comparing meanings needs the similarity extra. In casegrid\'s folder, run: pip install ".[similarity]"'
        ) from None
    runtime.disable_telemetry_events()
    tokenizer = tokenizers.Tokenizer.from_file(_file(hub, "tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = tokenizers.Truncation(_MOST_TOKENS), tokenizers.Padding()
    options = runtime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # spinning starves a busy machine
    session = runtime.InferenceSession(_file(hub, "onnx/model.onnx"), options, ["CPUExecutionProvider"])
    return tokenizer.compile(), session


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """A row of unit length for each text, so the product of two rows is their cosine.

    Raises `CasegridError` if the extra is not installed or the model cannot be fetched.
    """
    rows = np.zeros((len(texts), _WIDTH), np.float32)
    order = sorted(range(len(texts)), key=lambda at: len(texts[at]))  # texts of like length need little padding
    for start in range(0, len(order), _BATCH):
        tokenizer, session = _load()
        batch = order[start : start + _BATCH]
        encodings = tokenizer.encode_batch([texts[at] for at in batch])
        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        sums = (tokens * mask[:, :, None]).sum(axis=1)
        rows[batch] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return rows
