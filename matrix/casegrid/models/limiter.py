"""When the next request may go. It has no clock of its own: every call is told the time."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from casegrid.errors import ModelError
from casegrid.models.quota import GuessedQuota, StatedQuota, header_number

MOST_IN_FLIGHT = 64  # unless the user says otherwise
PATIENCE = 600  # seconds of being refused
_BEFORE_ANY_REPLY = 4  # requests, a second apart
_LEAST_TIMEOUT = 10


class Ticket(NamedTuple):
    number: int
    sent_at: float
    tokens: int


class Limiter:
    """The first request goes alone, which shows a wrong setting and the quota at the price of one call.

    With no `concurrency` and no stated quota, the server may be one that queues requests. The number in flight
    then grows only while replies come well within the timeout.
    """

    def __init__(self, concurrency: int | None, rpm: float | None, tpm: float | None, timeout: float) -> None:
        self._most, self._chosen, self._timeout = concurrency or MOST_IN_FLIGHT, concurrency is not None, timeout
        self._requests, self._tokens = StatedQuota("requests", rpm), StatedQuota("tokens", tpm)
        self._guess = GuessedQuota()
        self._window = self._replies = self._largest = 0
        self._last_sent, self._slowest, self._tariff = -inf, 0.0, 1.0
        self._refused_since: float | None = None
        self._refusals, self._ceiling = 0, inf

    @property
    def most_tokens(self) -> float:
        """For one request. A larger one would waste much of each minute's quota, or never fit."""
        return min(self._tokens.limit / self._tariff / 6, self._ceiling)

    def has_stalled(self, ticket: Ticket, attempts: int, now: float) -> bool:
        """Once it is known how long replies take, a stall need not cost the whole timeout."""
        if self._replies < 3 or self._timeout == inf:
            return False
        # A ticket's tokens include the prompt and the cap, so they are two or three times the reply's.
        patience = self._slowest * max(2 * ticket.tokens / self._largest, 5)
        return now - ticket.sent_at > max(_LEAST_TIMEOUT, patience) * (1 + attempts)

    def opens_at(self, in_flight: int) -> float:
        if in_flight < max(self._window, 1):
            return -inf
        return self._last_sent + 1 if not self._window and in_flight < min(_BEFORE_ANY_REPLY, self._most) else inf

    def free_at(self, tokens: int) -> float:
        return max(self._requests.free_at(1), self._tokens.free_at(tokens * self._tariff), self._guess.free_at())

    def send(self, tokens: int, now: float) -> Ticket:
        self._last_sent = now
        self._requests.charge(1, now)
        self._tokens.charge(tokens * self._tariff, now)
        return Ticket(self._guess.charge(now), now, tokens)

    def hear(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        self._requests.hear(headers)
        self._tokens.hear(headers)
        limit, left = (header_number(headers, f"x-ratelimit-{part}-tokens") for part in ("limit", "remaining"))
        # On a quota that nobody else is using, the first reply shows how the server's count compares with ours.
        if ticket.number == 1 and limit and left and 0.7 < (tariff := (limit - left) / ticket.tokens) < 1.4:
            self._tariff = tariff

    def replied(self, ticket: Ticket, length: int, now: float) -> None:
        """`length` is the reply's, in tokens."""
        took = now - ticket.sent_at
        first, self._replies, self._refused_since = not self._replies, self._replies + 1, None
        self._slowest, self._largest = max(self._slowest, took), max(self._largest, length, 1)
        if (first and self._chosen) or self._timeout == inf or self._requests.heard or self._tokens.heard:
            self._window = self._most
        else:
            safe = int(self._timeout / 2.5 / max(took, 1e-3))  # even if the server takes them one at a time
            self._window = min(max(max(self._window, 1) + (1 if safe else -1), safe if first else 1, 1), self._most)

    def stalled(self) -> None:
        self._window -= self._window // 4

    def refused(self, ticket: Ticket, wait: float | None, now: float) -> None:
        """Holds back every request. Raises `ModelError` once waiting is pointless."""
        since = self._refused_since = now if self._refused_since is None else self._refused_since
        wait = wait or min(0.5 + (now - since) / 2, 30)
        if now + wait - since > PATIENCE:
            raise ModelError(f"The server's quota is spent, and is not back within {PATIENCE // 60} minutes.")
        self._tokens.refund(ticket.sent_at)
        self._refusals += 1
        if not self._replies and self._refusals % 3 == 0:  # it may be larger than a whole minute's quota
            self._ceiling = ticket.tokens / 2
        self._guess.refuse(ticket.number, now + wait)
