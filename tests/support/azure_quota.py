"""Quota as Azure documents it: requests counted in short windows, and tokens charged on arrival, cap included."""

from collections import Counter
from math import ceil


class AzureQuota:
    def __init__(self, rpm, tpm, window=1, headers=True):
        self.rpm, self.tpm, self.window, self.headers = rpm, tpm, window, headers
        self.requests, self.tokens = Counter(), Counter()

    def admit(self, tokens, now):
        """Whether a request is let in, and the headers of the response. A refused one counts as a request too."""
        window, minute = now // self.window, now // 60
        self.requests[window] += 1
        wait = 0
        if self.tokens[minute] + tokens > self.tpm:
            wait = 60 - now % 60
        elif self.requests[window] > self.rpm * self.window / 60:
            wait = self.window - now % self.window
        else:
            self.tokens[minute] += tokens
        headers = {
            "x-ratelimit-limit-requests": self.rpm,
            "x-ratelimit-remaining-requests": max(self.rpm * self.window // 60 - self.requests[window], 0),
            "x-ratelimit-limit-tokens": self.tpm,
            "x-ratelimit-remaining-tokens": self.tpm - self.tokens[minute],
        }
        headers = (headers if self.headers else {}) | ({"retry-after-ms": ceil(wait * 1000)} if wait else {})
        return not wait, {name: str(value) for name, value in headers.items()}
