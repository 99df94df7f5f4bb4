"""Python functions that the user's own program hands us, and that run in this process."""

from __future__ import annotations

import ast
import asyncio
import inspect
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from inspect import Parameter
from types import CoroutineType
from typing import Any

import msgspec

from redproof.core.errors import ScriptAborted, ScriptError
from redproof.core.values import to_plain
from redproof.scripts.functions import Function
from redproof.scripts.threads import InThread
from redproof.scripts.workers.worker import describe, plain, with_tools

# To wait for a quick function costs less than a turn of the event loop, in which the store commits.
# The wait is longer than such a call, since a thread on a busy machine is slow to wake.
_QUICK_SECONDS, _WAIT_SECONDS = 0.0003, 0.005


class Adapter(ABC):
    """How a user's function takes the arguments of its role, and what its result means."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    @abstractmethod
    def __call__(self, *args: Any) -> Callable[[], Any]:
        """The function, bound to what it wants of `args`."""

    def may_read(self, index: int) -> bool:
        return True

    def settle(self, result: Any) -> Any:
        """What is left to do with the function's result in the thread that called it."""
        return result

    def finish(self, result: Any) -> Any:
        """The result as the role wants it. It has been awaited."""
        if type(result) is bool:
            return result
        return plain(msgspec.to_builtins(result, enc_hook=plain))

    @cached_property
    def checks_by_assert(self) -> bool:
        """Whether the function has `assert` statements that run, and returns no value."""
        function = self.function.func if isinstance(self.function, partial) else self.function
        # A lambda's source is the whole line that it stands in, which may be an `assert`.
        if getattr(function, "__name__", None) == "<lambda>":
            return False
        try:
            source = textwrap.dedent(inspect.getsource(function))
            nodes = list(ast.walk(ast.parse(source)))
        except (OSError, TypeError, SyntaxError):
            return False
        returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
        return __debug__ and not returns and any(isinstance(node, ast.Assert) for node in nodes)


class ByPosition(Adapter):
    """Gives the leading arguments, as JSON values.

    After the first, a parameter with a default is the function's own, unless it has one of the
    names in `params`. Arguments past those, such as a filter's, fill any parameter.
    """

    def __init__(self, function: Callable[..., Any], params: tuple[str, ...]) -> None:
        super().__init__(function)
        self._count: int | None = 0
        self._named: dict[str, int] = {}
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:  # Built-in types such as `str` have no signature.
            self._count = 1
            return
        for index, each in enumerate(parameters):
            is_next = self._count == index and each.kind <= Parameter.POSITIONAL_OR_KEYWORD
            is_own = each.default is not each.empty and 0 < index < len(params)
            if each.kind is Parameter.VAR_POSITIONAL and self._count == index:
                self._count = None
            elif is_next and (not is_own or each.name == params[index]):
                self._count = index + 1
            elif self._count is not None and each.name in params[self._count :]:
                self._named[each.name] = params.index(each.name)

    def may_read(self, index: int) -> bool:
        return self._count is None or index < self._count or index in self._named.values()

    def __call__(self, *args: Any) -> Callable[[], Any]:
        if self._count == 1 and not self._named and args and type(args[0]) is str:
            return partial(self.function, args[0])
        given = with_tools(to_plain(list(args if self._named else args[: self._count])))
        named = {name: given[at] for name, at in self._named.items() if at < len(given)}
        return partial(self.function, *given[: self._count], **named)


class CallableFunction(Function):
    """An `async` one runs on the loop, and a plain one in a thread, left behind if it hangs."""

    def __init__(self, adapter: Adapter, timeout: float) -> None:
        self.adapter, self._timeout = adapter, timeout
        self._is_async = inspect.iscoroutinefunction(adapter.function)
        self._was_quick = False

    async def __call__(self, *args: Any) -> Any:
        value = self.eager(*args)
        return await value if isinstance(value, CoroutineType) else value

    def may_read(self, index: int) -> bool:
        return self.adapter.may_read(index)

    def eager(self, *args: Any) -> Any:
        if self._is_async:
            return self._in_time(lambda: self._finish_later(self._start(args)))
        call = InThread(partial(self._start, args))
        if not (self._was_quick and call.wait(_WAIT_SECONDS)):
            self._was_quick = False
            return self._in_time(partial(self._from_thread, call))
        self._was_quick = call.seconds < _QUICK_SECONDS
        result = call.result()
        if inspect.isawaitable(result):
            return self._in_time(partial(self._finish_later, result))
        return self._finish(result)

    def blocking(self, *args: Any) -> Any:
        call = InThread(lambda: asyncio.run(self._finish_later(self._start(args))))
        if not call.wait(self._timeout):
            raise self._late()
        return call.result()

    async def _in_time(self, work: Callable[[], Awaitable[Any]]) -> Any:
        try:
            async with asyncio.timeout(self._timeout):
                return await work()
        except TimeoutError:
            raise self._late() from None

    async def _from_thread(self, call: InThread[Any]) -> Any:
        try:
            return await self._finish_later(await call.finished())
        finally:
            self._was_quick = call.seconds < _QUICK_SECONDS

    def _start(self, args: tuple[Any, ...]) -> Any:
        return _as_script(self.adapter.settle, _as_script(self.adapter(*args)))

    async def _finish_later(self, result: Any) -> Any:
        try:
            if inspect.isawaitable(result):
                result = await result
        except (Exception, SystemExit) as error:
            raise _script_error(error) from error
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # Nobody cancelled us: the function awaited something that was cancelled.
            raise _script_error(error) from error
        return self._finish(result)

    def _finish(self, result: Any) -> Any:
        return _as_script(self.adapter.finish, result)

    def _late(self) -> ScriptAborted:
        return ScriptAborted(f"timed out after {self._timeout:g} s")


def _as_script(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        raise _script_error(error) from error


def _script_error(error: BaseException) -> ScriptError:
    return ScriptError(describe(error, hide=__file__))
