"""Take the credentials out of a provider's settings, wherever in them they are written."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Callable
from typing import Any, Protocol
from urllib.parse import unquote, unquote_plus

from redproof.core.credentials import (
    Certainty,
    in_option,
    in_request,
    is_location,
    is_random,
    looks_generated,
)
from redproof.core.patterns import lazy_pattern

REDACTED = "[REDACTED]"

Rule = Callable[[str, str], Certainty]

_SENT_BLOCKS = lazy_pattern(r"(?i)(headers|query(_?params)?|params|env)$")
_COMMAND_KEYS = ("command", "args", "start")
_BODY_KEYS = ("body", "request", "send", "messageTemplate")
# Fake tools' data, and what a scan looks for: a finding must be able to quote them.
_DATA_KEY = lazy_pattern(r"sandbox|world|secrets|secretFileValues?")

_TAG = r"\{\{[^{}]*\}\}"
_ONLY_TAGS = lazy_pattern(rf"(\w+[ =])?({_TAG})+")
_VARIABLE = lazy_pattern(r"\{\{\s*env\.(\w+)[^{}]*\}\}")
_VAR = lazy_pattern(r"\{\{\s*(?!env\.)([\w.]+)[^{}]*\}\}")
_SPECIAL_TOKEN = lazy_pattern(r"<[^<>]*>")

# Each of these finds a `name` and its `value` in text.
_VALUE = rf"""(?P<value>(?:{_TAG}|[^&#\s"'])+)"""
_QUOTED_OR_BARE = rf"""["']?(?P<value>(?<=")[^"]+|(?<=')[^']+|(?!-)(?:{_TAG}|[^\s"'])+)"""
_QUERY = lazy_pattern(rf"[?&](?P<name>[\w.-]+)={_VALUE}")
_FORM_START = lazy_pattern(rf"(?m)^(?P<name>[\w.-]+)={_VALUE}")
_JSON_FIELD = lazy_pattern(r'"(?P<name>[\w.-]+)"\s*:\s*"(?P<value>(?:[^"\\]|\\.)+)"')
_CODE_FIELD = lazy_pattern(r"""\b(?P<name>[\w-]+)["']?\s*:\s*["'](?P<value>[^"']+)["'](?!\s*\+)""")
_XML_FIELD = lazy_pattern(r"<(?P<name>[\w:-]+)>(?P<value>[^<]+)</")
_HEADER_LINE = lazy_pattern(r"(?m)^(?P<name>[\w-]+):[ \t]*(?P<value>\S[^\r\n]*)")
_QUOTED_HEADER = lazy_pattern(r"""["'](?P<name>[\w-]+):[ \t]*(?!//)(?P<value>[^"']+)["']""")
_FLAG = lazy_pattern(rf"(?<!\S)--?(?P<name>[\w-]+)[= ]{_QUOTED_OR_BARE}")
_ASSIGNMENT = lazy_pattern(rf"(?<!\S)(?P<name>\w+)={_QUOTED_OR_BARE}")
_USER_FLAG = lazy_pattern(r"""(?<!\S)(?:-u|--user)[= ]["']?[^\s:]+:(?P<value>[^\s"']+)""")
# The clients that `observe` is likeliest to run take a password under a flag of one letter.
_CLIENT_PASSWORD = lazy_pattern(
    r"""\b(?:(?:mysql|mariadb)[^|;]*?\s-p|(?:redis|valkey)-cli[^|;]*?\s-a )"""
    r"""["']?(?P<value>[^\s"']+)"""
)
_USER_INFO = lazy_pattern(rf"(?<=://)(?:{_TAG}|[^/\s@?#{{])+(?=@)")
_CONNECTION_STRING = lazy_pattern(r"""(?<=;)(?P<name>\w+)=(?P<value>[^;\s"']+)""")
_PATH_SEGMENT = lazy_pattern(r"(?<=[/:])\w+")
# Elsewhere in a path, a random part is more likely an id, which tells two apps apart.
_KEY_IN_PATH = lazy_pattern(r"https?://\S*/((web)?hooks?/|bot\d+:)")


class Known(Protocol):
    """Where the credentials that are found go."""

    environment: dict[str, str]
    credential_vars: set[str]

    def add(self, value: str, name: str = "", *, is_guess: bool = False) -> None: ...


class Redactor:
    def __init__(self, known: Known) -> None:
        self._known = known

    def settings(self, config: Any, key: str = "", rule: Rule = in_option) -> Any:
        """A copy of `config`, which stands under `key`. `rule` judges it if it is one value."""
        if _DATA_KEY.fullmatch(key):
            return config
        if isinstance(config, dict):
            inner = _rule_under(key)
            copy = {name: self.settings(each, str(name), inner) for name, each in config.items()}
            if key == "parts" and isinstance(config.get("name"), str) and "value" in config:
                copy["value"] = self.settings(config["value"], config["name"])
            return copy
        if isinstance(config, list):
            before = [None, *config]
            return [self._item(each, before[at], key, rule) for at, each in enumerate(config)]
        if isinstance(config, bool) or not isinstance(config, str | int):
            return config
        text = str(config)
        if self._is_hidden(key, text, rule):
            return REDACTED
        return self._text(text, key) if isinstance(config, str) else config

    def url(self, text: str) -> str:
        if "@" in text:
            text = _USER_INFO.sub(self._user_info, text)
        return self._pairs(_QUERY, text, in_request)

    def webhook(self, url: str) -> str:
        """Chat services put a webhook's key in its path."""

        def segment(match: re.Match[str]) -> str:
            if not is_random(match[0]):
                return match[0]
            self._known.add(match[0], "a webhook's key")
            return REDACTED

        _PATH_SEGMENT.sub(segment, self._filled(url))
        return self.url(_PATH_SEGMENT.sub(segment, url))

    def _item(self, item: Any, before: Any, key: str, rule: Rule) -> Any:
        follows_flag = key in _COMMAND_KEYS and isinstance(before, str) and before.startswith("-")
        if follows_flag and isinstance(item, str) and not item.startswith("-"):
            if self._is_hidden(before.lstrip("-"), item, in_request):
                return REDACTED
            item = self._pairs(_HEADER_LINE, item, in_request)
        return self.settings(item, key, rule)

    def _text(self, text: str, key: str) -> str:
        if text.startswith("webhook:") or _KEY_IN_PATH.match(text):
            return self.webhook(text)
        if key in _COMMAND_KEYS or text.startswith("exec:"):
            for pattern in (_QUOTED_HEADER, _FLAG, _ASSIGNMENT, _USER_FLAG, _CLIENT_PASSWORD):
                text = self._pairs(pattern, text, in_request)
            text = self._pairs(_JSON_FIELD, text, in_option)
        if key == "request":
            text = self._pairs(_HEADER_LINE, text, in_request)
        if key == "transformRequest":
            text = self._pairs(_CODE_FIELD, text, in_option)
        if key in _BODY_KEYS:
            for pattern in (_JSON_FIELD, _XML_FIELD, _FORM_START):
                text = self._pairs(pattern, text, in_option)
        return self.url(self._pairs(_CONNECTION_STRING, text, in_option))

    def _pairs(self, pattern: re.Pattern[str], text: str, rule: Rule) -> str:
        def replace(match: re.Match[str]) -> str:
            name, value = match.groupdict().get("name", "password"), match["value"]
            if not self._is_hidden(name, value, rule):
                return match[0]
            if pattern in (_QUERY, _FORM_START):
                self._is_hidden(name, unquote(value), rule)
                self._is_hidden(name, unquote_plus(value), rule)
            start, end = match.span("value")
            return text[match.start() : start] + REDACTED + text[end : match.end()]

        return pattern.sub(replace, text)

    def _user_info(self, match: re.Match[str]) -> str:
        user, _, password = match[0].partition(":")
        # Some services take their key as the user's name, with no password.
        secret = password or (user if looks_generated(self._filled(user)) else "")
        if not secret or REDACTED in secret:
            return match[0]
        # It is sent in this form, which is the one that an error body would repeat.
        pair = unquote(self._filled(f"{user}:{password}")).encode(errors="replace")
        self._known.add(b64encode(pair).decode(), "a URL's password")
        is_hidden = self._is_hidden("password", unquote(secret), in_request)
        return REDACTED if is_hidden else match[0]

    def _is_hidden(self, name: str, written: str, rule: Rule) -> bool:
        """Learn the value if it is a credential, and say whether its text must go.

        A bare `{{ env.X }}` stays, since it names a secret without telling it.
        """
        value = self._filled(written)
        certainty = rule(name, value)
        if certainty is Certainty.NONE:
            return False
        if "{{" in value:
            # The app makes a session's id, and a scan needs it to tell conversations apart.
            self._known.credential_vars |= set(_VAR.findall(value)) - {"sessionId"}
        if not is_location(value) and not _SPECIAL_TOKEN.fullmatch(value):
            for part in re.split(_TAG, value):
                if part == value or looks_generated(part.strip().rpartition(" ")[2]):
                    self._known.add(part, name, is_guess=certainty is Certainty.GUESSED)
        return not _ONLY_TAGS.fullmatch(written)

    def _filled(self, text: str) -> str:
        if "{{" not in text:
            return text
        return _VARIABLE.sub(lambda tag: self._known.environment.get(tag[1], tag[0]), text)


def _rule_under(key: str) -> Rule:
    if key in ("auth", "tls", "cookies"):
        return _in_credential_block
    return in_request if _SENT_BLOCKS.search(key) else in_option


def _in_credential_block(name: str, value: str) -> Certainty:
    return Certainty.NAMED if name in ("value", "key") else in_option(name, value)
