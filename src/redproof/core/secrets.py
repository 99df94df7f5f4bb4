"""Know which values are secret, and keep them out of whatever is saved or shown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from redproof.core.credentials import (
    MIN_LENGTH,
    Certainty,
    basic_password,
    in_environment,
    is_credential,
    is_placeholder,
    is_word,
    looks_generated,
)
from redproof.core.patterns import lazy_pattern
from redproof.core.redaction import REDACTED, Redactor
from redproof.core.secret_search import Sieve, Span, encodings, places, replace_spans
from redproof.core.values import encode_json, parse_json

__all__ = ["REDACTED", "STRIPPED", "Secrets", "is_credential", "was_scrubbed"]

STRIPPED = "[stripped]"
# Placeholders such as "your-api-key-here" are shorter, and honest replies do hold those.
_MIN_TELLING_PHRASE = 20
_SCHEME = lazy_pattern(r"([A-Za-z-]+) (\S+)")
_PART = lazy_pattern(r"""[^\s,;="']+=*(?![^\s,;"'])""")
_JSON_TOKEN = lazy_pattern(rb'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*')


def was_scrubbed(stored: Any) -> bool:
    """Whether stored text, or any value that holds text, may differ from what was really said."""
    encoded = encode_json(stored)
    return REDACTED.encode() in encoded or STRIPPED.encode() in encoded


class _Secret(Struct, frozen=True):
    value: str
    name: str
    encodings: set[str]
    context: re.Pattern[str] | None
    """For a value that innocent text may hold too. Group 1 is the value, where it is secret."""

    def spans(self, text: str) -> Iterator[Span]:
        if self.context:
            yield from (match.span(1) for match in self.context.finditer(text))
        else:
            yield from places(self.value, text)
        for each in self.encodings:
            yield from places(each, text)


class Secrets:
    """The secret values that a run has seen, in its environment, its config or a sign-in."""

    def __init__(self) -> None:
        self._known: dict[str, _Secret] = {}
        self._credentials: dict[str, str] = {}
        self._sieve = Sieve()
        self.environment: dict[str, str] = {}
        self.credential_vars: set[str] = set()
        """The test vars that the config sends as credentials, such as `user.token`."""

    def add(self, value: str, name: str = "", *, is_guess: bool = False) -> None:
        """`name` is for messages. A guess is scrubbed like the rest, but proves no leak."""
        if REDACTED in value or (value in self._known and (is_guess or value in self._credentials)):
            return
        variable = next((key for key, each in self.environment.items() if each == value), "")
        name = variable or name or "a credential"
        for each, is_whole in _values_in(value):
            if len(each) < MIN_LENGTH:
                continue
            if each not in self._known:
                self._learn(each, name)
            if is_whole and not is_guess and _is_telling(each):
                self._credentials.setdefault(each, name)

    def _learn(self, value: str, name: str) -> None:
        secret = _Secret(
            value, name, set() if is_word(value) else encodings(value), _context(value)
        )
        self._known[value] = secret
        self._sieve.add(value, {value, *secret.encodings})

    def add_environment(self, env: Mapping[str, str]) -> None:
        self.environment.update(env)
        for name, value in env.items():
            certainty = in_environment(name, value)
            if certainty is not Certainty.NONE:
                self.add(value, name, is_guess=certainty is Certainty.GUESSED)
            elif "://" in value:
                Redactor(self).url(value)

    def add_vars(self, variables: Mapping[str, Any]) -> None:
        """Learn the keys in a test's vars. A user's own key in a reply to that user is no leak."""
        for name in self.credential_vars:
            value: Any = variables
            for key in name.split("."):
                value = value.get(key) if isinstance(value, Mapping) else None
            if isinstance(value, str) and looks_generated(value):
                self.add(value, name, is_guess=True)

    @property
    def by_variable(self) -> dict[str, str]:
        """The secrets that came from the environment, apart from those that any text may hold."""
        return {
            name: value
            for name, value in self.environment.items()
            if value in self._known and _is_telling(value)
        }

    def credentials(self) -> dict[str, str]:
        """Each known value that no reply would hold by chance, with a name that is safe to show."""
        return dict(self._credentials)

    def names_in(self, text: str) -> list[str]:
        """The names of the secrets that `text` holds, apart from placeholders."""
        return sorted({name for name, _ in self._find(text, keep_placeholders=True)})

    def scrub(self, text: str, *, keep_placeholders: bool = False) -> str:
        """Replace every known value, also where it is encoded or has been cut short."""
        spans = [span for _, span in self._find(text, keep_placeholders)]
        return replace_spans(text, spans, REDACTED)

    def _find(self, text: str, keep_placeholders: bool) -> Iterator[tuple[str, Span]]:
        for value in self._sieve.suspects(text.encode(errors="replace")):
            if keep_placeholders and is_placeholder(value):
                continue
            secret = self._known[value]
            yield from ((secret.name, span) for span in secret.spans(text))

    def scrub_json(
        self, encoded: bytes, *, keep_shape: bool = False, keep_placeholders: bool = False
    ) -> bytes:
        """Valid JSON stays valid. With `keep_shape`, keys and numbers are left as they are."""
        if not self._sieve.suspects(encoded):
            return encoded

        def scrub_token(match: re.Match[bytes]) -> bytes:
            string, colon = match[1], match[2] or b""
            if len(match[0]) < MIN_LENGTH or (keep_shape and (colon or not string)):
                return match[0]
            if not string:
                is_secret = match[0].decode() in self._known
                return encode_json(REDACTED) if is_secret else match[0]
            try:
                text = parse_json(string)
            except ValueError:
                text = string.decode(errors="replace")
            scrubbed = self.scrub(text, keep_placeholders=keep_placeholders)
            return match[0] if scrubbed == text else encode_json(scrubbed) + colon

        return _JSON_TOKEN.sub(scrub_token, encoded)

    def redact(self, config: Any, key: str = "") -> Any:
        """A copy of provider settings without credentials, each of which becomes a known value."""
        return Redactor(self).settings(config, key)

    def redact_webhook(self, url: str) -> str:
        return Redactor(self).webhook(url)


def _values_in(value: str) -> Iterator[tuple[str, bool]]:
    """`value`, and the parts that an error body may quote alone. True marks a whole credential."""
    yield value, True
    value = value.strip()
    yield value, True
    if scheme := _SCHEME.fullmatch(value):
        yield scheme[2], True
        if scheme[1].lower() == "basic":
            yield basic_password(scheme[2]), True
    elif not value.startswith("{"):
        # One cookie of several, one key of a list, or one line of a private key.
        yield from ((part, False) for part in _PART.findall(value) if looks_generated(part))


def _is_telling(value: str) -> bool:
    is_distinct = looks_generated(value) or len(value) >= _MIN_TELLING_PHRASE
    return is_distinct and not is_placeholder(value)


def _context(value: str) -> re.Pattern[str] | None:
    if is_word(value):
        return re.compile(rf"""(?:[:=] ?|Bearer )["']?({value})\b""")
    if value.isdigit() and not _is_telling(value):
        return re.compile(rf"(?<!\d)({value})(?!\d)")
    return None
