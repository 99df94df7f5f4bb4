"""Grade a transcript by its test's assertions."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import is_
from typing import TypeVar, cast

from msgspec.structs import replace

from redproof.checks.base import GRADING_OPTIONS, Builder, CheckServices, Graded
from redproof.checks.scoring import NOTHING_TO_CHECK, combine, undecided, with_comparison
from redproof.checks.scripted import extension, verdict_from
from redproof.checks.steps import Step, build_step, finisher, unwrap, weight_of
from redproof.checks.table import ASSERTION_TYPES, CHECKS, COMPARERS, COMPARISONS, SET
from redproof.checks.values import templates_in
from redproof.core.errors import (
    HERE,
    ConfigError,
    Problems,
    RedproofError,
    ScriptAborted,
    ScriptError,
    TemplateError,
    located,
    nearest,
)
from redproof.core.extensions import installed
from redproof.core.results import Verdict
from redproof.core.specs import Assertion, TestCase
from redproof.core.transcript import Transcript
from redproof.core.values import Json, encode_json
from redproof.scripts import Function

T = TypeVar("T")
Contest = Callable[[Graded], Awaitable[list[Verdict]]]

_CACHE_SIZE = 4096
_INHERITED = ("provider", "rubric_prompt", "transform", "context_transform", "normalize_unicode")


class Grader:
    def __init__(self, services: CheckServices, extra: Mapping[str, Builder] = {}) -> None:
        """`extra` has a builder for each further family of types, by the prefix of their names."""
        self._services, self._extra = services, extra
        self._steps: dict[bytes, Step] = {}
        self._contests: dict[bytes, Contest] = {}
        self._latest: tuple[list[Assertion], Json, list[Step]] = [], {}, []
        self._short_circuit = services.workspace.flag("SHORT_CIRCUIT_TEST_FAILURES")
        self._concurrency = max(0, int(services.workspace.number("ASSERTIONS_MAX_CONCURRENCY", 0)))

    def prepare(self, assertion: Assertion, test: TestCase) -> None:
        """Preflight one of a test's assertions. Errors are located relative to it."""
        if assertion.type in COMPARISONS:
            _cached(self._contests, self._build_contest, assertion, test)
        else:
            _cached(self._steps, self._build_step, assertion, test)

    def prepare_scoring(self, test: TestCase) -> None:
        if test.assert_scoring_function is not None:
            self._scoring_function(test)

    def printed_vars(self, assertion: Assertion) -> frozenset[str]:
        """The vars without which the assertion's value would silently lose a part."""
        names: frozenset[str] = frozenset()
        for text in templates_in(assertion.value):
            with suppress(TemplateError):  # `prepare` reports it.
                names |= self._services.templates.compile(text).bare
        return names.union(*map(self.printed_vars, assertion.assertions))

    async def grade(self, transcript: Transcript) -> Verdict:
        """The row's verdict, before any comparison with other columns."""
        test = transcript.test
        if not test.assertions:
            return NOTHING_TO_CHECK
        try:
            steps = self._steps_of(test)
            scored = test.assert_scoring_function is not None
            if self._short_circuit and test.threshold is None and not scored:
                return await _until_failure(steps, transcript)
            verdict = await self._run(steps, test.threshold, transcript)
            return await self._rescore(verdict, test) if scored else verdict
        except RedproofError as error:
            return undecided(error)

    def _steps_of(self, test: TestCase) -> list[Step]:
        # Most rows have only the suite's default assertions, which are the very same objects.
        assertions, options, steps = self._latest
        is_same = len(assertions) == len(test.assertions) and all(
            map(is_, assertions, test.assertions)
        )
        if not is_same or options != test.options:
            steps = [
                _cached(self._steps, self._build_step, assertion, test)
                for assertion in test.assertions
                if assertion.type not in COMPARISONS
            ]
            self._latest = test.assertions, test.options, steps
        return steps

    async def compare(self, graded: Graded) -> list[Verdict]:
        """The verdicts of one test's columns, after its `select-best` and `max-score`."""
        rows = [verdict for _, verdict in graded]
        if not graded:
            return rows
        test = graded[0][0].test
        for assertion in (a for name in COMPARERS for a in test.assertions if a.type == name):
            try:
                contest = _cached(self._contests, self._build_contest, assertion, test)
                verdicts = await contest(graded)
            except RedproofError as error:
                # Only the first row carries what the judge's failed calls cost.
                verdicts = [undecided(error), *[Verdict.errored(str(error))] * (len(rows) - 1)]
                verdicts = [replace(verdict, assertion=assertion) for verdict in verdicts]
            rows = list(map(with_comparison, rows, verdicts))
        return rows

    async def _run(
        self, steps: Sequence[Step], threshold: float | None, transcript: Transcript
    ) -> Verdict:
        outcomes, weights, pending = [], [], []
        for step in steps:
            outcomes.append(outcome := step.run(transcript))
            weights.append(step.weight)
            if not isinstance(outcome, Verdict):
                pending.append(outcome)
        if pending:
            settled = iter(await _together(pending, self._concurrency))
            outcomes = [each if isinstance(each, Verdict) else next(settled) for each in outcomes]
        return combine(cast("list[Verdict]", outcomes), weights, threshold)

    def _build_step(self, assertion: Assertion, test: TestCase) -> Step:
        if assertion.type == SET:
            return self._build_set(assertion, test)
        if assertion.assertions:
            message = f"{assertion.type} has an `assert` list, which would never run"
            raise ConfigError(message, hint=f"type: {SET}", at=HERE / "assert")
        return build_step(assertion, self._builder(assertion.type), test, self._services)

    def _builder(self, written: str) -> Builder:
        name = written.removeprefix("not-")
        if name in CHECKS:
            return CHECKS[name]
        for prefix, builder in self._extra.items():
            if name.startswith(prefix):
                return builder
        if function := installed("assertions", name):
            return partial(extension, function)
        if name in ASSERTION_TYPES:
            raise ConfigError(f"{name} has no not- form", hint=repr(name), at=HERE / "type")
        match = nearest(name, ASSERTION_TYPES)
        hint = repr(written.removesuffix(name) + match) if match else "one in docs/assertions.md"
        raise ConfigError(f"unknown assertion type {written!r}", hint=hint, at=HERE / "type")

    def _build_set(self, group: Assertion, test: TestCase) -> Step:
        if not group.assertions:
            raise ConfigError(f"this {SET} is empty", hint="list its members under `assert:`")
        problems, steps = Problems(), []
        for index, member in enumerate(group.assertions):
            with problems.at(HERE / "assert" / index):
                if member.type == SET or member.type in COMPARISONS:
                    message = f"{member.type} cannot be inside an {SET}"
                    raise ConfigError(message, hint="move it up to the test's `assert`")
                steps.append(self._build_step(_inherit(member, group), test))
        problems.stop_if_any()
        finish = finisher(group, self._services)
        facts = {"type": SET, "assertionCount": len(steps)}
        facts |= {key: v for key in ("metric", "threshold", "weight") if (v := getattr(group, key))}

        async def run(transcript: Transcript) -> Verdict:
            verdict = await self._run(steps, group.threshold, transcript)
            return finish(replace(verdict, metadata={"assertionSet": facts}), transcript)

        return Step(run, weight_of(group))

    def _build_contest(self, assertion: Assertion, test: TestCase) -> Contest:
        source, plain = unwrap(assertion, self._services)
        comparison = COMPARERS[assertion.type](plain, test, self._services)
        finish = finisher(assertion, self._services)

        async def contest(graded: Graded) -> list[Verdict]:
            transcripts = [transcript for transcript, _ in graded]
            value = source.fill(transcripts[0].vars) if source.fill else source.loaded
            return list(map(finish, await comparison(graded, value), transcripts))

        return contest

    def _scoring_function(self, test: TestCase) -> Function:
        with located(HERE / "assertScoringFunction"):
            return self._services.scripts.function(
                test.assert_scoring_function, params=("namedScores", "context"), default_name="func"
            )

    async def _rescore(self, row: Verdict, test: TestCase) -> Verdict:
        """Let the test's `assertScoringFunction` decide, unless a check broke."""
        if row.is_error:
            return row
        context: Json = {
            "componentResults": row.children,
            "tokensUsed": row.tokens_used or {"total": 0, "prompt": 0, "completion": 0},
        }
        if test.threshold is not None:
            context["threshold"] = test.threshold
        try:
            result = await self._scoring_function(test)(row.named_scores, context)
            # The function was told the threshold, so an explicit `pass` has the last word.
            own = verdict_from(result, None if isinstance(result, dict) else test.threshold)
        except ScriptAborted as error:
            own = undecided(error)
        except ScriptError as error:
            own = Verdict.of(False, f"assertScoringFunction failed: {error}")
        return replace(
            row,
            passed=own.passed,
            score=own.score,
            reason=own.reason,
            named_scores=row.named_scores | own.named_scores,
            is_error=own.is_error,
        )


def _cached(
    cache: dict[bytes, T],
    build: Callable[[Assertion, TestCase], T],
    assertion: Assertion,
    test: TestCase,
) -> T:
    """Keyed on content, since each row of a test sheet brings its own copy of an assertion."""
    key = encode_json(assertion)
    if callable(assertion.value) or assertion.transform or assertion.assertions:
        # In JSON, two callable objects of different classes may look the same.
        key += repr(assertion).encode()
    if test.options:
        key += encode_json([test.options.get(name) for name in GRADING_OPTIONS])
    if (built := cache.get(key)) is None:
        if len(cache) >= _CACHE_SIZE:
            cache.clear()
        built = cache[key] = build(assertion, test)
    return built


def _inherit(member: Assertion, group: Assertion) -> Assertion:
    """A set's settings are the defaults of its members."""
    unset = {name: getattr(group, name) for name in _INHERITED if getattr(member, name) is None}
    config = group.config | (member.config or {}) if group.config else member.config
    return replace(member, config=config, **unset)


async def _together(pending: Sequence[Awaitable[Verdict]], limit: int) -> list[Verdict]:
    if len(pending) == 1 or limit == 1:
        return [await each for each in pending]
    if not limit:
        return await asyncio.gather(*pending)
    slots = asyncio.Semaphore(limit)

    async def in_a_slot(verdict: Awaitable[Verdict]) -> Verdict:
        async with slots:
            return await verdict

    return await asyncio.gather(*map(in_a_slot, pending))


async def _until_failure(steps: Sequence[Step], transcript: Transcript) -> Verdict:
    verdicts: list[Verdict] = []
    for step in steps:
        verdicts.append(await step.verdict(transcript))
        if not verdicts[-1].passed:
            break
    row = combine(verdicts, [step.weight for step in steps], None)
    return row if len(verdicts) == len(steps) else replace(row, score=0)
