"""Times what `run` adds to an agent that answers at once. Exits 1 if that is over 1 ms a case, or a run fails."""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from environments import install
from measuring import BenchmarkError, Sample, measure, positive, print_header, print_row, timing
from projects import CASEGRID, HERE, cases_file, example

CASES, TRIALS, TARGET_MS = 400, (1, 50), 1
PEER = "pydantic-evals==2.85.0"
AGENTS = """
def plain(message, setup):
    actions = [{"name": "issue_refund", "arguments": {"amount": 81}}]
    return {"reply": "I have refunded $81.00.", "actions": actions, "route": ["triage", "returns"], "state": setup}

async def awaited(message, setup):
    return plain(message, setup)
"""


def with_casegrid(folder: Path, agent: str, trials: int) -> Sample:
    options = ["--agent", f"agents:{agent}", "--trials", trials, "--fail-under", 0]
    sample = measure([CASEGRID, "run", *options], folder)
    counts = json.loads(max(folder.glob("runs/default/*/run.json")).read_bytes())["counts"]
    if counts["pass"] + counts["fail"] != CASES * trials:
        raise BenchmarkError(f"The run's verdicts were {counts}.")
    return sample


def with_peer(folder: Path, python: Path, trials: int) -> Sample:
    sample = measure([python, HERE / "peers" / "with_pydantic_evals.py", cases_file(folder, "default"), trials], folder)
    if int(sample.output) != CASES * trials:
        raise BenchmarkError(f"The peer ran {sample.output} cases.")
    return sample


def report(name: str, small: list[Sample], large: list[Sample]) -> float:
    """The milliseconds that each further conversation costs."""
    seconds = [median(sample.seconds for sample in samples) for samples in (small, large)]
    each = (seconds[1] - seconds[0]) * 1000 / (CASES * (TRIALS[1] - TRIALS[0]))
    print_row([name, f"{seconds[0]:.2f}", *timing(large), f"{each:.2f}"])
    return each


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=positive, default=3)
    parser.add_argument("--peer", action="store_true", help=f"also install and time {PEER}")
    arguments = parser.parse_args()
    sizes = [f"{CASES * trials:,} conversations, s" for trials in TRIALS]
    print_header(["tool", *sizes, "range", "peak MB", "ms for each further one"])
    runs, worst = range(arguments.runs), 0.0
    with TemporaryDirectory() as name:
        example(folder := Path(name))
        (folder / "agents.py").write_text(AGENTS)
        measure([CASEGRID, "generate"], folder)
        for agent, kind in (("plain", "plain"), ("awaited", "async")):
            samples = [[with_casegrid(folder, agent, trials) for _ in runs] for trials in TRIALS]
            worst = max(worst, report(f"casegrid, {kind} function", *samples))
        if arguments.peer:
            python = install(PEER, folder / "peer")
            report(PEER, *([with_peer(folder, python, trials) for _ in runs] for trials in TRIALS))
    return int(worst > TARGET_MS)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        sys.exit(str(error))
