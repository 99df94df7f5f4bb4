"""Inline code: send it only what it reads, and run JavaScript in the cheapest place that is right.

JavaScript first gets a moment in QuickJS on the calling thread. There it can touch nothing outside
itself, so it is safe to run again: in a worker if it is slow, or in Node if it reaches for Node.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from types import CoroutineType
from typing import Any

from redproof.core.secrets import Secrets
from redproof.core.values import LONE_SURROGATE, Json, encode_json, parse_json
from redproof.scripts.functions import Function, WorkerFunction
from redproof.scripts.interpreter import Interpreter, Interrupted
from redproof.scripts.worker import error_in, show

_MOMENT_SECONDS = 0.05

# Patterns stay text, so that a run without inline code does not compile them.
_LITERAL = r"""(?s)'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`|//[^\n]*|/\*.*?\*/"""
_NODE_API = (
    r"(?<![\w$./|])(?:process\.(?:env|mainModule)\b|Buffer\.[a-z]\w+\(|Intl\.[A-Z]"
    r"|new (?:URL|URLSearchParams|TextEncoder|TextDecoder)\(|(?:fetch|require|structuredClone)\()"
    r"|\.(?:localeCompare|toLocale\w+)\("
)
_ALTERS_BUILTINS = (
    r"prototype\b(?!\.\w+\.(?:call|apply)\()|__proto__|PrototypeOf|globalThis|\bglobal\b|\beval\b"
    r"|Function\(|Reflect\.|Object\.(?:define|(?:assign|freeze|seal)\(\s*[A-Z])|\bdelete\s+[A-Z]"
    r"|\bconstructor\b(?!\()|=\s*(?:[A-Z][a-z]+|JSON|RegExp|this)\s*[;,\n]"
    r"|(?<![\w$.])(?<!const )(?<!let )"
    r"(?:[A-Z]\w*|console|this|parse\w+|is(?:NaN|Finite)|\w*escape|\w\wcodeURI\w*)"
    r"(?:\.\w+|\[[^\]\n]{1,80}\])*\s*(?:(?:[-+]|\?\?|\|\|)?=(?![=>])|\+\+|--)"
)
_READS_ANY_ARGUMENT = (
    r"\b(?:arguments|eval|exec|locals|binding)\b|\bvars\(\)"
    r"|\A[\s(]*(?:/[/*]|async\b|function\b|[^()=]*(?:=[^>()][^()]*)?\)?\s*=>)"
)
_QUOTED_KEY = r"""\[["'](\w+)["']\]"""
_DOTTED_KEY = r"\??\.([\w$]+)(?![\w$]*\s*\()"

Reads = list[frozenset[str] | None]


def needs_node(code: str) -> bool:
    """Whether JavaScript plainly uses what QuickJS lacks. Subtler uses show when it runs."""
    return bool(re.search(_NODE_API, code) and re.search(_NODE_API, re.sub(_LITERAL, "''", code)))


def alters_builtins(code: str) -> bool:
    """Whether JavaScript may change what later scripts see, and so needs a context of its own."""
    return bool(re.search(_ALTERS_BUILTINS, code))


def keys_read(code: str, params: tuple[str, ...], language: str) -> Reads:
    """For each parameter, the only keys that the code reads of it, or None if it may read all."""
    if re.search(_READS_ANY_ARGUMENT, code):
        return [None] * len(params)
    read = f"{_QUOTED_KEY}|{_DOTTED_KEY}" if language == "javascript" else _QUOTED_KEY
    mentions = [re.findall(rf"\b{re.escape(name)}\b(?:{read})?", code) for name in params]
    keys = [frozenset(map("".join, found)) for found in mentions]
    return [None if "" in each else each for each in keys]


def narrow(args: tuple[Any, ...], reads: Reads) -> list[Any]:
    narrowed = list(args)
    for index, (value, keys) in enumerate(zip(args, reads, strict=False)):
        if keys is None:
            continue
        if not keys:
            narrowed[index] = None
        elif isinstance(value, dict) and keys <= value.keys():
            narrowed[index] = {key: value[key] for key in keys}
    return narrowed


class InlineInWorker(Function):
    def __init__(self, function: WorkerFunction, reads: Reads) -> None:
        self._function, self._reads = function, reads

    def load(self) -> None:
        self._function.load()

    async def __call__(self, *args: Any) -> Any:
        return await self._function(*narrow(args, self._reads))

    def blocking(self, *args: Any) -> Any:
        return self._function.blocking(*narrow(args, self._reads))


class Embedded:
    """The QuickJS context that a run's inline scripts share."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._interpreter: Interpreter | None = None
        self._lock = Lock()

    def attempt(self, script: str, args: str | None, *, alone: bool) -> Json | None:
        """The script's answer, or None if it needs more than a moment."""
        with self._lock:
            shared = self._interpreter
            interpreter = shared if shared and not alone else Interpreter(_MOMENT_SECONDS)
            try:
                answer: Json = parse_json(interpreter.run(script, args))
            except Interrupted:
                # It may have left globals and promise jobs behind.
                self._interpreter = None
                return None
            self._interpreter = shared if alone else interpreter
        return answer

    def matches(self, pattern: str, flags: str, text: str) -> bool | None:
        """Whether a regex matches, or None if that must be found out as a script's answer is."""
        with self._lock:
            if self._interpreter and _crosses_whole(pattern + text):
                with suppress(Interrupted):
                    return self._interpreter.matches(pattern, flags, text)
        return None

    def value_of(self, answer: Json) -> Any:
        if "printed" in answer:
            show(answer["printed"], self._secrets)
        if error := error_in(answer):
            raise error
        return answer.get("value")


def _crosses_whole(text: str) -> bool:
    """QuickJS cuts a Python string at a NUL, and cannot take half an emoji."""
    return "\0" not in text and (text.isascii() or not LONE_SURROGATE.search(text))


class InlineJavaScript(Function):
    def __init__(
        self,
        script: Json,
        reads: Reads,
        embedded: Embedded,
        *,
        at_length: Callable[[], Function],
        in_node: Callable[[], Function],
    ) -> None:
        self._script, self._alone = encode_json(script).decode(), script["alone"]
        self._reads, self._embedded = reads, embedded
        self._at_length, self._in_node = at_length, in_node

    def load(self) -> None:
        self._embedded.value_of(self._embedded.attempt(self._script, None, alone=False) or {})

    async def __call__(self, *args: Any) -> Any:
        value = self.eager(*args)
        return await value if isinstance(value, CoroutineType) else value

    def eager(self, *args: Any) -> Any:
        text, answer = self._attempt(args)
        if answer is None or "needsNode" in answer:
            return self._elsewhere(args, text, answer)
        return self._embedded.value_of(answer)

    def may_read(self, index: int) -> bool:
        return self._reads[index] != frozenset()

    async def _elsewhere(self, args: tuple[Any, ...], text: str, answer: Json | None) -> Any:
        if answer is None:
            answer = await self._at_length()(self._script, text)
        if "needsNode" in answer:
            return await self._in_node()(*args)
        return self._embedded.value_of(answer)

    def blocking(self, *args: Any) -> Any:
        text, answer = self._attempt(args)
        if answer is None:
            answer = self._at_length().blocking(self._script, text)
        if "needsNode" in answer:
            return self._in_node().blocking(*args)
        return self._embedded.value_of(answer)

    def _attempt(self, args: tuple[Any, ...]) -> tuple[str, Json | None]:
        text = encode_json(narrow(args, self._reads)).decode()
        return text, self._embedded.attempt(self._script, text, alone=self._alone)
