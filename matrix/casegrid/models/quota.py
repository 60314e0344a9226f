"""A server's quota: stated in its headers, or guessed from when it refuses. Times are in seconds."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from math import inf

_SHARE = 0.98  # of a quota; the rest absorbs the jitter in arrival times
_CATCH_UP = 0.008  # what a late timer may make up
_MINUTE, _SAFE_MINUTE = 60.0, 60.2


def header_number(headers: Mapping[str, str], name: str) -> float | None:
    """Servers send 0 and -1 for "unknown"."""
    with suppress(KeyError, ValueError):
        if 0 < (number := float(headers[name])) < inf:
            return number
    return None


class StatedQuota:
    """So many requests, or tokens, a minute. Spending is even, since Azure counts in windows as short as a second."""

    def __init__(self, unit: str, cap: float | None) -> None:
        self._unit, self._cap = unit, cap or inf
        self.limit, self.heard = self._cap, False
        self._since = -inf  # when the last charge was due
        self._charges: deque[tuple[float, float]] = deque()
        self._spent = 0.0

    def hear(self, headers: Mapping[str, str]) -> None:
        period = header_number(headers, f"x-ratelimit-renewalperiod-{self._unit}") or _MINUTE
        if (limit := header_number(headers, f"x-ratelimit-limit-{self._unit}")) and period <= _MINUTE:
            self.limit, self.heard = min(limit * _MINUTE / period, self._cap), True

    def _due(self) -> float:
        return self._since + self._charges[-1][1] * _MINUTE / (self.limit * _SHARE) if self._charges else -inf

    def free_at(self, cost: float) -> float:
        # Evenness alone would let a large request overshoot the minute.
        due, excess = self._due(), self._spent + cost - self.limit
        for at, charge in self._charges:
            if excess <= 0:
                break
            due, excess = max(due, at + _SAFE_MINUTE), excess - charge
        return due

    def charge(self, cost: float, now: float) -> None:
        self._since = max(self._due(), now - _CATCH_UP)
        while self._charges and self._charges[0][0] < now - _SAFE_MINUTE:
            self._spent -= self._charges.popleft()[1]
        self._charges.append((now, cost))
        self._spent += cost

    def refund(self, charged_at: float) -> None:
        for position, (at, charge) in enumerate(self._charges):
            if at == charged_at:
                self._charges[position], self._spent = (at, 0), self._spent - charge
                return


class GuessedQuota:
    """A rate of requests, learnt from 429s. A stretch runs from the end of one pause to the end of the next.

    A spent quota refuses every request until it renews, while a busy server refuses some at random. So a rate is
    believed only after two stretches in a row that ended in refusals, and forgotten if keeping to it does not help.
    """

    def __init__(self) -> None:
        self.rate: float | None = None
        self.paused_until = self._since = -inf
        self._start: float | None = None
        self._sent = self._first = 0  # requests so far, and before this stretch
        self._refused: set[int] = set()
        self._stretches: deque[tuple[float, int]] = deque(maxlen=60)  # when each began, and the requests let in
        self._spent_before, self._strikes = False, 0

    def _interval(self) -> float:
        """Starts just under the rate, and tries above it ever faster, in case the quota has grown."""
        gain = 0.97 + 0.05 * ((self._sent - self._first) / 150) ** 3
        return 1 / (self.rate * gain) if self.rate else 0

    def free_at(self) -> float:
        return max(self.paused_until, self._since + self._interval())

    def _end_stretch(self, start: float) -> None:
        accepted = self._sent - self._first - len(self._refused)
        self._stretches.append((start, accepted))
        # A long pause is for a quota by the minute, which the short stretches before it drew on too.
        since = min(start, self.paused_until - _SAFE_MINUTE) if self.paused_until - start > 10 else start
        starts, counts = zip(*(stretch for stretch in self._stretches if stretch[0] >= since), strict=True)
        rate, spent = sum(counts) / max(self.paused_until - starts[0], 1e-3), self._sent in self._refused
        if self.rate:
            self._strikes = self._strikes + 1 if accepted < 50 else 0
            self.rate = max(self.rate, rate) if self._strikes < 3 else None
            spent = False
        elif spent and self._spent_before and accepted:
            self.rate, self._strikes = rate, 0
        self._spent_before, self._first, self._refused = spent, self._sent, set()

    def charge(self, now: float) -> int:
        """The request's number."""
        self._since = max(self._since + self._interval(), now - _CATCH_UP)
        if self._start is None:
            self._start = now
        elif self._refused:
            self._end_stretch(self._start)
            self._start = self.paused_until
        self._sent += 1
        return self._sent

    def refuse(self, number: int, until: float) -> None:
        self.paused_until = max(self.paused_until, until)
        if number > self._first:
            self._refused.add(number)
