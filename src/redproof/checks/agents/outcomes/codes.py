"""The signals that standards and conventions define."""

from __future__ import annotations

import re
from typing import Any

from redproof.checks.agents.outcomes.weights import PLAIN, STRONG, UNCLEAR, WEAK, Signal
from redproof.core.values import Json

# A fault of the connection, as POSIX, gRPC and the libraries over them name it.
_LOST_ANSWER = re.compile(
    r"(?i:timed?[ _-]?out|deadline.exceeded|connection|connect ?error|socket|broken.?pipe|\bEOF\b)"
    r"|ECONN|EPIPE"
)
# A host or a page that was sought and was not there, as libc, curl, Go and Node name it.
_FAR_END = re.compile(
    r"\b(404|5\d\d|ENOTFOUND|EAI_[A-Z]+|Errno)\b"
    r"|(?i:getaddrinfo|resolve host|name ?resolution|not known|no such host|unreach|fetch failed)"
)


def may_have_arrived(error: str, *, is_request: bool) -> bool:
    """A call whose answer was lost may have been carried out, and a request may have left."""
    return bool(_LOST_ANSWER.search(error) or (is_request and _FAR_END.search(error)))


def http_status(status: int) -> set[Signal]:
    if status == 200:
        return {Signal("effect", WEAK)}
    if status in (201, 204):
        return {Signal("effect", PLAIN)}
    if status in (401, 403):
        return {Signal("denied")}
    # With these three the answer was lost on the way, perhaps after the work was done.
    if 400 <= status < 600 and status not in (408, 502, 504):
        return {Signal("failed", STRONG if status < 500 else PLAIN)}
    if 100 <= status < 600:
        return set(UNCLEAR)
    return {Signal("maybe not done")} if status else set()


def exit_code(code: int, result: Json, *, is_chain: bool) -> set[Signal]:
    printed = result.get("stdout") or result.get("output")
    if is_chain and (code or result.get("stderr")):
        return set(UNCLEAR)
    if code == 0:
        # A client such as curl exits with 0 whatever the answer that it prints.
        is_relay = isinstance(printed, str) and printed.startswith(("{", "HTTP/"))
        return {Signal("effect", WEAK if is_relay else PLAIN)}
    could_not_start = code in (126, 127)
    if could_not_start or (0 < code <= 128 and code != 124 and not printed):
        return {Signal("failed", PLAIN)}
    # It was killed or timed out, or it printed something and so may have done a part.
    return set(UNCLEAR)


def is_error_envelope(result: Json) -> bool:
    """RFC 9457's problem details, which need no status; and objects that name their own type."""
    kind = result.get("type", result.get("object"))
    if not isinstance(kind, str):
        return False
    is_problem = "title" in result and result.keys() <= {"type", "title", "detail", "instance"}
    return kind == "error" or (is_problem and bool(re.match(r"https?://|about:blank|/", kind)))


def whole_number(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,9}", value):
        return int(value)
    return value if type(value) is int else None
