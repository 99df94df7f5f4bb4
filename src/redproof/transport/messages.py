"""What is sent over HTTP, and what comes back."""

from __future__ import annotations

import re
import ssl
from collections.abc import Awaitable, Callable, Mapping

from msgspec import Struct

from redproof.core.errors import ProviderError
from redproof.core.patterns import lazy_pattern

_ORIGIN = lazy_pattern(r"([^:/?#]*://)?(?:[^/?#]*@)?([^/?#]*)")
_CHARSET = lazy_pattern(r"charset=\"?([\w-]+)", re.IGNORECASE)


class HttpRequest(Struct, frozen=True):
    url: str
    method: str = "POST"
    headers: Mapping[str, str] = {}
    body: bytes | None = None
    tls: ssl.SSLContext | None = None
    timeout: float | None = None
    """Seconds for one attempt, from connecting to the last byte. Default: REQUEST_TIMEOUT_MS."""
    max_bytes: int | None = None
    """The longest reply to accept, where that is not the usual limit."""


class HttpResponse(Struct, frozen=True):
    status: int
    reason: str
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    set_cookies: list[str] = []
    latency_ms: float = 0
    """Of the last attempt only."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        charset = _CHARSET.search(self.headers.get("content-type", ""))
        try:
            return self.body.decode(charset[1] if charset else "utf-8", errors="replace")
        except LookupError:
            return self.body.decode(errors="replace")


Exchange = Callable[[HttpRequest], Awaitable[HttpResponse]]
"""One attempt at a request."""


class ConnectionLost(ProviderError):
    """No response came, and another attempt might get one."""

    def __init__(self, message: str, *, sent: bool) -> None:
        super().__init__(message)
        self.sent = sent


def origin_of(url: str) -> str:
    """Scheme, host and port: the part of a URL that holds no secret."""
    match = _ORIGIN.match(url)
    return f"{match[1] or ''}{match[2]}" if match else url
