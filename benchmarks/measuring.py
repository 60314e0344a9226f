"""Times child processes and prints the results. Linux and macOS only.

On Linux a child's peak memory starts from its parent's, so the scripts that measure import nothing large.
"""

import os
import platform
import subprocess
import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class BenchmarkError(Exception):
    """A run failed or did the wrong work, so its time means nothing."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_mb: float
    output: str


def measure(command: Sequence[object], folder: Path, *, exit_code: int | None = 0) -> Sample:
    """Runs `command` with `folder` as its home, and without the caller's keys, endpoints or proxies.

    With no `exit_code`, it may also end by finding that something falls short.
    """
    arguments = [str(part) for part in command]
    environment = {"PATH": os.environ.get("PATH", ""), "HOME": str(folder), "PYTHONUTF8": "1"}
    with TemporaryFile("w+", errors="replace") as output, TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            arguments, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in ((0, 1) if exit_code is None else (exit_code,)):
            said = f"{output.read()[-2000:]}{errors.read()[-2000:]}"
            raise BenchmarkError(f"`{' '.join(arguments)}` exited with {child.returncode}:\n{said}")
        return Sample(seconds, usage.ru_maxrss * _MAXRSS_BYTES / 1e6, output.read())


def count_lines(path: Path) -> int:
    if not path.exists():
        return 0
    with path.open("rb") as file:
        return sum(1 for _ in file)


def timing(samples: Sequence[Sample]) -> list[str]:
    """The cells for the median time, the range of times and the highest peak of memory."""
    times = [sample.seconds for sample in samples]
    peak = max(sample.peak_mb for sample in samples)
    return [f"{median(times):.2f}", f"{min(times):.2f} to {max(times):.2f}", f"{peak:.0f}"]


def print_header(columns: Sequence[str]) -> None:
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start\n")
    print_row(columns)
    print("|---" * len(columns) + "|", flush=True)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be 1 or more")
    return int(text)
