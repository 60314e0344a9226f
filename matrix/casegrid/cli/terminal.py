"""Results go to standard output; progress and warnings, to standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """`text` with control characters spelt out, so that a table's or a model's text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def say(*lines: str) -> None:
    print(harmless("\n".join(lines)))


def warn(*lines: str) -> None:
    if lines:
        print(harmless("\n".join(lines)), file=sys.stderr)


def _json(value: Any, *, indent: bool) -> bytes:
    import orjson

    return orjson.dumps(value, default=_data, option=orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 * indent))


def say_json(values: Iterable[Any], *, indent: bool = False) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(_json(value, indent=indent) for value in values)
    sys.stdout.buffer.flush()


def save_json(path: Path, value: Any) -> None:
    from casegrid.replacing import replace_file

    replace_file(path, [_json(value, indent=True)])


def _data(value: Any) -> Any:
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn(harmless(label), markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # Rich's own refreshing needs a thread, and with one the work could not be forked.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task("", total=None), 0.0

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > 0.05:
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = time.monotonic()

        yield advance


@contextmanager
def writing(suite: str) -> Iterator[Callable[[int, int], None] | None]:
    """Shows the progress of a writer, and says what an interrupt leaves."""
    try:
        with progress_bar(suite) as progress:
            yield progress
    except KeyboardInterrupt:
        warn("Interrupted. The dataset is whole, and paid replies are kept. Run the same command to go on.")
        raise
