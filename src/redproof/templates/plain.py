"""Templates that only print `{{ a.b }}`, as most do, and so need no parser."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from operator import xor
from typing import Any

from msgspec import Struct

from redproof.core.values import encode_json
from redproof.templates.values import UNDEFINED, Vars, show

_KEY = r"(?!(?:true|false|none|null|not|constructor|__proto__)\b)[A-Za-z_]\w*"
PATH = re.compile(rf"\{{\{{[ \t\r\n]*({_KEY}(?:\.{_KEY})*)[ \t\r\n]*\}}\}}")
_ESCAPE_OR_QUOTE = re.compile(r'\\.|"')


class Template(Struct, frozen=True):
    render: Callable[[Vars], str]
    names: frozenset[str] = frozenset()
    """The free names that it may read, `env` included."""
    bare: frozenset[str] = frozenset()
    """The names that it always prints with no default or guard; `env.X` if that is unset."""


class NotPlain(Exception):
    """A path leads into text, a number or a list, whose members only the full language knows."""


def has_marks(text: str) -> bool:
    return "{" in text and ("{{" in text or "{%" in text or "{#" in text)


def constant(text: str) -> Template:
    return Template(lambda _: text)


def composed(render: Callable[[Vars], str], parts: Sequence[Template]) -> Template:
    names = frozenset(name for part in parts for name in part.names)
    return Template(render, names, frozenset(name for part in parts for name in part.bare))


def bare_names(paths: Iterable[Sequence[str]], env: Vars) -> frozenset[str]:
    """`Template.bare`, for a template that prints these paths."""
    return frozenset(
        f"env.{keys[0]}" if name == "env" else name
        for name, *keys in paths
        if name != "env" or (keys and keys[0] not in env)
    )


def follow(value: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key, UNDEFINED)
        elif value is None or value is UNDEFINED:
            return UNDEFINED
        else:
            raise NotPlain
    return value


def escape(value: Any) -> str:
    """A value as it must stand between the double quotes of JSON."""
    text = show(value)
    if '"' not in text and "\\" not in text and text.isprintable():
        return text
    return encode_json(text)[1:-1].decode()


def flips_quoting(text: str) -> bool:
    """Whether this much JSON opens or closes a string."""
    return _ESCAPE_OR_QUOTE.findall(text).count('"') % 2 == 1


def compile_plain(
    text: str, env: Vars, full: Callable[[str], Template], *, as_json: bool = False
) -> Template | None:
    first, *rest = pieces = PATH.split(text)
    # In `{{{a}}}` the tag starts at the first brace, not at the second.
    if any(map(has_marks, pieces[::2])) or "{{{" in text:
        return None
    paths = [path.split(".") for path in rest[::2]]
    quoted = accumulate((as_json and flips_quoting(piece) for piece in pieces[::2]), xor)
    steps = [
        (name, keys, env if name == "env" else None, escape if is_quoted else show, after)
        for (name, *keys), is_quoted, after in zip(paths, quoted, rest[1::2], strict=False)
    ]

    def render(vars: Vars) -> str:
        out = [first]
        try:
            for name, keys, otherwise, write, after in steps:
                value = vars.get(name, otherwise)
                out += (write(follow(value, keys) if keys else value), after)
        except (NotPlain, RecursionError, ValueError):
            return full(text).render(vars)
        return "".join(out)

    return Template(render, frozenset(path[0] for path in paths), bare_names(paths, env))
