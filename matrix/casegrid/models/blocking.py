"""Runs a coroutine from ordinary code, even where an event loop is already running, as in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")


def run_blocking(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """An interrupt cancels the coroutine and waits for it to tidy up."""
    started: list[asyncio.Task[Any] | None] = []

    async def main() -> _T:
        started.append(asyncio.current_task())
        return await coroutine

    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(asyncio.run, main())
        try:
            return future.result()
        except KeyboardInterrupt:
            for task in started:
                if task and not task.done():
                    task.get_loop().call_soon_threadsafe(task.cancel)
            raise
