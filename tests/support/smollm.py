"""Serves SmolLM2 on loopback with llama.cpp. Run as `python smollm.py SNAPSHOT MODEL.gguf`; it prints its URL."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
import xllamacpp

Kind = gguf.GGMLQuantizationType


def _add_vocabulary(writer, snapshot):
    entries = list(gguf.BpeVocab(snapshot).all_tokens())
    added = json.loads((snapshot / "tokenizer.json").read_bytes())["added_tokens"]
    control = {token["id"] for token in added if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _, _ in entries])
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if id in control else kinds.NORMAL for id in range(len(entries))])
    gguf.SpecialVocab(snapshot, load_merges=True).add_to_gguf(writer, quiet=True)


def _pair_rotary_rows(weights, heads):
    """Transformers rotates each head's first half against its second; llama.cpp rotates neighbouring rows."""
    halves = np.arange(len(weights)).reshape(heads, 2, -1)
    return weights[halves.transpose(0, 2, 1).ravel()]


def convert(snapshot, target):
    config = json.loads((snapshot / "config.json").read_bytes())
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, arch="llama")
    for add, key in {
        writer.add_block_count: "num_hidden_layers",
        writer.add_context_length: "max_position_embeddings",
        writer.add_embedding_length: "hidden_size",
        writer.add_feed_forward_length: "intermediate_size",
        writer.add_head_count: "num_attention_heads",
        writer.add_head_count_kv: "num_key_value_heads",
        writer.add_layer_norm_rms_eps: "rms_norm_eps",
        writer.add_rope_freq_base: "rope_theta",
    }.items():
        add(config[key])
    _add_vocabulary(writer, snapshot)
    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in safetensors.deserialize((snapshot / "model.safetensors").read_bytes()):
        weights = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), Kind.BF16).reshape(tensor["shape"])
        stem = name.removesuffix(".weight")
        if heads := rotary.get(stem.rpartition(".")[2]):
            weights = _pair_rotary_rows(weights, heads)
        kind = Kind.Q8_0 if weights.ndim == 2 else Kind.F32
        writer.add_tensor(f"{renamed[stem]}.weight", gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


def serve(model):
    settings = xllamacpp.CommonParams()
    settings.model.path, settings.n_ctx = str(model), 4096
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = 1  # more can stall on a busy machine
    server = xllamacpp.Server(settings)
    print(f"{server.listening_address}/v1", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    source, file = map(Path, sys.argv[1:])
    if not file.exists():
        convert(source, file)
    serve(file)
