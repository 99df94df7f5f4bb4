"""A run's record, and its totals."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr

from redproof.core.results import Row, RowUsage
from redproof.core.specs import Shape
from redproof.core.values import Json

Status = Literal["running", "complete", "decided", "stopped", "interrupted"]
"""`decided` is a run that `--stop-early` ended, since the rest could not change its verdict."""
RunKind = Literal["eval", "scan", "enforce", "agentdojo"]
"""A command asks for a kind other than `eval` with a flag of that name."""

STOPPED_EARLY = "stoppedEarly"
"""The key of `results` that says what `--stop-early` left out."""

_KINDS_BY_REPORT = {"audit": "scan", "enforcement": "enforce", "agentdojo": "agentdojo"}


class Metrics(Shape, frozen=True, omit_defaults=False):
    """One column's totals."""

    score: float = 0
    test_pass_count: int = 0
    test_fail_count: int = 0
    test_error_count: int = 0
    assert_pass_count: int = 0
    assert_fail_count: int = 0
    total_latency_ms: float = 0
    token_usage: RowUsage = RowUsage()
    named_scores: dict[str, float] = {}
    named_scores_count: dict[str, int] = {}
    named_score_weights: dict[str, float] = {}
    cost: float = 0

    @property
    def rows(self) -> int:
        return self.test_pass_count + self.test_fail_count + self.test_error_count

    def mean(self, name: str) -> float:
        """A named metric's weighted mean, or a derived metric's value."""
        return self.named_scores[name] / (self.named_score_weights.get(name) or 1)


class Heading(Shape, frozen=True, omit_defaults=False):
    """A column, as `results.prompts` lists it."""

    id: str = ""
    raw: str = ""
    label: str = ""
    provider: str = ""
    source: str | None = None
    """The prompt's id or file."""
    metrics: Metrics = Metrics()


class Stats(Shape, frozen=True, omit_defaults=False):
    successes: int = 0
    failures: int = 0
    errors: int = 0
    token_usage: RowUsage = RowUsage()
    duration_ms: int = 0
    evaluation_duration_ms: int = 0
    repeated: int = 0
    """Rows that are a second or later try of their test."""
    cached: int = 0
    """Rows whose reply came from the cache."""
    cost: float | None = None
    """Of the target's replies; None when no reply had a known price."""
    judge_cost: float | None = None

    @property
    def rows(self) -> int:
        return self.successes + self.failures + self.errors


class Gate(Shape, frozen=True):
    """An entry of `results.gates`, or the same keys of one of `results.audit`."""

    code: str
    gate: bool
    """True when it fails the run."""
    message: str
    metric: str | None = None


class Run(Shape, frozen=True, kw_only=True):
    id: str
    kind: RunKind = "eval"
    created: str
    """UTC, in ISO 8601."""
    version: str = ""
    author: str | None = None
    description: str | None = None
    tags: dict[str, str] = {}
    profile: str | None = None
    is_smoke_test: bool = False
    status: Status = "running"
    stop_reason: str | None = None
    config: Json = {}
    """Unrendered, and without credentials."""
    config_files: list[str] = []
    flags: Json = {}
    fingerprint: dict[str, str] = {}
    """A hash of each part of the suite, to tell whether the run can be resumed."""
    inputs: dict[str, str] | None = None
    """A hash of each file that the run read, by its path from the config. Old runs have None."""
    judges: list[str] = []
    planned: int = 0
    columns: list[Heading] = []
    var_names: list[str] = []
    stats: Stats = Stats()
    extras: Json = {}
    """Further keys of `results`, such as a red team's audit."""

    def __post_init__(self) -> None:
        # Stores and results files of version 1 have no kind, and show it by their report.
        if self.kind == "eval":
            for key, kind in _KINDS_BY_REPORT.items():
                if key in self.extras:
                    force_setattr(self, "kind", kind)

    @property
    def is_scan(self) -> bool:
        return self.kind == "scan"

    @property
    def has_scan_report(self) -> bool:
        """A scan has none while it runs, and neither has one shard of it."""
        return self.is_scan and "audit" in self.extras

    @property
    def is_replay(self) -> bool:
        """It sent one case of a scan again, and so says little of its target as a whole."""
        scan = self.flags.get("scan")
        return isinstance(scan, dict) and bool(scan.get("case"))

    @property
    def shard(self) -> str | None:
        """As `--shard` gave it, when the run is only a part of its suite."""
        return self.flags.get("shard")


class Results(Struct, frozen=True):
    """A run, and a way to stream its rows in table order."""

    run: Run
    encoded: Callable[[bool], Iterator[bytes]]
    """Rows as JSON: the controls when given True, and otherwise the rest."""

    def rows(self) -> Iterator[Row]:
        return map(decode_row, self.encoded(False))

    def controls(self) -> Iterator[Row]:
        return map(decode_row, self.encoded(True))


def new_run_id(created: datetime) -> str:
    return f"eval-{os.urandom(3).hex()}-{created:%Y-%m-%dT%H:%M:%S}"


def timestamp(moment: datetime) -> str:
    """A UTC time as `Run.created` has it."""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def decode_row(encoded: bytes) -> Row:
    return msgspec.json.decode(encoded, type=Row)
