"""Call a task or a check with the columns that its parameters name."""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator
from functools import partial
from inspect import Parameter
from typing import Any

from msgspec.structs import replace

from redproof.core.calls import Reply
from redproof.core.errors import ConfigError, suggest
from redproof.core.objects import as_expected, as_json
from redproof.core.results import Verdict
from redproof.core.values import Json
from redproof.formats.data import ROW_NUMBER, Data
from redproof.scripts.callables import Adapter

_ADDED_VARS = ("__evalId", "__repeatIndex")
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class _Returned(dict[str, Any]):
    """A reply's metadata. It carries the task's own object to the checks, and no further."""

    original: Any
    shown: Any


class ByName(Adapter):
    """`name` is what the stored run calls the function, so no two of a run may share one."""

    def __init__(self, function: Callable[..., Any], name: str, data: Data) -> None:
        super().__init__(function)
        self.name, self._data = name, data
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            hint = "a lambda whose parameters name the columns that it needs"
            raise ConfigError(f"{name} does not say what it takes", hint=hint) from None
        self._bound = function.keywords.keys() if isinstance(function, partial) else ()
        named = (each for each in parameters if each.kind not in _VARIADIC)
        self.parameters = [each for each in named if each.name not in self._bound]
        self._takes_all = any(each.kind is Parameter.VAR_KEYWORD for each in parameters)

    def __repr__(self) -> str:
        return self.name

    def require_columns(self, supplied: Collection[str]) -> None:
        """Raise unless every parameter without a default has a value in every row."""
        columns = self._data.columns
        for each in self.parameters:
            if each.default is not each.empty or each.name in supplied:
                continue
            if each.name not in columns:
                known = [*columns, *supplied]
                hint = suggest(each.name, known, f"one of {', '.join(known)}; or a default")
                message = f"{self.name} takes {each.name!r}, which is not a column of the data"
                raise ConfigError(message, hint=hint)
            if (gap := columns[each.name]) is not None:
                message = f"{self.name} takes {each.name!r}, which data[{gap}] lacks"
                raise ConfigError(message, hint="fill it in, or give the parameter a default")

    def _bind(self, context: Json, prompt: Any, own: Json) -> Callable[[], Any]:
        """A column outranks `row` and `prompt`, and `own` values outrank a column."""
        variables = dict(context["vars"])
        for name in _ADDED_VARS:
            variables.pop(name, None)
        row, columns = self._data.row(context["test"]["metadata"].get(ROW_NUMBER), variables)
        columns = columns | own
        leading, named = [], {}
        if self._takes_all:
            named = {name: value for name, value in columns.items() if name not in self._bound}
        for each in self.parameters:
            if each.name in columns:
                value = columns[each.name]
            elif each.default is each.empty:
                value = {"row": row, "prompt": prompt}.get(each.name)
            else:
                value = each.default
            if each.kind is Parameter.POSITIONAL_ONLY:
                leading.append(value)
            else:
                named[each.name] = value
        return partial(self.function, *leading, **named)


class Task(ByName):
    """Answers as a provider does, with whatever the function returns as the output."""

    needs_text = True
    """Whether a check reads the output as text. To one, a missing answer would look harmless."""

    def __call__(self, *args: Any) -> Callable[[], Any]:
        prompt, _, context = args
        return self._bind(context, prompt, {})

    def settle(self, result: Any) -> Any:
        """A stream is read to its end, as part of the call."""
        return _whole(result)

    def finish(self, result: Any) -> Reply:
        reply = result if isinstance(result, Reply) else Reply(result)
        shown = as_json(reply.output, with_attributes=True)
        if self.needs_text and (shown is None or _is_opaque(reply.output, shown)):
            error = f"{self.name} returned {'None' if shown is None else f'{shown}, with no text'}"
            return replace(reply, output=None, error=reply.error or error)
        metadata = _Returned(as_json(reply.metadata) if reply.metadata else {})
        metadata.original, metadata.shown = reply.output, "null" if shown is None else shown
        return replace(reply, output=metadata.shown, metadata=metadata)


def _is_opaque(output: Any, shown: Any) -> bool:
    """Whether all that can be shown of an object is the name of its class."""
    kind: Any = type(output)
    is_default = kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__
    return is_default and isinstance(shown, str) and shown.startswith("<")


def _whole(result: Any) -> Any:
    if type(result) is str:
        return result
    if isinstance(result, Awaitable) or isinstance(_output_of(result), AsyncIterator):
        return _whole_later(result)
    output = _output_of(result)
    return _with_pieces(result, list(output)) if isinstance(output, Iterator) else result


async def _whole_later(result: Any) -> Any:
    while isinstance(result, Awaitable):
        result = await result
    if isinstance(output := _output_of(result), AsyncIterator):
        return _with_pieces(result, [piece async for piece in output])
    return _whole(result)


def _output_of(result: Any) -> Any:
    return result.output if isinstance(result, Reply) else result


def _with_pieces(result: Any, pieces: list[Any]) -> Any:
    """Pieces of text are joined. Vendors' streams give None for a chunk that has no text."""
    given = [each for each in pieces if each is not None]
    output: Any = pieces
    if all(isinstance(each, str) for each in given):
        output = "".join(given)
    elif all(isinstance(each, bytes) for each in given):
        output = b"".join(given)
    return replace(result, output=output) if isinstance(result, Reply) else output


class OnOutput(ByName):
    """Serves as an assertion's transform, or works out its value."""

    def __call__(self, *args: Any) -> Callable[[], Any]:
        output, context = args
        returned, prompt = context["metadata"], context["prompt"]
        if isinstance(returned, _Returned) and output is returned.shown:
            output = returned.original
        # A transform's context has the prompt as a mapping.
        text = prompt["raw"] if isinstance(prompt, dict) else prompt
        return self._bind(context, text, {"output": output})

    def finish(self, result: Any) -> Any:
        return as_expected(result)


class Check(OnOutput):
    def finish(self, result: Any) -> Any:
        if isinstance(result, bool):
            return Verdict.of(result, f"{self.name} returned {result}")
        return Adapter.finish(self, result)
