"""Asks a model many questions at once, with the one retry loop."""

import asyncio
import inspect
import random
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from casegrid.errors import CasegridError, ModelError, RequestError, shorten
from casegrid.models.endpoint import Endpoint
from casegrid.models.protocol import Model, Prompt, name_of

_Answer = TypeVar("_Answer")

ATTEMPTS = 4
FAILURES_IN_A_ROW = 25  # questions, before the model is given up on
_PATIENCE = 600  # seconds that one question may spend waiting as a server tells it to
_FIRST_BACKOFF = 0.5


@dataclass(frozen=True)
class Question(Generic[_Answer]):
    prompt: Prompt
    read: Callable[[str], _Answer]
    """Turns the reply into an answer, or raises `RequestError`."""
    answered: Callable[[_Answer], None]
    failed: Callable[[str], None]


@asynccontextmanager
async def _opened(model: Model | Endpoint) -> AsyncIterator[Model]:
    if isinstance(model, Endpoint):
        from casegrid.models.azure_adapter import connect

        async with connect(model) as adapter:
            yield adapter
    else:
        yield model


async def _complete(model: Model, prompt: Prompt) -> str:
    try:
        complete: Callable[[Prompt], Any] = model.complete
        reply = complete(prompt) if inspect.iscoroutinefunction(complete) else await asyncio.to_thread(complete, prompt)
        text = await reply if inspect.isawaitable(reply) else reply
    except CasegridError:
        raise
    except Exception as error:
        raise ModelError(f"{name_of(model)} raised {type(error).__name__}: {shorten(str(error), 300)}") from error
    if not isinstance(text, str):
        raise ModelError(f"{name_of(model)}.complete must return the reply's text, not {type(text).__name__}.")
    return text


async def _ask(model: Model, question: Question[_Answer]) -> _Answer:
    attempts, waited = 0, 0.0
    while True:
        try:
            return question.read(await _complete(model, question.prompt))
        except RequestError as error:
            # Being told to wait is no failure, so it draws on patience and not on attempts.
            attempts, waited = (attempts, waited + max(error.wait, 5)) if error.wait else (attempts + 1, waited)
            if not error.retry or attempts == ATTEMPTS or waited > _PATIENCE:
                raise
            wait = _FIRST_BACKOFF * 2 ** (attempts - 1) if error.wait is None else error.wait
            await asyncio.sleep(wait * random.uniform(1, 1.25))


async def ask_all(model: Model | Endpoint, questions: Iterable[Question[_Answer]], concurrency: int) -> None:
    """Calls each question's `answered` or `failed`. Raises `ModelError` if there is no point in going on."""
    waiting, failures = iter(questions), 0

    async def work(opened: Model) -> None:
        nonlocal failures
        for question in waiting:
            try:
                answer = await _ask(opened, question)
            except RequestError as error:
                question.failed(str(error))
                failures += error.retry
                if failures >= FAILURES_IN_A_ROW:
                    raise ModelError(
                        f"Stopped after {failures} cases failed in a row. For the last, {error}."
                    ) from None
            else:
                failures = 0
                question.answered(answer)

    async with _opened(model) as opened:
        workers = [asyncio.create_task(work(opened)) for _ in range(concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
