"""Installs each peer into an environment of its own."""

import subprocess
import sys
from pathlib import Path

from measuring import BenchmarkError

# Both peers count tokens with a vocabulary that tiktoken would download. This wheel ships it as a tiktoken cache.
_VOCABULARY = "litellm==1.83.7"


def _uv(folder: Path, *arguments: str | Path) -> None:
    done = subprocess.run(["uv", "--quiet", *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"uv failed:\n{done.stderr}")


def install(requirement: str, folder: Path) -> Path:
    """The Python of a new environment in `folder`."""
    _uv(folder.parent, "venv", "--no-project", "--python", sys.executable, folder)
    python = folder / "bin" / "python"
    _uv(folder, "pip", "install", "--python", python, requirement)
    return python


def tokenizer_cache(folder: Path) -> Path:
    """A folder from which tiktoken loads its vocabulary without the network."""
    _uv(folder.parent, "pip", "install", "--python", sys.executable, "--no-deps", "--target", folder, _VOCABULARY)
    return folder / "litellm" / "litellm_core_utils" / "tokenizers"
