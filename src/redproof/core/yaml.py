"""YAML 1.2 with merge keys, as js-yaml reads it, and the line of any value in a file.

yaml12 gives the values. It reports no positions, accepts duplicate keys and expands aliases
without limit, so `yaml_audit` reads the text a second time for those three things. That takes
longer than the first reading, and is left out wherever it could find nothing.
"""

from __future__ import annotations

import json
import re
from typing import Any

import yaml12

from redproof.core.errors import ConfigError, Location
from redproof.core.values import as_list, as_text, encode_json

MAX_ALIASED_NODES = 5_000_000
MAX_DEPTH = 200

_INTEGER_TAG = "!integer"
_POSITION = re.compile(r"(?:YAML parse error: )?(.*?)(?: at byte \d+ line (\d+) column \d+)?", re.S)
_SURROGATE_PAIR = re.compile(r"(?<!\\)(?:\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)+")
_ANCHOR = re.compile(r"&(?<!\w&)\S")
_ESCAPED_COLON = re.compile(r"\\[xuU]0*3[aA]")
_OPENING_COMMENTS = re.compile(r"(?:\s*#[^\r\n]*)*")
# Makes every digit a 0, and a space of everything that can open a block's line.
_OUTLINE = bytes.maketrans(b"123456789\t-?:", b"000000000    ")
_LONG_INTEGER = b"0" * 19
# A column holds at most two levels: a mapping, and a list under one of its keys.
_DEEP_INDENT = b" " * (MAX_DEPTH // 2 - 1)


def parse_yaml(text: str) -> Any:
    """Parse one document. Errors carry a line, and are relative: the caller names the file."""
    if _needs_audit_first(text):
        return _load(_with_tagged_integers(text, _audit(text)))
    try:
        value = _load(text)
    except ConfigError:
        _audit(text)  # It may have a better account of the fault.
        raise
    if _may_have_lost_a_value(text, value):
        _audit(text)
    return value


def format_yaml(value: Any) -> str:
    """YAML that means the same to a reader of version 1.1, such as PyYAML, as to ours."""
    # Imported here and below: PyYAML takes 8 ms to load, and most runs can do without.
    from redproof.core.yaml_writing import emit

    return emit(value)


def line_of(text: str, keys: tuple[str | int, ...]) -> int:
    """The line of the value that `keys` lead to in YAML or JSON, or of its nearest parent."""
    from redproof.core.yaml_audit import find_line

    return find_line(text, keys)


def _audit(text: str) -> list[Any]:
    from redproof.core.yaml_audit import audit

    return audit(text, MAX_DEPTH, MAX_ALIASED_NODES)


def _needs_audit_first(text: str) -> bool:
    """Whether yaml12 might meet an alias, an integer that it rounds, or nesting that crashes it."""
    if "*" in text and _ANCHOR.search(text):
        return True
    outline = text.encode(errors="replace").translate(_OUTLINE)
    return _LONG_INTEGER in outline or _DEEP_INDENT in outline


def _may_have_lost_a_value(text: str, value: Any) -> bool:
    """A value that a duplicate key replaces takes its colon with it, so JSON then has fewer.

    JSON gains a colon only from an escape, or from a key that was written with no value.
    """
    encoded = encode_json(value)
    if b":null" in encoded or _ESCAPED_COLON.search(text):
        return True
    comments = _OPENING_COMMENTS.match(text)
    return encoded.count(b":") != text.count(":", comments.end() if comments else 0)


def _with_tagged_integers(text: str, events: list[Any]) -> str:
    if not events:
        return text
    lines = text.split("\n")
    for event in reversed(events):
        row, column = event.start_mark.line, event.start_mark.column
        lines[row] = f"{lines[row][:column]}{_INTEGER_TAG} {lines[row][column:]}"
    return "\n".join(lines)


def _load(text: str) -> Any:
    documents = [each for each in _documents(text) if each is not None]
    if len(documents) > 1:
        raise ConfigError("the YAML holds several documents", hint="remove the '---' between them")
    return _plain(documents[0], ()) if documents else None


def _documents(text: str) -> list[Any]:
    try:
        documents: list[Any] = yaml12.parse_yaml(text, multi=True, handlers={_INTEGER_TAG: int})
    except ValueError as error:
        # JSON writers escape an emoji as two halves, which js-yaml accepts and yaml12 does not.
        if "Unicode character escape" in str(error) and _SURROGATE_PAIR.search(text):
            return _documents(_SURROGATE_PAIR.sub(lambda m: json.loads(f'"{m[0]}"'), text))
        what, line = _POSITION.fullmatch(str(error)).groups()  # type: ignore[union-attr]
        raise ConfigError(
            f"invalid YAML: {what}",
            hint="check the indentation and brackets here, and quote text that holds ': ' or '{{'",
            at=Location(line=int(line or 1)),
        ) from None
    return documents


def _plain(node: Any, keys: tuple[str | int, ...]) -> Any:
    """Apply merge keys and make every key a string."""
    if len(keys) > MAX_DEPTH:
        raise ConfigError(f"the YAML is nested over {MAX_DEPTH} deep", hint="flatten it")
    if type(node) is list:
        return [
            item if type(item) is str else _plain(item, (*keys, index))
            for index, item in enumerate(node)
        ]
    if isinstance(node, yaml12.Yaml):
        if node.tag and node.tag.endswith(("timestamp", "binary")):
            return node.value
        raise ConfigError(f"unknown YAML tag {node.tag}", hint="quote it", at=Location(keys=keys))
    if type(node) is not dict:
        return node
    mapping: dict[str, Any] = {}
    for key, value in node.items():
        if type(key) is str and type(value) is str:
            mapping[key] = value
            continue
        if isinstance(key, yaml12.Yaml):
            raise ConfigError(
                "YAML reads an unquoted {{ ... }} as a mapping",
                hint="put quotes round the value",
                at=Location(keys=keys),
            )
        name = key if type(key) is str else as_text(key)
        mapping[name] = _plain(value, (*keys, name))
    if "<<" not in mapping:
        return mapping
    for parent in as_list(mapping.pop("<<")):
        if not isinstance(parent, dict):
            raise ConfigError("'<<' needs a mapping", hint="<<: *anchor", at=Location(keys=keys))
        mapping = parent | mapping
    return mapping
