"""The `javascript`, `python` and `ruby` assertions, and what any script's result means."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from types import CoroutineType
from typing import Any

import msgspec

from redproof.checks.base import Check, CheckServices
from redproof.core.calls import Usage
from redproof.core.errors import HERE, CheckError, ConfigError, ScriptAborted, ScriptError, located
from redproof.core.results import Verdict
from redproof.core.specs import Assertion, TestCase
from redproof.core.transcript import Transcript
from redproof.core.values import Json, as_text, number_text, parse_json, shorten, to_json, to_plain
from redproof.scripts import Function, language_of, view_of_test
from redproof.scripts.callables import CallableFunction
from redproof.templates import has_marks

_PARAMS = ("output", "context")
_EXPECTED = "it must return a boolean, a number or {pass, score, reason}"
_SPELLINGS = {
    "pass_": "pass",
    "named_scores": "namedScores",
    "component_results": "componentResults",
    "tokens_used": "tokensUsed",
}


def javascript(assertion: Assertion, test: TestCase, services: CheckServices) -> Check:
    return _build("javascript", assertion, services)


def python(assertion: Assertion, test: TestCase, services: CheckServices) -> Check:
    return _build("python", assertion, services)


def ruby(assertion: Assertion, test: TestCase, services: CheckServices) -> Check:
    return _build("ruby", assertion, services)


def extension(
    function: Callable[..., Any], assertion: Assertion, test: TestCase, services: CheckServices
) -> Check:
    """An installed assertion type: a function of the output, the value and the context."""
    call = services.scripts.function(function, params=("output", "value", "context"))

    async def check(transcript: Transcript, value: Any) -> Verdict:
        result = await call(transcript.output, value, script_context(transcript, assertion))
        return verdict_from(result, assertion.threshold)

    return check


def _build(language: str, assertion: Assertion, services: CheckServices) -> Check:
    def function_for(source: Any, *, lazy: bool = False) -> Function:
        # YAML reads the code `true` or `0.5` as a value.
        code = str(source) if isinstance(source, bool) and language == "python" else source
        code = to_json(code) if isinstance(code, int | float) else code
        return services.scripts.function(
            code, params=_PARAMS, language=language, default_name="get_assert", lazy=lazy
        )

    written = assertion.value
    if written is None or written == "":
        raise ConfigError(f"{language} needs a value", hint="inline code, or a file:// script")
    is_template = isinstance(written, str) and has_marks(written)
    with located(HERE / "value"):
        # A template's code differs by row, but a missing interpreter can be reported now.
        prepared = function_for(written, lazy=is_template and not language_of(written))
    takes_text = (language_of(written) or language) != "javascript"

    def conclude(result: Any) -> Verdict:
        if isinstance(result, Verdict):
            return result
        if result is None and isinstance(prepared, CallableFunction):
            if prepared.adapter.checks_by_assert:
                return Verdict.of(True, "Every `assert` statement held")
            return _threw("The function returned None. Try: return True or False, or a score")
        is_text = takes_text and isinstance(result, str)
        return verdict_from(_read_text(result) if is_text else result, assertion.threshold)

    async def conclude_later(pending: Awaitable[Any]) -> Verdict:
        try:
            return conclude(await pending)
        except ScriptError as error:
            return _failure(error)

    def check(transcript: Transcript, value: Any) -> Verdict | Awaitable[Verdict]:
        function = function_for(value, lazy=True) if is_template else prepared
        context = script_context(transcript, assertion) if function.may_read(1) else None
        try:
            result = function.eager(transcript.output, context)
        except ScriptError as error:
            return _failure(error)
        return conclude_later(result) if isinstance(result, CoroutineType) else conclude(result)

    return check


def script_context(transcript: Transcript, assertion: Assertion) -> Json:
    """The `context` that an assertion's scripts receive."""
    turn, provider = transcript.turns[-1], transcript.provider
    context = {
        "prompt": turn.prompt,
        "vars": transcript.vars,
        "test": view_of_test(transcript.test),
        "config": assertion.config or {},
        "provider": {"id": provider.id, "label": provider.label or "", "config": provider.config},
        # The keys that a script added to its response are kept in the metadata.
        "providerResponse": turn.reply.metadata | to_plain(turn.reply)
        if turn.reply.metadata
        else turn.reply,
        "metadata": turn.reply.metadata,
    }
    # What is not set is left out, so that a script's `context.get(key, default)` works.
    if turn.reply.log_probs is not None:
        context["logProbs"] = turn.reply.log_probs
    if turn.spans is not None:
        context["trace"] = {"traceId": transcript.trace_id, "spans": transcript.spans}
    return context


def verdict_from(result: Any, threshold: float | None) -> Verdict:
    """What a script's result means. One that means nothing fails, as if the script threw.

    One that lacks a measurement is an error, so that it is recorded under no metric.
    """
    try:
        return _verdict(result, threshold)
    except CheckError as error:
        return Verdict.errored(str(error))
    except ScriptError as error:
        return _threw(f"The script returned {shorten(to_json(result), 200)}, but {error}")


def _verdict(result: Any, threshold: float | None) -> Verdict:
    if isinstance(result, bool):
        return Verdict.of(result, f"The script returned {'true' if result else 'false'}")
    if isinstance(result, dict):
        fields: Json = {_SPELLINGS.get(key) or key: item for key, item in result.items()}
        return _detailed(fields, threshold)
    if result is None:
        raise ScriptError(f"{_EXPECTED}; code of several lines needs `return`, even after `assert`")
    _require_measured(result, "result")
    if not _is_number(result):
        raise ScriptError(_EXPECTED)
    passed = result > 0 if threshold is None else result >= threshold
    return Verdict(passed, result, _scored(result, threshold))


def _detailed(result: Json, threshold: float | None) -> Verdict:
    # Under a threshold the score can stand alone.
    passed = result.get("pass", True if threshold is not None and "score" in result else None)
    if not isinstance(passed, bool):
        raise ScriptError("`pass` must be true or false")
    score = result.get("score", int(passed))
    _require_measured(score, "`score`")
    if not _is_number(score):
        raise ScriptError("`score` must be a finite number")
    reason = as_text(result.get("reason") or f"The script returned pass: {to_json(passed)}")
    if "pass" not in result and not result.get("reason"):
        reason = _scored(score, threshold)
    elif passed and threshold is not None and score < threshold:
        reason = f"{_scored(score, threshold)}: {reason}"
    named = _field(result, "namedScores", dict[str, Any]) or {}
    for name, value in named.items():
        _require_measured(value, f"named score {name!r}")
    return Verdict(
        passed and (threshold is None or score >= threshold),
        float(score),
        reason,
        assertion=_assertion_in(result),
        named_scores={name: float(value) for name, value in named.items() if _is_number(value)},
        children=[_verdict(each, None) for each in _field(result, "componentResults", list) or ()],
        tokens_used=_field(result, "tokensUsed", Usage),
        metadata=_field(result, "metadata", dict[str, Any]) or {},
    )


def _require_measured(value: Any, name: str) -> None:
    """Inside a mapping, NaN and infinity reach us from another process as null."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise CheckError(f"the script's {name} is NaN, infinite or null")


def _field(result: Json, key: str, kind: Any) -> Any:
    if result.get(key) is None:
        return None
    try:
        return msgspec.convert(result[key], kind, strict=False)
    except msgspec.ValidationError as error:
        raise ScriptError(f"`{key}` is malformed: {error}") from None


def _assertion_in(result: Json) -> Assertion | None:
    """A component may say which assertion it stands for. That is only a label."""
    try:
        assertion: Assertion | None = _field(result, "assertion", Assertion)
    except ScriptError:
        return None
    return assertion


def _read_text(text: str) -> Any:
    """Python and Ruby may give their result as text."""
    bare = text.strip()
    try:
        return parse_json(bare.lower() if bare.isalpha() else bare)
    except ValueError:
        return text


def _scored(score: float, threshold: float | None) -> str:
    against = "" if threshold is None else f"; the threshold is {number_text(threshold)}"
    return f"The script scored {number_text(score)}{against}"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < math.inf


def _failure(error: ScriptError) -> Verdict:
    if isinstance(error, ScriptAborted):
        raise ScriptAborted(f"the script gave no verdict: {error}") from None
    return _threw(f"The script threw {error}")


def _threw(reason: str) -> Verdict:
    return Verdict(False, 0, reason, metadata={"threw": True})
