"""Hold each call back until its quota has room for it."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from typing import Protocol

from redproof.core.calls import Usage
from redproof.transport.messages import HttpResponse
from redproof.transport.quota import Cost, Quota, Report, Ticket
from redproof.transport.quota_headers import Unit, readings_in
from redproof.transport.retries import MAX_WAIT_S, retry_after

# A reply may free some of the quota early, so the first in line looks again this often.
_LONGEST_NAP_S = 0.25
_BYTES_PER_TOKEN = 4
# Estimates follow roughly the last ten replies.
_WEIGHT_OF_LATEST = 0.2


class Quotas(Protocol):
    """Where a run keeps its `Quota` for each key: in this process, or on a cluster's scheduler."""

    async def take(self, key: str, cost: Cost, stated: dict[Unit, float]) -> Ticket | float: ...

    async def hear(self, key: str, report: Report) -> float: ...


class LocalQuotas:
    def __init__(self) -> None:
        self._quotas: defaultdict[str, Quota] = defaultdict(Quota)

    async def take(self, key: str, cost: Cost, stated: dict[Unit, float]) -> Ticket | float:
        return self._quotas[key].take(cost, stated, time.monotonic())

    async def hear(self, key: str, report: Report) -> float:
        return self._quotas[key].hear(report, time.monotonic())


class Pacer:
    """The line in which one process's calls wait for one quota, whatever their role."""

    def __init__(self, key: str, quotas: Quotas) -> None:
        self.attempts = 0
        self._key, self._quotas = key, quotas
        self._stated: dict[Unit, float] = {}
        self._has_limits = False
        self._first_in_line = asyncio.Lock()

    def state_limit(self, unit: Unit, per_minute: float | None) -> None:
        """Keep to a limit from a config. Of several, the lowest holds."""
        if per_minute:
            self._stated[unit] = min(per_minute, self._stated.get(unit, per_minute))
            self._has_limits = True

    async def wait(self, turn: Turn) -> Ticket | None:
        ticket = None
        if self._has_limits:
            async with self._first_in_line:
                ticket = await self._take(turn)
        self.attempts += 1
        return ticket

    async def hear(self, report: Report) -> float:
        self._has_limits |= bool(report.readings)
        return await self._quotas.hear(self._key, report) if self._has_limits else 0

    async def _take(self, turn: Turn) -> Ticket:
        while True:
            outcome = await self._quotas.take(self._key, turn.cost(), self._stated)
            if isinstance(outcome, Ticket):
                return outcome
            await asyncio.sleep(min(outcome, _LONGEST_NAP_S))


class TokenEstimate:
    """How many tokens a provider's next call will use, going by its last ones."""

    def __init__(self) -> None:
        self._bytes, self._input = float(_BYTES_PER_TOKEN), 1.0
        self._output: float | None = None

    def of(self, size: int, max_tokens: int) -> tuple[float, float]:
        """The input and the output of a request of `size` bytes."""
        output = max_tokens if self._output is None else self._output
        return size * self._input / self._bytes, output

    def learn(self, size: int, usage: Usage) -> None:
        weight = 1 if self._output is None else _WEIGHT_OF_LATEST
        output = self._output or 0
        self._bytes += weight * (max(size, 1) - self._bytes)
        self._input += weight * (usage.prompt - self._input)
        self._output = output + weight * (usage.completion - output)


class Turn:
    """One call's dealings with its pacer, over all its attempts."""

    def __init__(self, pacer: Pacer, estimate: TokenEstimate, size: int, max_tokens: int) -> None:
        self._pacer, self._estimate = pacer, estimate
        self._size, self._max_tokens = size, max_tokens
        self._ticket: Ticket | None = None
        self._may_send = False
        self._number = 0

    def cost(self, usage: Usage | None = None) -> Cost:
        if usage:
            prompt, completion = float(usage.prompt), float(usage.completion)
        else:
            prompt, completion = self._estimate.of(self._size, self._max_tokens)
        return {
            "requests": 1,
            "input": prompt,
            "output": completion,
            "tokens": prompt + completion,
            "reserved": max(prompt + completion, self._max_tokens),
        }

    async def wait(self) -> None:
        """Return when the next attempt may be made."""
        if not self._may_send:
            self._ticket = await self._pacer.wait(self)
            self._number, self._may_send = self._pacer.attempts, True

    async def begin_attempt(self) -> None:
        await self.wait()
        self._may_send = False

    async def failed(self, response: HttpResponse) -> bool:
        """Report a failed attempt. Returns whether it was a 429 that no known limit explains."""
        report = self._report(response, None)
        await self._pacer.hear(report)
        return report.is_unexplained

    async def answered(self, response: HttpResponse, usage: Usage | None) -> float:
        """Report a reply. Returns the calls a second that the quota allows, or 0 if unknown."""
        if usage and usage.total:
            self._estimate.learn(self._size, usage)
        return await self._pacer.hear(self._report(response, usage))

    def _report(self, response: HttpResponse, usage: Usage | None) -> Report:
        pause = (retry_after(response) or 0) if response.status == 429 else 0
        return Report(
            self._ticket,
            response.status,
            self.cost(usage if usage and usage.total else None),
            readings_in(response.headers),
            seconds=response.latency_ms / 1000,
            sent_since=self._pacer.attempts - self._number,
            retry_after=pause if pause <= MAX_WAIT_S else 0,
        )
