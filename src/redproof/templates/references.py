"""Fill chosen `{{ }}` tags in text that is not a template, and leave the rest as it was typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from redproof.core.patterns import lazy_pattern
from redproof.core.values import Json
from redproof.templates.limits import (
    check_length,
)
from redproof.templates.plain import has_marks
from redproof.templates.values import SPACES, Vars

# The bounds keep the search linear in text that is full of unclosed braces and quotes.
_TAG_OR_RAW = lazy_pattern(
    r"""\{%\s*(?P<word>raw|verbatim)\s*%\}(?P<raw>.*?)(?:(?P<end>\{%\s*end(?P=word)\s*%\})|\Z)
      | \{\{ (?: [^{}"']{1,1000}+
               | "(?:\\.|[^"]){0,1000}+"
               | '(?:\\.|[^']){0,1000}+'
             ){1,40}+ \}\}
    """,
    re.VERBOSE | re.DOTALL,
)


def fill(text: str, value_of: Callable[[str], str | None], *, unwrap_raw: bool) -> str:
    """Replace each tag for which `value_of` has text. Tags in a raw block are never filled."""
    pieces: list[str] = []
    position, length, trim_next = 0, len(text), False
    for found in _TAG_OR_RAW.finditer(text):
        tag = found[0]
        if found["word"]:
            value = found["raw"] if unwrap_raw and found["end"] else None
        else:
            value = value_of(tag)
        if value is not None:
            before = text[position : found.start()].lstrip(SPACES if trim_next else "")
            pieces += (before.rstrip(SPACES) if tag[2] == "-" else before, value)
            position, trim_next = found.end(), tag[-3] == "-"
            length += len(value)
            check_length(length)
    return "".join(pieces) + text[position:].lstrip(SPACES if trim_next else "")


def resolve(vars: Vars, verbatim: Collection[str], fill_refs: Callable[[str, Vars], str]) -> Json:
    values, waiting = dict(vars), set()
    for name, value in vars.items():
        if isinstance(value, str) and name not in verbatim:
            values[name] = value.removesuffix("\n")
            if "{" in value and has_marks(value):
                waiting.add(name)
    return dict(_Resolving(values, waiting, fill_refs)) if waiting else values


class _Resolving(Mapping[str, Any]):
    """Vars that are filled on first use, so each is filled once and its result never again."""

    def __init__(self, values: Json, waiting: set[str], fill_refs: Callable[[str, Vars], str]):
        self._values, self._waiting, self._fill_refs = values, waiting, fill_refs
        self._in_progress: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        if name in self._in_progress:
            # Undefined for now, which leaves a circular reference as it was typed.
            raise KeyError(name)
        if name in self._waiting:
            self._waiting.remove(name)
            self._in_progress.add(name)
            try:
                self._values[name] = self._fill_refs(self._values[name], self)
            finally:
                self._in_progress.remove(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
