"""Plays a run's conversations side by side, and journals each trace as it ends."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from casegrid.evaluation.driving.driver import Driver
from casegrid.evaluation.driving.script import Script
from casegrid.evaluation.driving.threads import start
from casegrid.models.journal import Journal, Result

_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C does not interrupt a wait


def play_all(
    driver: Driver, scripts: Sequence[Script], journal: Journal, progress: Callable[[int, int], None] | None
) -> list[dict[str, Any]]:
    """The traces, in the order of `scripts`. Those in the journal are not played again."""
    identities = [script.identity() for script in scripts]
    stored = zip(identities, map(journal.results, identities), strict=True) if journal.holds_anything() else ()
    traces = {identity: results[-1].answer for identity, results in stored if results and results[-1].answer}
    waiting = deque(pair for pair in zip(identities, scripts, strict=True) if pair[0] not in traces)
    ended: SimpleQueue[tuple[str, dict[str, Any]] | BaseException] = SimpleQueue()
    stopping = threading.Event()

    def work() -> None:
        while not stopping.is_set():
            try:
                identity, script = waiting.popleft()
            except IndexError:
                return
            try:
                ended.put((identity, driver.play(script)[0]))
            except BaseException as error:
                ended.put(error)
                return

    workers = [start(work) for _ in range(min(driver.concurrency, len(waiting)))]
    try:
        while len(traces) < len(scripts):
            with suppress(Empty):
                batch = [ended.get(timeout=_WAKE_SECONDS), *(ended.get() for _ in range(ended.qsize()))]
                new = dict(each for each in batch if isinstance(each, tuple))
                journal.record((identity, Result(trace)) for identity, trace in new.items())
                traces |= new
                if failure := next((each for each in batch if isinstance(each, BaseException)), None):
                    raise failure
            if progress:
                progress(len(traces), len(scripts))
    finally:
        stopping.set()
    for worker in workers:
        worker.join()
    return [traces[identity] for identity in identities]
