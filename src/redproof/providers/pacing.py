"""How many calls are in flight, how far apart, and for how long."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from msgspec import Struct

from redproof.core.errors import ProviderError
from redproof.core.specs import ProviderSpec
from redproof.providers.open_files import room_for_connections

T = TypeVar("T")
Role = Literal["target", "judge"]
Wait = Callable[[], Awaitable[None]]

GENTLE = 4
MOST = 64
MOST_WITH_QUOTA = 1024
# Twice the calls that a quota needs on average, so that slow replies leave none of it unused.
_HEADROOM = 2
# The rise in latency that is taken for overload. Within a known quota, a longer reply is the
# likelier cause, so it takes more.
_OVERLOAD, _OVERLOAD_WITH_QUOTA = 2, 8
# Latencies are compared with this added, so that a few milliseconds of noise are not a rise.
_NOISE_MS = 50
# Only a function in this process answers so soon.
_INSTANT_MS = 0.3
_WEIGHT_OF_LATEST = 0.3
# Growth picks up again with each answer, so that a stray 429 does not keep the limit low.
_STEP_AFTER_THROTTLE, _RECOVERY = 0.1, 0.05


class Limits(Struct, frozen=True):
    concurrency: int | None = None
    """`-j`."""
    steady: bool = False
    """The suite has latency assertions, which more calls in flight would skew."""
    delay_ms: float = 0
    timeout_ms: float = 0
    """For one target call, not counting its time in the queue."""


class Gate:
    """Lets `limit` calls through at a time, first come, first served."""

    def __init__(self, limit: int) -> None:
        self.limit: float = limit
        self.busy = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._admits_later = False

    async def enter(self) -> None:
        if (self._admits_later or not self._waiting) and self.busy + 1 <= self.limit:
            self.busy += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self.busy -= 1
        self._admit()

    def leave_after_instant_call(self) -> None:
        """Keep the place open until the loop's next turn, for the same caller's next call.

        Otherwise every such call would queue, and cost a turn of the loop and a commit.
        """
        self.busy -= 1
        if self._waiting and not self._admits_later:
            self._admits_later = True
            asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        self._admits_later = False
        while self._waiting and self.busy + 1 <= self.limit:
            if not (turn := self._waiting.popleft()).done():
                self.busy += 1
                turn.set_result(None)

    def answered(
        self, model: str, latency_ms: float, limit_at_start: float, quota_per_s: float = 0
    ) -> None:
        """Hear that a call succeeded, and how many a second its quota allows, if that is known."""

    def throttled(self) -> None:
        """Hear of a 429."""


class AdaptiveGate(Gate):
    """Doubles each round trip until the server throttles, or takes much longer than it did.

    Until either happens, it opens at once as wide as a known quota needs.
    """

    def __init__(self, connections: Callable[[], int] = lambda: MOST_WITH_QUOTA) -> None:
        """`connections` gives this gate's share of the open files."""
        super().__init__(GENTLE)
        self._connections = connections
        self._step = 1.0
        self._has_struggled = False
        self._needed: dict[str, float] = {}
        # Both are running means of logarithms, which one long answer does not dominate.
        self._unloaded: dict[str, float] = {}
        self._slowdown = 0.0

    def answered(
        self, model: str, latency_ms: float, limit_at_start: float, quota_per_s: float = 0
    ) -> None:
        latency = math.log(latency_ms + _NOISE_MS)
        unloaded = self._unloaded.setdefault(model, latency)
        if limit_at_start < GENTLE + 1:
            unloaded = self._unloaded[model] = _blend(unloaded, latency)
        self._slowdown = _blend(self._slowdown, latency - unloaded)
        self._needed[model] = _HEADROOM * quota_per_s * math.exp(unloaded) / 1000
        needed = min(sum(self._needed.values()), MOST_WITH_QUOTA)
        slowdown = math.exp(self._slowdown)
        if slowdown > (_OVERLOAD_WITH_QUOTA if quota_per_s else _OVERLOAD):
            self._has_struggled = True
            self.limit = max(self.limit - 0.5, min(self.limit, GENTLE))
        elif self._waiting:
            wider = max(self.limit + self._step, 0 if self._has_struggled else needed)
            # Slower calls need more places. These come by steps, in case the server is queueing.
            widest = min(max(needed * max(slowdown, 1), MOST), MOST_WITH_QUOTA)
            self.limit = min(wider, widest, max(self._connections(), GENTLE))
            self._step = min(self._step + _RECOVERY, 1)

    def throttled(self) -> None:
        self._has_struggled = True
        self.limit = max(min(self.limit, max(self.busy, MOST)) - 1, 1)
        self._step = _STEP_AFTER_THROTTLE


def _blend(mean: float, latest: float) -> float:
    return mean + _WEIGHT_OF_LATEST * (latest - mean)


class Pace(Struct, frozen=True):
    """One provider's gate, delay and time limit, in seconds."""

    gate: Gate
    delay: float
    timeout: float

    async def run(
        self, call: Callable[[], Awaitable[T]], ready: Wait | None = None
    ) -> tuple[T, float]:
        """What `call` gives when its turn comes, and the milliseconds that it took.

        `ready` is a further wait, for a quota, which is not timed either.
        """
        await self.gate.enter()
        elapsed_ms = math.inf
        try:
            if ready:
                await ready()
            started = time.perf_counter()
            result = await (self._within_time(call) if self.timeout else call())
            elapsed_ms = (time.perf_counter() - started) * 1000
            return result, elapsed_ms
        finally:
            # The delay holds back the next call, not this one's reply.
            if self.delay:
                asyncio.get_running_loop().call_later(self.delay, self.gate.leave)
            elif elapsed_ms < _INSTANT_MS:
                self.gate.leave_after_instant_call()
            else:
                self.gate.leave()

    async def _within_time(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(self.timeout):
                return await call()
        except TimeoutError:
            raise ProviderError(f"the call timed out after {self.timeout * 1000:.0f} ms") from None


class Gates:
    """A run's gates. Targets and judges never share one, so grading overlaps the next calls."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._cap = 1 if limits.delay_ms else limits.concurrency
        judges = GENTLE if not self._cap else 1 if self._cap == 1 else 2 * self._cap
        self._fixed = {"target": Gate(self._cap or GENTLE), "judge": Gate(judges)}
        self._adaptive: dict[tuple[Role, str], Gate] = {}

    def calls_in_flight(self) -> int:
        if not self._adaptive:
            return 0
        by_role = {"target": 0, "judge": 0}
        for (role, _), gate in self._adaptive.items():
            by_role[role] += gate.busy
        return max(by_role.values())

    def pace(self, spec: ProviderSpec, role: Role, model_api: str | None = None) -> Pace:
        """`model_api` is the origin of a model API, whose limit may adapt."""
        limits, is_target = self._limits, role == "target"
        delay_ms = spec.delay or (limits.delay_ms if is_target else 0)
        gate = self._fixed[role]
        if model_api and not (self._cap or limits.steady or delay_ms):
            gate = self._adaptive.setdefault(
                (role, model_api), AdaptiveGate(self._connections_each)
            )
        return Pace(gate, delay_ms / 1000, limits.timeout_ms / 1000 if is_target else 0)

    def _connections_each(self) -> int:
        return room_for_connections() // len(self._adaptive)
