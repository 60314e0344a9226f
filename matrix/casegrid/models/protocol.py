"""What casegrid needs of a model."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Prompt:
    """One request. `system` also describes the reply's shape, for models that take no `schema`."""

    system: str
    user: str
    schema: dict[str, Any]
    """A JSON Schema that is valid for strict structured output."""
    max_tokens: int

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


class Model(Protocol):
    """Any object with this method. A `name` attribute, if it has one, is stored with the cases it writes.

    Raise `RequestError` to fail one case or have it retried. Any other exception stops the run, and the cases
    written so far are saved.
    """

    def complete(self, prompt: Prompt, /) -> str | Awaitable[str]:
        """The reply's text. The method may be `async`; if not, it is called from worker threads."""
        ...


def name_of(model: object) -> str:
    return str(getattr(model, "name", None) or type(model).__name__)
