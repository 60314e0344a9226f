"""Times casegrid and its peers against a loopback model. Exits 1 if a tool fails or writes too few rows."""

import json
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from environments import install, tokenizer_cache
from measuring import BenchmarkError, Sample, count_lines, measure, positive, print_header, print_row, timing
from projects import CASEGRID, HERE, cases_file, example
from serving import serving, take_counts

IN_FLIGHT = 64
SUITES = {400: ("default", 1), 4000: ("medium", 2)}  # each with its variants
PEERS = {
    "data-designer": ("data-designer==0.9.7", "with_data_designer.py"),
    "curator": ("bespokelabs-curator==0.1.31", "with_curator.py"),
}
OURS = {"casegrid": [], "casegrid-plain": ["--per-call", 1, "--no-verify", "--concurrency", IN_FLIGHT]}
TOOLS = [*OURS, *PEERS]


@dataclass(frozen=True)
class Job:
    suite: str
    url: str
    system: str
    cells: list[dict[str, object]]


Tool = Callable[[Job, Path], tuple[Sample, int]]
"""Does a job in an empty folder, and gives its time and the number of rows written."""


def plan(suite: str, variants: int, address: str) -> Job:
    """The suite's cells and casegrid's own system prompt, for the peers."""
    with TemporaryDirectory() as name:
        example(folder := Path(name))
        lines = measure([CASEGRID, "matrix", suite, "--format", "jsonl"], folder).output.splitlines()
        measure([CASEGRID, "generate", "warm_up"], folder)
        case = json.loads(cases_file(folder, "warm_up").read_bytes().splitlines()[0])
        prompt = measure([CASEGRID, "show", case["id"], "--suite", "warm_up", "--prompt", "--json"], folder)
    cells = [{**json.loads(line), "take": take + 1} for line in lines for take in range(variants)]
    return Job(suite, f"http://{address}/v1", json.loads(prompt.output)["system"], cells)


def run_casegrid(options: list[object], job: Job, folder: Path) -> tuple[Sample, int]:
    example(folder)
    command = [CASEGRID, "generate", job.suite, "--endpoint", job.url, "--model", "m", *options]
    return measure(command, folder), count_lines(cases_file(folder, job.suite))


def run_peer(python: Path, script: str, tokenizers: Path, job: Job, folder: Path) -> tuple[Sample, int]:
    settings = {**vars(job), "in_flight": IN_FLIGHT, "tokenizers": str(tokenizers)}
    (folder / "job.json").write_text(json.dumps(settings))
    return measure([python, HERE / "peers" / script], folder), count_lines(folder / "rows.jsonl")


def prepare(name: str, folder: Path) -> Tool:
    if name in OURS:
        return partial(run_casegrid, OURS[name])
    requirement, script = PEERS[name]
    return partial(run_peer, install(requirement, folder / name), script, tokenizer_cache(folder / "tokenizers"))


def trial(tool: Tool, job: Job, address: str) -> tuple[Sample, int, Counter[str]]:
    take_counts(address)
    with TemporaryDirectory() as folder:
        return *tool(job, Path(folder)), take_counts(address)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", metavar="TOOL", help=f"any of {', '.join(TOOLS)}; by default all")
    parser.add_argument("--cases", type=int, choices=SUITES, default=400)
    parser.add_argument("--runs", type=positive, default=3)
    options = parser.parse_args()
    if unknown := [name for name in options.tools if name not in TOOLS]:
        parser.error(f"there is no tool '{unknown[0]}'; choose from {', '.join(TOOLS)}")

    short = False
    with serving() as address, TemporaryDirectory() as environments:
        warm_up, job = plan("warm_up", 1, address), plan(*SUITES[options.cases], address)
        if len(job.cells) != options.cases:
            raise BenchmarkError(f"The example now plans {len(job.cells):,} cases, not {options.cases:,}.")
        counted = ["calls", "most in flight", "prompt characters a case", "schema characters a case", "rows written"]
        print_header(["tool", "runs", "median s", "range s", "peak MB", *counted])
        for name in dict.fromkeys(options.tools or TOOLS):
            label = PEERS[name][0].replace("==", " ") if name in PEERS else name
            try:
                tool = prepare(name, Path(environments))
                trial(tool, warm_up, address)  # compiles the bytecode and fills the disk cache
                samples, rows, counts = zip(*(trial(tool, job, address) for _ in range(options.runs)), strict=True)
            except BenchmarkError as error:
                print(error, file=sys.stderr)
                print_row([label, "failed", *[""] * (3 + len(counted))])
                short = True
                continue
            total = sum(counts, Counter())
            calls = f"{total['calls'] / options.runs:,.0f}"
            in_flight = max(count["in_flight"] for count in counts)
            characters = [f"{total[part] / options.runs / options.cases:,.0f}" for part in ("prompt", "schema")]
            written = f"{min(rows):,} of {options.cases:,}"
            print_row([label, options.runs, *timing(samples), calls, in_flight, *characters, written])
            short |= set(rows) != {options.cases}
    return int(short)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        sys.exit(str(error))
