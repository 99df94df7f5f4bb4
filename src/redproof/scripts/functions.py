"""A user's function, wherever it runs."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Protocol

from redproof.core.errors import ConfigError, ScriptError, SetupError
from redproof.core.values import Json
from redproof.scripts.pool import LOAD_SECONDS, Outcome, Pool
from redproof.scripts.worker import InvalidScript


class Function(Protocol):
    """Takes JSON values or core Structs, and gives a JSON value; `undefined` is None.

    Raises ScriptError if the script does, and ScriptAborted on a timeout or a crash.
    """

    async def __call__(self, *args: Any) -> Any: ...

    def blocking(self, *args: Any) -> Any:
        """Usable inside a running event loop, which it holds up."""

    def eager(self, *args: Any) -> Any:
        """The value if it is known at once, which spares the caller a task; else a coroutine."""
        return self(*args)

    def may_read(self, index: int) -> bool:
        """False if it ignores that argument, which the caller then need not make."""
        return True


@contextmanager
def loading(what: str) -> Iterator[None]:
    """Report a script that does not load as a problem of the config, or of this machine."""
    try:
        yield
    except ScriptError as error:
        message, _, hint = str(error).partition("\nhint: ")
        message = " ".join(message.split())
        if isinstance(error, InvalidScript):
            raise ConfigError(f"{what}: {message}", hint=hint or "correct the script") from None
        hint = hint or "run it by itself, with the same interpreter and environment"
        raise SetupError(f"{what} did not load: {message}", hint=hint) from None


class WorkerFunction(Function):
    def __init__(self, pool: Pool, script: Json, timeout: float) -> None:
        self._pool, self._script, self._timeout = pool, script, timeout

    def load(self) -> None:
        self._pool.submit(self._script, None, LOAD_SECONDS).result()

    async def timed(self, *args: Any) -> Outcome:
        return await asyncio.wrap_future(self._submit(args))

    async def __call__(self, *args: Any) -> Any:
        return (await self.timed(*args)).value

    def blocking(self, *args: Any) -> Any:
        return self._submit(args).result().value

    def _submit(self, args: tuple[Any, ...]) -> Future[Outcome]:
        return self._pool.submit(self._script, args, self._timeout)
