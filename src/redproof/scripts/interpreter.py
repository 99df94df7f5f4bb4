"""QuickJS, embedded. A Python worker loads this file too, to run `evaluate`."""

from __future__ import annotations

import json
from pathlib import Path
from time import process_time
from typing import Any

try:
    import _quickjs
except ImportError:
    _quickjs = None

AVAILABLE = _quickjs is not None
_MEMORY_BYTES = 1 << 30
_SOURCES = [Path(__file__).with_name("workers") / name for name in ("inline.cjs", "quickjs.js")]
_PICK = "(name) => ({ run, matches })[name]"


class Interrupted(Exception):
    """The script used up its time."""


class Interpreter:
    """One QuickJS context, which allows each call `seconds` of this process's CPU time."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._context = _quickjs.Context()
        self._context.set_memory_limit(_MEMORY_BYTES)
        source = "\n".join(path.read_text("utf-8") for path in _SOURCES)
        pick = self._context.eval(f"((module) => {{{source}\nreturn {_PICK};}})({{}})")
        self._run, self._matches = pick("run"), pick("matches")
        if seconds:
            self._context.set_time_limit(seconds)

    def run(self, script: str, args: str | None) -> str:
        """A worker's answer to a script and its arguments, all as JSON.

        It may also hold `printed`, or `needsNode`. Without `args` the script is only compiled.
        """
        try:
            answer: str | None = self._run(script, args)
            return answer or self._settle()
        except _quickjs.JSException:
            raise Interrupted from None

    def matches(self, pattern: str, flags: str, text: str) -> bool:
        """Interrupted also if the pattern is invalid. No text may hold a NUL or half an emoji."""
        try:
            return bool(self._matches(pattern, flags, text))
        except _quickjs.JSException:
            raise Interrupted from None

    def _settle(self) -> str:
        started = process_time()
        while self._context.execute_pending_job():
            if self._seconds and process_time() - started > self._seconds:
                raise Interrupted
        answer: str = self._run()
        return answer


def evaluate(script: str, args: str) -> Any:
    """Run with no limit but the worker's own timeout."""
    try:
        return json.loads(Interpreter(None).run(script, args))
    except Interrupted:
        return {"error": "ran out of memory", "fault": "unavailable"}
