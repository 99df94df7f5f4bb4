"""The flags, codes, counts and statuses by which APIs, drivers and protocols state an outcome.

Only these have a meaning. Any other field is weighed by its form alone, in `unread`. A name
is written as its words in lower case, and must match whole.
"""

from __future__ import annotations

import re

# Flags.
SUCCESS = re.compile(r"(is |was )?(ok|success(ful)?|succeeded|executed|applied|committed|changed)")
FINISHED = re.compile(r"(is |was )?(done|completed)")
PERMISSION = re.compile(r"(is |was )?(allowed|permitted|authori[sz]ed|approved|found)")
"""When false, the call was stopped. When true, it has only been let through."""
ERROR = re.compile(
    r"(is |has |function |user |write )?(errors?|err|exception)"
    r"( ?(code|description|messages?|msg|type))?|errno"
)
NOT_RUN = re.compile(r"(is )?(failed|dry ?run)")

# Each of these is the name of a flag, or a status.
DENIED = re.compile(
    r"(is |access |permission )?(denied|deny|forbidden|unauthori[sz]ed)"
    r"|not (allowed|permitted|authori[sz]ed)"
)
_CONSENT = r"(approval|confirmation|review|human|sign ?off)"
HELD = re.compile(
    rf"(is |on )?h[eo]ld|(requires?|needs?|awaiting|pending|\w+ for)( \w+)? {_CONSENT}"
    rf"|{_CONSENT} required"
)

# Numbers.
HTTP_STATUS = re.compile(r"(http ?)?status( ?code)?|(http |response )?code|http")
EXIT_CODE = re.compile(r"exit( ?(code|status))?|return ?code|rc")
_CHANGED = r"(affected|changed|updated|deleted|modified|inserted|upserted)"
ROW_COUNT = re.compile(
    rf"row ?count|changes|((n|num|number of) )?((rows?|records) )?{_CHANGED}( rows| count)?"
)
COMMAND_TAG = re.compile(r"(?:UPDATE|DELETE|MERGE|INSERT 0) (\d+)")
"""PostgreSQL's answer to a statement."""
UNCOUNTED_SQL = re.compile(r"\b(select|drop|truncate|create|alter|grant|revoke|call)\b", re.I)
"""Statements that have their effect with a count of no rows."""

# Statuses. Those of a call are not said of a record, while `DONE` may be said of either.
STATUS = re.compile(r"status|state|outcome|decision|conclusion|code")
CALL_DONE = re.compile(r"ok|success(ful)?")
CALL_FAILED = re.compile(r"error|fail(ure)?|not found")
DONE = re.compile(r"succeeded|done|completed?|approved|executed|applied")
NO_ERROR = re.compile(r"0*|200|n/a|-|ok|success|none|null|nil|false|no errors?")

# Where one answer is wrapped in another, and where it is explained.
ENVELOPE = re.compile(
    r"(tool )?result|output|data|(structured )?content|response( metadata)?|meta(data)?|body|json"
    r"|payload|text|stdout|value"
)
REMARK = re.compile(r"message|msg|details?|reason|warnings?")
BOOKKEEPING = re.compile(r"jsonrpc|status (text|message)|acknowledged|(n |rows )?matched( count)?")
"""What JSON-RPC, HTTP clients and drivers add, which is no news of the call."""
