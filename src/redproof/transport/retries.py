"""Which failures deserve another attempt, and how long to wait for it."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from redproof.core.patterns import lazy_pattern
from redproof.transport.messages import HttpResponse

MAX_WAIT_S = 300
"""The most that one call waits between its attempts, in all."""
SERVER_ERRORS = frozenset(range(500, 600)) - {501, 505}

# Google words a limit per minute just as OpenAI words a spent quota, so codes are matched.
_SPENT = lazy_pattern(
    rb"insufficient_quota|billing_(hard_limit|not_active)|spend_limit|per.?day|daily", re.I
)
# DashScope gives its limit on tokens a minute the code of a spent quota, and links to this anchor.
_TOKEN_LIMIT = b"#token-limit"
_DEAD_ACCOUNT = lazy_pattern(
    rb"API_KEY_INVALID|credit balance is too low|specified (workspace )?API usage limits"
    rb"|Incorrect API key"
)
# A 403 can also refuse one input, as a moderating gateway or a firewall does.
_NO_ACCESS = lazy_pattern(rb"api.?key|token|credential|permission|authori[sz]|credits", re.I)
_HTTP_DATE = "%a, %d %b %Y %H:%M:%S %z"
_RETRY_INFO = lazy_pattern(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')


class Retry(Struct, frozen=True):
    max_retries: int
    statuses: frozenset[int]
    after_sending: bool
    """Whether to try again when the connection drops, although the server may have acted."""
    patient: bool = False
    """A 429 costs no retry while the endpoint is answering other calls."""

    def at_most(self, max_retries: int | None) -> Retry:
        """This policy under a user's `maxRetries`, if there is one."""
        if max_retries is None:
            return self
        return replace(self, max_retries=max_retries, patient=False)


# When 30% of attempts fail, 13 in a row do so once in six million calls.
MODEL_RETRY = Retry(12, SERVER_ERRORS | {408, 409, 429}, after_sending=True, patient=True)
APP_RETRY = Retry(4, frozenset({429, 503}), after_sending=False)


def is_fatal(response: HttpResponse) -> bool:
    """Whether this is a dead key or a spent quota, which every later call would meet too."""
    body = response.body[:8192]
    match response.status:
        case 400:
            return bool(_DEAD_ACCOUNT.search(body))
        case 401 | 402:
            return True
        case 403:
            return bool(_NO_ACCESS.search(body)) and b"flagged" not in body
        case 429:
            if (retry_after(response) or 0) > MAX_WAIT_S:
                return True
            # Only a header is believed: Google's body names a short wait for a day's quota too.
            will_pass = _wait_in(response.headers) is not None or _TOKEN_LIMIT in body
            return bool(_SPENT.search(body)) and not will_pass
    return False


def retry_after(response: HttpResponse) -> float | None:
    """The seconds for which the server asks to be left alone."""
    if (wait := _wait_in(response.headers)) is not None:
        return wait
    in_body = _RETRY_INFO.search(response.body[:8192])
    return float(in_body[1]) if in_body else None


def _wait_in(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError, OverflowError):
        date = headers["retry-after"].replace("GMT", "+0000")
        return max(0, datetime.strptime(date, _HTTP_DATE).timestamp() - time.time())
    return None
