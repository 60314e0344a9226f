"""Starts the loopback model, and reads its counts."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from measuring import BenchmarkError
from projects import HERE


@contextmanager
def serving(*options: object) -> Iterator[str]:
    command = [sys.executable, HERE / "server.py", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (address := server.stdout.readline().strip()):
                raise BenchmarkError("The server did not start.")
            yield address
        finally:
            server.terminate()


def take_counts(address: str, route: str = "counts") -> Counter[str]:
    with closing(HTTPConnection(address)) as connection:
        connection.request("POST", f"/{route}")
        return Counter(json.load(connection.getresponse()))
