"""Rows whose numbers cannot be added up are errors, so that one of them spoils no total."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from redproof.core.results import Failure, Row, Verdict

# Totals multiply scores by weights, and intervals square them. Both must stay finite.
_LARGEST_SCORE = 1e100


def with_sound_scores(row: Row) -> Row:
    size = abs(row.score)
    if row.named_scores:
        size += sum(map(abs, row.named_scores.values()))
    verdicts = [row.grading_result] if row.grading_result else []
    # Both are also False for NaN.
    if size < _LARGEST_SCORE and _size_of(verdicts) < _LARGEST_SCORE:
        return row
    return as_error(row, "a score or weight is not a number, or is too large to add up")


def as_error(row: Row, reason: str) -> Row:
    """The row with its reply, and with no verdict."""
    return replace(
        row,
        success=False,
        score=0,
        named_scores={},
        failure_reason=Failure.ERROR,
        error=reason,
        grading_result=row.grading_result and Verdict.errored(reason),
    )


def _size_of(verdicts: Iterable[Verdict]) -> float:
    """The sum of every score and weight in these verdicts, without their signs."""
    size = 0.0
    for verdict in verdicts:
        size += abs(verdict.score)
        if verdict.named_scores or verdict.named_score_weights:
            size += sum(map(abs, verdict.named_scores.values()))
            size += sum(map(abs, verdict.named_score_weights.values()))
        if verdict.children:
            size += _size_of(verdict.children)
    return size
