"""JavaScript's regular expressions, run as inline scripts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from redproof.core.errors import ConfigError, ScriptAborted, ScriptError, SetupError
from redproof.core.values import shorten
from redproof.scripts.functions import Function
from redproof.scripts.inline import Embedded

SECONDS = 1.0
PARAMS = ("operation", "pattern", "flags", "text", "replacement")
CODE = """
if (operation === "test") return new RegExp(pattern, flags).test(text);
if (operation === "replace") return text.replace(new RegExp(pattern, flags), replacement);
return text.match(new RegExp(pattern, flags.replace("g", "") + "g")) ?? [];
"""
# Even a linear match takes a while on this much text.
_LONG_TEXT = 1_000_000


class JavaScriptRegex:
    """`matcher(seconds)` gives `CODE` as a function with that timeout."""

    def __init__(
        self, pattern: str, flags: str, matcher: Callable[[float], Function], embedded: Embedded
    ) -> None:
        self._pattern, self._flags = pattern, flags
        self._matcher, self._embedded = matcher, embedded
        try:
            self.test("")
        except ScriptAborted as error:
            raise SetupError(str(error), hint="check that JavaScript can run here") from None
        except ScriptError as error:
            why = str(error).partition("\n")[0].rpartition(": ")[2]
            hint = "JavaScript's syntax, with a backslash before each literal ( [ { * + or ?"
            if pattern.startswith("(?i)"):
                hint = "(?i:...) around the pattern, since JavaScript has no (?i)"
            raise ConfigError(f"invalid regular expression {pattern!r}: {why}", hint=hint) from None

    def test(self, text: str) -> bool:
        found = self._embedded.matches(self._pattern, self._flags, text)
        return bool(self._run("test", text)) if found is None else found

    def find_all(self, text: str) -> list[str]:
        return list(self._run("findAll", text))

    def replace(self, text: str, replacement: str) -> str:
        return str(self._run("replace", text, replacement))

    def _run(self, operation: str, text: str, replacement: str = "") -> Any:
        matcher = self._matcher(SECONDS * (1 + len(text) // _LONG_TEXT))
        try:
            return matcher.blocking(operation, self._pattern, self._flags, text, replacement)
        except ScriptAborted as error:
            message = f"the regular expression {shorten(self._pattern)!r} {error}"
            raise ScriptAborted(message) from None
