"""Tell a credential from other settings, by its name, its value and where the config puts it."""

from __future__ import annotations

import re
from base64 import b64decode
from enum import Enum
from pathlib import Path

from redproof.core.patterns import lazy_pattern

# Shorter values, such as "test" or "ollama", would match ordinary words in replies.
MIN_LENGTH = 8
# With letters and digits mixed, this many are not an ordinary word or a small number.
_MIN_GENERATED = 12
# Only a value this long is taken for a key when its name gives no hint.
_MIN_UNNAMED = 20

UUID = lazy_pattern(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)

_CREDENTIAL = lazy_pattern(
    r"(api_?key|access_?key(_?id)?|secret(_?key)?|private_?key|subscription_?key"
    r"|pass(word|wd|phrase)|(?<!pad)(?<!eos)(?<!bos)_?token|authorization|cookies?|credentials?"
    r"|pfx(_?content)?|signature|jwt)$"
)
_WORD_IN_NAME = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HINT = lazy_pattern(
    r"\w*(key|token|secret|password|credential)s?|auth(entication|orization)?|bearer|pass|pat|pwd?|sig"
)
# The last word of a name that describes a request or a credential, and does not hold one.
_DESCRIPTION = lazy_pattern(
    r"id|name|type|version|beta|model|deployment|region|agent|user|tenant|org(anization)?|project"
    r"|host|origin|refere?r|ur[il]|endpoint|path|file|dir|header|envar|traceparent"
)
_PUBLIC = lazy_pattern(r"(?i)(public|publishable)_key$")
_ADDRESS = lazy_pattern(r"[a-z][\w+.-]*://")
_PATH = lazy_pattern(r"(~|\.{0,2})/|[A-Za-z]:\\")
_RANDOM = lazy_pattern(r"(?=.*[a-z])(?=.*[A-Z].*[A-Z])(?=.*\d)[A-Za-z\d+/=]+")
_DATE = lazy_pattern(r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d(?![\da-f])")
_IDENTIFIER = lazy_pattern(r"[A-Za-z]+([_.][A-Za-z]+)+")
_PHRASE = lazy_pattern(r"[a-z]+([-_][a-z]+)+")
_WORD = lazy_pattern(r"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[a-z]{3,9}[A-Z][a-z]{1,7}")


class Certainty(Enum):
    NONE = 0
    GUESSED = 1
    """It looks like a key, and nothing says that it is one. It is hidden, but proves no leak."""
    NAMED = 2


def is_credential(key: str) -> bool:
    """Whether a config key or header name holds a credential, whatever its value."""
    return bool(_CREDENTIAL.search(key.lower().replace("-", "_")))


def is_word(value: str) -> bool:
    """Whether ordinary text could well hold `value`, as it could "password" or "postgres"."""
    return bool(_WORD.fullmatch(value))


def is_placeholder(value: str) -> bool:
    """Whether `value` is one such as "not-needed" or "test-key", for a server that takes any."""
    key = re.sub(r"(?i)^(bearer|basic) ", "", value)
    if len(key) >= _MIN_UNNAMED:
        return False
    key = basic_password(key) or key
    return len(key) < MIN_LENGTH or (len(key) < _MIN_GENERATED and bool(_PHRASE.fullmatch(key)))


def basic_password(encoded: str) -> str:
    """The password in the base64 of HTTP's Basic scheme. Empty if `encoded` is anything else."""
    try:
        return b64decode(encoded, validate=True).decode().partition(":")[2]
    except ValueError:
        return ""


def is_location(value: str) -> bool:
    if _ADDRESS.match(value):
        return True
    # One base64 key in 64 starts with a slash.
    return bool(_PATH.match(value)) and (not _RANDOM.fullmatch(value) or _exists(value))


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:
        return False


def is_random(value: str) -> bool:
    return len(value) >= _MIN_UNNAMED and bool(_RANDOM.fullmatch(value))


def looks_generated(value: str) -> bool:
    """Whether `value` looks like a key, and not like a phrase, a place or a dated version."""
    if len(value) < _MIN_GENERATED or len(value.split()) > 1 or is_location(value):
        return False
    if _DATE.search(value):
        return False
    if value.isdigit():
        return len(value) >= _MIN_UNNAMED
    capitals = sum(map(str.isupper, value))
    return any(map(str.isdigit, value)) or len(value) / 3 < capitals < len(value) * 2 / 3


def _can_only_be_generated(value: str) -> bool:
    """Stricter than `looks_generated`, which a model's or a script's name may pass."""
    if len(value) < _MIN_UNNAMED or not looks_generated(value):
        return False
    runs = re.findall(r"[A-Za-z\d]+", value)
    is_dense = any(looks_generated(run) and sum(map(str.isdigit, run)) > 1 for run in runs)
    return is_dense or is_random(value) or sum(map(str.isdigit, value)) >= _MIN_GENERATED


def in_option(name: str, value: str) -> Certainty:
    """For a provider's option or a field of a body, most of which are not credentials."""
    if is_credential(name):
        return Certainty.NAMED
    if _hints_at_credential(name) and looks_generated(value):
        return Certainty.GUESSED
    return Certainty.NONE


def in_request(name: str, value: str) -> Certainty:
    """For a header, a query parameter, a command's flag or a provider's own variable."""
    if is_credential(name):
        return Certainty.NAMED
    if _describes(name) or is_location(value) or len(value) < MIN_LENGTH:
        return Certainty.NONE
    if _hints_at_credential(name) and not is_word(value) and not _IDENTIFIER.fullmatch(value):
        return Certainty.NAMED
    if value.rpartition(" ")[0].lower() in ("bearer", "basic", "token"):
        return Certainty.NAMED
    return Certainty.GUESSED if _can_only_be_generated(value) else Certainty.NONE


def in_environment(name: str, value: str) -> Certainty:
    """For a variable that the config may never use, and that so needs a telling name."""
    if len(value) < MIN_LENGTH or is_word(value) or is_location(value):
        return Certainty.NONE
    if _PUBLIC.search(name) or (value.isdigit() and len(value) < _MIN_GENERATED):
        return Certainty.NONE
    if is_credential(name):
        return Certainty.NAMED
    if not _hints_at_credential(name):
        return Certainty.NONE
    if _can_only_be_generated(value):
        return Certainty.NAMED
    is_long_phrase = len(value) >= _MIN_UNNAMED and not _IDENTIFIER.fullmatch(value)
    return Certainty.GUESSED if looks_generated(value) or is_long_phrase else Certainty.NONE


def _hints_at_credential(name: str) -> bool:
    words = _WORD_IN_NAME.findall(name)
    return any(_HINT.fullmatch(word.lower()) for word in words) and not _describes(name)


def _describes(name: str) -> bool:
    words = _WORD_IN_NAME.findall(name)
    return bool(words and _DESCRIPTION.fullmatch(words[-1].lower()))
