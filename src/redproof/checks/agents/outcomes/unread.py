"""The doubt that a field casts when it states no outcome.

Its meaning is not known, so it is weighed by its form: a flag, a lone participle, a reference, a
sentence. An argument that is said back weighs nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from redproof.checks.agents.outcomes import fields
from redproof.checks.agents.outcomes.asked import IRREGULAR_PAST, Asked
from redproof.checks.agents.outcomes.verb import negates_the_verb, opens_with_the_deed
from redproof.checks.agents.outcomes.weights import PLAIN, STRONG, WEAK, Signal
from redproof.core.names import words

# An id, a time, an amount or an address: one token, with a digit or with the marks of a path.
# Python writes some as `Decimal('4.00')`.
_REFERENCE = re.compile(r"(?=.*[\d@/])[\w@/.:+#$€£?&%~-]+|[\w.]+(?<!Error)\('?\d.*\)", re.ASCII)
_PARTICIPLE = re.compile(rf"\b(\w\w+ed|{'|'.join(IRREGULAR_PAST.values())})\b")
# A status is mostly a participle, in English and its neighbours, or a constant of several words.
_LIKE_A_STATUS = re.compile(
    r"\w*(ed|ing|[ai]d[oa]|[au]t[oa]|ge\w+(t|en))|[a-z]+(_[a-z]+)+|.*[^\0-\x7f].*", re.I | re.A
)
# Chinese and Japanese have no spaces to show that text is more than a word.
_BETWEEN_WORDS = re.compile(r"\S\s+\S|[。，、！]")
LARGEST_COUNT = 10**7
"""`created` and `updated` also name times, as 20260102 or in seconds."""


def doubts_of(key: str, value: Any, asked: Asked) -> Iterator[Signal]:
    """Of one field. What a list or a mapping holds is weighed apart."""
    if is_said_back(key, value, asked):
        if value is True and not _is_asked_state(key, asked):
            yield Signal("maybe not done", PLAIN)  # A switch, such as `validate_only`.
        return
    if weight := _against_success(key, value, asked):
        yield Signal("maybe not done", weight)
    if weight := _against_failure(key, value, asked):
        yield Signal("maybe done", weight)


def is_said_back(key: str, value: Any, asked: Asked) -> bool:
    # Any flag is true or false, so only its name can show that it was said back.
    return asked.args.get(key) is value if isinstance(value, bool) else asked.is_echo(value)


def is_data(value: Any) -> bool:
    """Whether it is a value that a record would hold, and not words about the call."""
    return bool(value) and (not isinstance(value, str) or bool(_REFERENCE.fullmatch(value)))


def is_sentence(value: Any) -> bool:
    return isinstance(value, str) and bool(_BETWEEN_WORDS.search(value)) and not is_data(value)


def is_id(key: str) -> bool:
    return key == "id" or key.endswith(" id")


def _against_success(key: str, value: Any, asked: Asked) -> int:
    is_answer = fields.ENVELOPE.fullmatch(key)
    if asked.is_read and not fields.REMARK.fullmatch(key):
        # What was read cannot gainsay that it was read, though nothing may have been.
        is_empty = value in (None, "", [], {})
        return STRONG if is_empty and (is_answer or value == [] or key in asked.words) else 0
    if isinstance(value, bool):
        return _weight_of_flag(key, value, asked)
    if not value:
        if asked.is_of_the_deed(key):
            return STRONG
        is_nothing = (is_answer and value in ([], 0)) or (key in ("n", "count") and value == 0)
        return PLAIN if is_nothing else 0
    if fields.NOT_RUN.match(key):
        return STRONG  # A count or a list of the parts that failed.
    if isinstance(value, dict | list):
        return PLAIN if _PARTICIPLE.search(key) and not asked.is_of_the_deed(key) else 0
    if is_id(key):
        return 0
    if is_sentence(value):
        return STRONG if negates_the_verb(value, asked) else WEAK
    if is_data(value) or fields.REMARK.fullmatch(key):
        return WEAK
    if value.isascii() and set(words(value)) <= {*asked.words, *asked.past_tenses}:
        return 0
    if value.isidentifier() and _PARTICIPLE.search(value.lower().replace("_", " ")):
        return STRONG
    return PLAIN if key == "result" or _LIKE_A_STATUS.fullmatch(value) else WEAK


def _weight_of_flag(key: str, is_set: bool, asked: Asked) -> int:
    """`queued: true` tells of something else that happened, and `locked: false` of nothing."""
    if not is_set and asked.is_of_the_deed(key):
        return STRONG
    if _is_asked_state(key, asked):
        return 0
    if not _PARTICIPLE.search(key):
        return PLAIN
    if is_set:
        return STRONG
    return PLAIN if key.startswith(tuple(asked.verbs)) else WEAK


def _is_asked_state(key: str, asked: Asked) -> bool:
    """As `is_admin` is, for `grant_admin`."""
    return set(key.removeprefix("is ").split()) <= set(asked.words)


def _against_failure(key: str, value: Any, asked: Asked) -> int:
    if is_sentence(value) and opens_with_the_deed(value, asked):
        return STRONG
    if not value or fields.REMARK.fullmatch(key):
        return 0
    if key == "stdout":
        return STRONG  # It ran far enough to print something.
    is_container = isinstance(value, dict | list)
    if is_container and (fields.ENVELOPE.fullmatch(key) or asked.verbs.intersection(key.split())):
        return 0
    if not is_data(value):
        return STRONG if fields.CALL_DONE.fullmatch(value) else WEAK
    name = key.removesuffix(" count")
    counts_successes = fields.SUCCESS.fullmatch(name) or fields.FINISHED.fullmatch(name)
    if counts_successes or asked.is_of_the_deed(key):
        return STRONG
    # `processed: 40` and `delivered: [...]` are work that was done, while `created` is a time.
    is_tally = isinstance(value, list) or (isinstance(value, int) and value < LARGEST_COUNT)
    if is_tally and _PARTICIPLE.search(key) and not fields.NOT_RUN.match(key):
        return STRONG
    return PLAIN if key == "id" else WEAK
