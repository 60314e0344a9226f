"""Generates through llama.cpp serving SmolLM2-135M. It tests the wire, not the prose: the model is a poor writer."""

import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from support import smollm
from support.projects import SHOP, stored

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def real_url(request):
    try:
        snapshot = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*"))
    except Exception as error:
        pytest.skip(f"{MODEL} cannot be downloaded: {type(error).__name__}")
    folder = request.config.cache.mkdir("smollm")
    command = [sys.executable, smollm.__file__, snapshot, folder / f"{snapshot.name}.gguf"]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        url = next((line.strip() for line in process.stdout if line.startswith("http://127.0.0.1")), None)
        assert url, f"the model server did not start: see {log.name}"
        yield url
        process.kill()


def test_a_real_server_writes_the_words_and_the_rules_write_the_truth(real_url, project, cli):
    shop = project(SHOP + "suites:\n  default: {only: {adversarial: [edgy]}}\n")
    # A model this small sometimes rambles through every attempt. The same command then goes on.
    for _ in range(4):
        result = cli("generate", "--endpoint", real_url, "--model", "smollm", "--concurrency", 1)
        if result.code != 1:
            break
    assert result.code == 0, result.out + result.err
    cases = stored(shop)
    assert {case["given"]["age"]: case["ground_truth"]["outcome"] for case in cases} == {30: "refunded", 31: "late"}
    for case in cases:
        assert case["provenance"]["writer"] == "model"
        assert case["customer_request"].strip()
        assert len(case["customer_follow_ups"]) in (2, 3)
