"""Runs `generate` with default settings against quotas, faults and a kill -9. Exits 1 if a target is missed."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import BenchmarkError, count_lines, measure, print_header, print_row
from projects import CASEGRID, cases_file, example
from serving import serving, take_counts

UNLIMITED = 10**9


def command(address: str, suite: str) -> list[str]:
    return [str(CASEGRID), "generate", suite, "--endpoint", f"http://{address}/v1", "--model", "m"]


def under_quota(rpm: int, tpm: int, suite: str) -> bool:
    with serving("--quota", rpm, tpm) as address, TemporaryDirectory() as name:
        example(folder := Path(name))
        measure(command(address, suite), folder)
        counts, written = take_counts(address), count_lines(cases_file(folder, suite))
    minutes, admitted = counts["milliseconds"] / 60_000, counts["calls"] - counts["refused"]
    used = max((admitted - 1) / rpm, counts["earlier tokens"] / tpm) / minutes
    refused = counts["refused"] / counts["calls"]
    met = used >= 0.95 and refused < 0.02
    quota = f"{rpm:,} requests" if tpm == UNLIMITED else f"{tpm:,} tokens"
    found = f"{used:.1%} of the quota used over {minutes * 60:.0f} s, {counts['refused']} of {counts['calls']} refused"
    print_row([f"{quota} a minute", f"{written:,}", found, "met" if met else "missed"])
    return met


def faults_and_a_kill() -> bool:
    with serving("--faults", 0.2, "--hold-after", 30) as address, TemporaryDirectory() as name:
        example(folder := Path(name))
        with subprocess.Popen(command(address, "default"), cwd=folder, env={}, stderr=subprocess.DEVNULL) as first:
            while not take_counts(address, "peek")["held"] and first.poll() is None:
                time.sleep(0.05)
            time.sleep(2)  # by now, the requests in flight are exactly those that the server holds
            first.kill()
        before = take_counts(address, "release")
        if cases_file(folder, "default").exists():
            raise BenchmarkError("The first run ended before it could be killed.")
        seconds = measure(command(address, "default"), folder).seconds
        counts, written = take_counts(address), count_lines(cases_file(folder, "default"))
    met = written == 400 and counts["answered twice"] <= before["held"]
    found = (
        f"{counts['faults']} faults in {counts['calls']} calls; {counts['answered twice']} of 800 answers paid twice, "
        f"with {before['held']} in flight at the kill; {seconds:.0f} s to finish"
    )
    print_row(["20% faults and a kill -9", written, found, "met" if met else "missed"])
    return met


if __name__ == "__main__":
    print_header(["server", "cases written", "found", "result"])
    try:
        results = [under_quota(600, UNLIMITED, "full"), under_quota(6000, 100_000, "default"), faults_and_a_kill()]
    except BenchmarkError as error:
        sys.exit(str(error))
    sys.exit(not all(results))
