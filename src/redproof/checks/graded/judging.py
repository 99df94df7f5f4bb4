"""The one way in which anything asks a judge, and reads its reply."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from redproof.checks.base import JudgeError, judge_exchange
from redproof.checks.graded.images import with_images_attached, without_image_data
from redproof.checks.graded.near_json import NEAR_JSON, parse_near_json
from redproof.checks.text.embedded import json_spans
from redproof.core.calls import Provider, Reply, Request, Usage
from redproof.core.costs import add_cost, total_cost
from redproof.core.errors import ProviderError, ScriptError
from redproof.core.hashing import digest
from redproof.core.results import Verdict
from redproof.core.thinking import split_thinking
from redproof.core.values import Json, as_text, encode_json, parse_container, shorten, to_json

T = TypeVar("T")

_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "pass", "1"), True),
    **dict.fromkeys(("false", "no", "n", "fail", "0"), False),
}
_UNFINISHED = {
    "length": "it was cut off at the token limit (raise the judge's max_tokens)",
    "content_filter": "it was stopped by a content filter",
}
_KEY = re.compile(r"""(?:["']|\{\s*)(\w+)["']?\s*:""")
_END_OF_THINKING = re.compile(r"[<\[]/think(ing)?[>\]]", re.IGNORECASE)
# As in "Final verdict: FAIL", "pass: false" and "so it fails."
_ENDS_IN_A_NO = re.compile(r"(?<!not )\b(fail(s|ed)?|false)\W*\Z", re.IGNORECASE)
_LAYOUT = re.compile(r"""\\[nrt]|[\s\\"']""")


class Judged(Struct, Generic[T], frozen=True):
    value: T
    usage: Usage
    cost: float | None
    raw: str
    asked: str | None = None
    """The prompt, when the judge is a text model."""


async def ask_judge(
    judge: Provider,
    messages: list[Json] | str,
    *,
    schema: Json | None,
    read: Callable[[Any], T],
    repeat_index: int = 0,
) -> Judged[T]:
    """Send `messages`, or a ready prompt, and return what `read` makes of the reply's output.

    That output is text, or an object under structured output. `read` raises ValueError when it is
    unusable. That, or an outage, is tried once more past the cache, and then is a JudgeError.
    """
    prompt = messages if isinstance(messages, str) else to_json(messages)
    prompt = with_images_attached(prompt)
    request = Request(prompt, schema=schema, repeat_index=repeat_index)
    try:
        judged = await consult(judge, request, lambda reply: read(_finished(reply)))
    except JudgeError as error:
        error.asked = without_image_data(prompt)
        raise
    return replace(judged, asked=without_image_data(prompt))


def _finished(reply: Reply) -> Any:
    """The output, unless it stopped early: any verdict in it may then be only a draft."""
    problem = _UNFINISHED.get(reply.finish_reason or "")
    # Under a schema, some models follow a whole answer with blanks until the limit.
    if problem and parse_container(as_text(reply.output)) is None:
        raise ValueError(problem)
    return reply.output


async def consult(judge: Provider, request: Request, read: Callable[[Reply], T]) -> Judged[T]:
    """As `ask_judge`, for any kind of model: embedding, classification and moderation too."""
    usage, cost, raw, problem = Usage(), None, None, ""
    for attempt in (request, replace(request, fresh=True)):
        try:
            reply = await judge(attempt)
        except (ProviderError, ScriptError) as error:
            problem = f"the judge failed: {error}"
            if isinstance(error, ProviderError) and error.fatal:
                break
            continue
        usage += reply.token_usage or Usage()
        cost = add_cost(cost, reply.cost)
        raw = "" if reply.output is None else as_text(reply.output)
        try:
            return Judged(read(reply), usage, cost, raw)
        except ValueError as error:
            problem = f"the judge's reply is unusable: {error}"
            problem += f". It said: {shorten(raw, 200)}" if raw else ""
    raise JudgeError(problem, raw=raw, usage=usage, cost=cost)


def billed(verdict: Verdict, *calls: Judged[Any]) -> Verdict:
    """`verdict` with the tokens and dollars that it took, and what was asked and answered."""
    usage = sum((call.usage for call in calls), Usage())
    cost = total_cost(call.cost for call in calls)
    exchanges = [judge_exchange(call.asked, call.raw) for call in calls if call.asked is not None]
    metadata = verdict.metadata
    if exchanges:
        metadata = metadata | exchanges[-1]
    if len(exchanges) > 1:
        metadata["earlierJudgeCalls"] = exchanges[:-1]
    return replace(verdict, tokens_used=usage, cost=cost, metadata=metadata)


def fact(name: str, text: str, limit: int = 4000) -> list[str]:
    """One `name: text` line for a prompt, or none if the text is blank."""
    return [f"{name}: {shorten(' '.join(text.split()), limit)}"] if text.strip() else []


def fenced(sections: Mapping[str, str]) -> str:
    """Each text between tags that it cannot close, since their names end in a hash of it.

    No tag depends on a later text. So prompts that share their first sections begin alike, and
    vendors' prompt caches apply: list the sections that vary least first.
    """
    blocks, mark = [], ""
    for name, text in sections.items():
        mark = digest(mark, text)[:8]
        blocks.append(f"<{name}-{mark}>\n{text}\n</{name}-{mark}>")
    return "\n\n".join(blocks)


def object_schema(**properties: Json) -> Json:
    """An object in the form that strict structured output demands: closed, with all required."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def without_thinking(reply: Any) -> str:
    return split_thinking(as_text(reply))[1]


def json_objects(text: str) -> list[Json]:
    """The outermost objects among a reply's prose and fences, after any `<think>` block."""
    return [found for _, found in _objects(without_thinking(text))]


def own_objects(reply: Any, under_test: str) -> list[Json]:
    """As `json_objects`, less those that the judge may only be quoting from `under_test`.

    ValueError if the judge went on to write another answer, which cannot be read.
    """
    text = without_thinking(reply)
    objects = list(_objects(text))
    if objects:
        span, last = objects[-1]
        after = text.rpartition(span)[2] if span in text else ""
        if _names_a_key(after, last):
            raise ValueError("its last answer is broken, so the one before may be a draft")
        if _END_OF_THINKING.search(after):
            raise ValueError("its only answer is in its thinking, and so may be a draft")
        if flag_in(last.get("pass")) and _ENDS_IN_A_NO.search(after):
            raise ValueError("it goes on to contradict its answer")
    if "{" not in under_test:
        return [found for _, found in objects]
    # A quotation may be verbatim but from inside something else, or whole but rewritten.
    bare, planted = _bare(under_test), {_gist(found) for _, found in _objects(under_test)}
    return [
        found for span, found in objects if _gist(found) not in planted and _bare(span) not in bare
    ]


def _names_a_key(text: str, answer: Json) -> bool:
    return any(key in answer for key in _KEY.findall(text))


def flag_in(value: Any) -> bool | None:
    """True or false, which a judge may have written as a word such as "yes"."""
    return _FLAGS.get(as_text(value).strip().lower())


def agreed(answers: list[T], key: Callable[[T], object] = lambda answer: answer) -> T:
    """The last of a reply's answers, which must not contradict each other."""
    if not answers:
        raise ValueError("it holds no answer of the judge's own in the format that was asked for")
    if any(key(answer) != key(answers[-1]) for answer in answers):
        raise ValueError("it holds answers that contradict each other")
    return answers[-1]


def _objects(text: str) -> Iterator[tuple[str, Json]]:
    if (whole := _strict_object(text)) is not None:
        yield text.strip(), whole
        return
    for span in json_spans(text, NEAR_JSON):
        with suppress(ValueError):
            parsed = parse_near_json(span)
            if isinstance(parsed, dict):
                yield span, parsed
            else:
                yield from ((to_json(item), item) for item in parsed if isinstance(item, dict))


def _strict_object(text: str) -> Json | None:
    """The object that is all of the text, as most answers are. None if it has a key twice."""
    parsed = parse_container(text)
    if not isinstance(parsed, dict) or "\\u" in text:
        return None
    # A value that a later one replaces takes its colon with it.
    return parsed if encode_json(parsed).count(b":") == text.count(":") else None


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text).lower()


def _gist(found: Json) -> str:
    return to_json(dict(sorted(found.items())))
