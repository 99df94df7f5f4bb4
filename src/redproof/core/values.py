"""JSON values, read and written as JavaScript does, since configs and scripts expect that."""

from __future__ import annotations

import json
import math
from decimal import Decimal
from typing import Any

import msgspec

from redproof.core.patterns import lazy_pattern

Json = dict[str, Any]

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder(enc_hook=repr).encode
_STRING_OR_FLOAT = lazy_pattern(
    r'"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+))'
)
# Makes "0." of a digit before a point or an exponent, which is quicker than a regular expression.
_FLOAT_OUTLINE = bytes.maketrans(b"123456789e", b"000000000.")
LONE_SURROGATE = lazy_pattern("[\ud800-\udfff]")
_SURROGATE_ESCAPE = lazy_pattern(r"\\u[dD][89a-fA-F]")


def parse_json(text: str | bytes) -> Any:
    """Parse strict JSON, or raise ValueError. Half an emoji, as a cut reply has, becomes U+FFFD."""
    try:
        return _decode(text)
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        source = text if isinstance(text, str) else text.decode(errors="replace")
        if not _SURROGATE_ESCAPE.search(source):
            raise ValueError(str(error)) from None
        mended = LONE_SURROGATE.sub("\ufffd", json.dumps(json.loads(source), ensure_ascii=False))
        return parse_json(mended) if mended != source else json.loads(source)


def parse_container(text: str) -> Json | list[Any] | None:
    """The object or array that `text` spells, or None when it is anything else."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        parsed: Json | list[Any] = parse_json(text)
    except ValueError:
        return None
    return parsed


def parse_if_container(value: Any) -> Any:
    """The object or array that a text spells. Any other value is given back as it is."""
    parsed = parse_container(value) if isinstance(value, str) else None
    return value if parsed is None else parsed


def is_json(text: str) -> bool:
    try:
        parse_json(text)
    except ValueError:
        return False
    return True


def encode_json(value: Any) -> bytes:
    """Compact JSON for machines. Functions, which Python configs may hold, become their repr."""
    return _encode(value)


def to_json(value: Any, indent: int = 0) -> str:
    """What `JSON.stringify` gives: `1` for 1.0, key order and non-ASCII text kept."""
    encoded = _encode(value)
    if indent:
        encoded = msgspec.json.format(encoded, indent=indent)
    text = encoded.decode()
    if type(value) is str or b"0." not in encoded.translate(_FLOAT_OUTLINE):
        return text
    return _STRING_OR_FLOAT.sub(lambda m: number_text(float(m[1])) if m[1] else m[0], text)


def to_plain(value: Any) -> Any:
    """Structs as dicts and lists, with the keys that results files and scripts see."""
    return msgspec.to_builtins(value, enc_hook=repr)


def as_text(value: Any) -> str:
    """A string as it is, and anything else as compact JSON."""
    return value if isinstance(value, str) else to_json(value)


def number_text(number: float) -> str:
    """A number as JavaScript prints it. Integers keep all their digits."""
    if isinstance(number, int):
        return str(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number == 0:
        return "0"
    if 1e-6 <= abs(number) < 1e21:
        return format(Decimal(repr(number)), "f").removesuffix(".0")
    mantissa, _, exponent = repr(number).partition("e")
    return f"{mantissa}e{int(exponent):+}"


def count(number: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """A rate as every report shows it. One failure in thousands is never rounded away."""
    if 0 < share < 1:
        share = min(max(share, 0.001), 0.999)
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def as_list(value: Any) -> list[Any]:
    """A list as it is, None as no items, and anything else as one item."""
    return value if isinstance(value, list) else [] if value is None else [value]


def shorten(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
