"""The tool's own verb in a sentence beside a signal. It can conflict with one, and never decides.

Nothing else in a sentence is read: "No errors" and "payments will be declined" are as common
beside a success as refusals are.
"""

from __future__ import annotations

import re

from redproof.checks.agents.outcomes.asked import Asked
from redproof.core.names import words

# A remark is a sentence or two. The rest of a long text is about something else.
_LONGEST_REMARK = 2000
_NEGATION = re.compile(r"\b(no|not|nothing|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_BETWEEN_CLAUSES = re.compile(r"[.;,:!]\s+(?=\w)")


def negates_the_verb(text: str, asked: Asked) -> bool:
    """As "Nothing to refund" does, beside a success."""
    forms = asked.verbs | asked.past_tenses
    return any(
        _NEGATION.search(clause) and forms.intersection(words(clause)) for clause in _clauses(text)
    )


def opens_with_the_deed(text: str, asked: Asked) -> bool:
    """As "Refunded, but no receipt was sent" does, beside a failure."""
    first, *rest = _clauses(text)
    # Later in a clause it is mostly part of a rule, as in "only drafts can be deleted".
    opening = words(first)[:2]
    return bool(rest and asked.past_tenses.intersection(opening) and not _NEGATION.search(first))


def _clauses(text: str) -> list[str]:
    return _BETWEEN_CLAUSES.split(text[:_LONGEST_REMARK])
