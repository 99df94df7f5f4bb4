"""An assertion's value: where it comes from, and the shapes in which checks read it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec import Struct

from redproof.checks.base import CheckServices
from redproof.core.errors import HERE, CheckError, ConfigError, located, suggest
from redproof.core.files import is_ref, is_script, read_data
from redproof.core.patterns import lazy_pattern
from redproof.core.specs import Assertion
from redproof.core.validation import convert
from redproof.core.values import Json, as_list, as_text, parse_container, shorten
from redproof.templates import Template, has_marks

T = TypeVar("T")
Subject = TypeVar("Subject")
Result = TypeVar("Result")

VALUE = HERE / "value"
_ITEM = lazy_pattern(r'\s*"((?:[^"\\]|\\.|"")*)"\s*(?:,|$)|([^,]+)', re.DOTALL)
_OTHER_LIST = lazy_pattern(
    r"""\[[^\],]*,[^\]]*\]"""  # [a, b]
    r"""|[\[({]\s*["'“‘].*["'”’],?\s*[\])}]"""  # ['a'] or ("a", "b")
    r"""|['“‘][^,]*['”’]\s*,.*['”’]""",  # 'a', 'b'
    re.DOTALL,
)
_QUOTED_ESCAPE = lazy_pattern(r'\\(["\\])|"(")')


class Source(Struct, frozen=True):
    loaded: Any
    """The value with its data files read."""
    fill: Callable[[Json], Any] | None = None
    """Gives the value for a row's vars; None when it is `loaded` for every row."""


def source_of(value: Any, services: CheckServices) -> Source:
    """Read data files and compile templates, in the value or the items of its list."""
    if not isinstance(value, list):
        return _source(value, services)
    if any(map(is_script, value)):
        raise ConfigError("a script cannot be a list item", hint="one script that returns the list")
    items = [_source(item, services) for item in value]
    loaded = [item.loaded for item in items]
    if not any(item.fill for item in items):
        return Source(loaded)
    return Source(loaded, lambda vars: [i.fill(vars) if i.fill else i.loaded for i in items])


def _source(value: Any, services: CheckServices) -> Source:
    if is_ref(value):
        return Source(value) if is_script(value) else _file_source(value, services)
    if not _is_template(value):
        return Source(value)
    template = services.templates.compile(value)
    return Source(value, lambda vars: _render(template, vars))


def _file_source(ref: str, services: CheckServices) -> Source:
    """A file is data: it may refer to vars, but other template syntax in it stays as typed."""
    data = read_data(services.workspace.resolve(ref))
    data = data.strip() if isinstance(data, str) else data

    def fill(value: Any, vars: Json) -> Any:
        if isinstance(value, list):
            return [fill(item, vars) for item in value]
        return services.templates.fill_refs(value, vars) if isinstance(value, str) else value

    has_refs = any(map(_is_template, as_list(data)))
    return Source(data, (lambda vars: fill(data, vars)) if has_refs else None)


def _render(template: Template, vars: Json) -> str:
    for name in template.bare:
        if name not in vars:
            hint = suggest(name, vars, "setting it in the test's vars")
            raise CheckError(f"the value uses the undefined var {name!r}. Try: {hint}")
    return template.render(vars)


def templates_in(value: Any) -> Iterable[str]:
    return (item for item in as_list(value) if _is_template(item) and not is_ref(item))


def _is_template(value: Any) -> bool:
    return isinstance(value, str) and has_marks(value)


def is_computed(value: Any) -> bool:
    return callable(value) or is_script(value)


def _varies(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_varies, value))
    return _is_template(value) or is_computed(value)


def reading(
    assertion: Assertion, read: Callable[[Any], T], check: Callable[[Subject, T], Result]
) -> Callable[[Subject, Any], Result]:
    """Hand `check` what `read` makes of the value: at preflight, unless it varies by row."""
    if _varies(assertion.value):
        return lambda subject, value: check(subject, read(value))
    try:
        with located(VALUE):
            fixed = read(assertion.value)
    except ConfigError as error:
        error.message = f"{assertion.type}: {error.message}"
        raise
    return lambda subject, _: check(subject, fixed)


def text_of(value: Any) -> str:
    """One piece of text. An empty one would be found in every output."""
    if isinstance(value, list | dict):
        shape = "a list" if isinstance(value, list) else "a mapping"
        raise ConfigError(f"the value is {shape}", hint="one piece of text, in quotes")
    return content_of(value)


def content_of(value: Any) -> str:
    """Text, or any other value as JSON."""
    if value is None or value == "":
        raise ConfigError("the value is missing or empty", hint="add `value:`, or fill its var")
    return as_text(value)


def texts_of(value: Any) -> list[str]:
    """One text or a list of them, without the blank ones."""
    texts = [text_of(item) for item in as_list(value) if item is not None and item != ""]
    return texts or [content_of(None)]


def items_of(value: Any) -> list[str]:
    """A list; or text, as a JSON list or split at commas, with double quotes to protect one."""
    if not isinstance(value, str):
        return texts_of(value)
    listed = parse_container(value)
    # "[1]" is more likely the mark of a citation than a list.
    if isinstance(listed, list) and (len(listed) != 1 or isinstance(listed[0], str)):
        return texts_of(listed)
    items = _ITEM.findall(value)
    if _OTHER_LIST.fullmatch(value.strip()) or any("\n" in bare.strip() for _, bare in items):
        # Its brackets, quotes or line breaks would stay in the items, so that none could match.
        raise ConfigError(
            f"the value {quoted(value)} is a list written as text",
            hint='items between commas, as in a,b; or a JSON list, as in ["a", "b"]',
        )
    return texts_of([bare.strip() or _QUOTED_ESCAPE.sub(r"\1\2", text) for text, bare in items])


def settings_of(value: Any, kind: type[T]) -> T:
    """A mapping of options, all of which have defaults."""
    return convert({} if value is None else value, kind)


def threshold_of(assertion: Assertion, default: float) -> float:
    return default if assertion.threshold is None else assertion.threshold


def quoted(*texts: str) -> str:
    """Texts as a reason shows them."""
    if len(texts) == 1:
        return f'"{shorten(texts[0], 200)}"'
    return ", ".join(map(quoted, texts))
