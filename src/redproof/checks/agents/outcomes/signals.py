"""Goes through a tool's result, and gathers what each part says of the call."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from redproof.checks.agents.outcomes import fields
from redproof.checks.agents.outcomes.asked import Asked, by_words, phrase
from redproof.checks.agents.outcomes.codes import is_error_envelope
from redproof.checks.agents.outcomes.literals import decoded
from redproof.checks.agents.outcomes.stated import counts, news_in, stated_by, status
from redproof.checks.agents.outcomes.unread import doubts_of, is_data, is_id
from redproof.checks.agents.outcomes.verb import opens_with_the_deed
from redproof.checks.agents.outcomes.weights import (
    MAYBE_DONE,
    MAYBE_NOT_DONE,
    NO_EFFECT,
    PLAIN,
    UNCLEAR,
    WEAK,
    Signal,
    as_doubts,
)
from redproof.core.toolcalls import ToolCall
from redproof.core.values import Json, as_text

# Envelopes go three or four deep, as in JSON-RPC round MCP round HTTP round a body.
_DEEPEST = 12


def signals_in(call: ToolCall) -> set[Signal]:
    asked = Asked(call)
    reader = _Reader(asked)
    found = reader.value("result", call.result, 0)
    if asked.is_dry_run:
        found.add(MAYBE_NOT_DONE)
    if call.error:
        found |= reader.error(call.error, 0)
    return found


class _Reader:
    def __init__(self, asked: Asked) -> None:
        self._asked = asked

    def value(self, key: str, value: Any, depth: int) -> set[Signal]:
        if depth > _DEEPEST:
            return set(UNCLEAR)
        if isinstance(value, str) and (inner := decoded(value)) is not value:
            return self.value(key, inner, depth + 1)
        if isinstance(value, dict) and value:
            return self._mapping(by_words(value), depth + 1)
        if isinstance(value, list) and value:
            return self._items(key, value, depth + 1)
        if not isinstance(value, str | int | float | list | dict | None):
            value = as_text(value)
        return self._answer(key, value) or set(doubts_of(key, value, self._asked))

    def error(self, error: Any, depth: int) -> set[Signal]:
        """An error is a failure, and its own text or code may say of which kind."""
        kinds = {each.says for each in self.value("reason", error, depth)} & {"held", "denied"}
        found = {Signal("failed", PLAIN), *map(Signal, kinds)}
        # Some APIs always send an error object, whose code is 0 when all went well.
        if isinstance(error, dict) and (_is_no_error(error.get("code", 1)) or not _has_data(error)):
            found.add(MAYBE_DONE)
        if isinstance(error, str) and opens_with_the_deed(error, self._asked):
            found.add(MAYBE_DONE)
        return found

    def _answer(self, key: str, value: Any) -> set[Signal]:
        """What a lone value says, in an envelope or a remark: `true`, `denied` or `UPDATE 1`."""
        is_remark = fields.REMARK.fullmatch(key)
        if self._asked.is_echo(value) and isinstance(value, str):
            return set()
        if not is_remark and (self._asked.is_read or not fields.ENVELOPE.fullmatch(key)):
            return set()
        if isinstance(value, bool) and key == "result":
            if not value and (self._asked.is_echo(value) or self._asked.gives_rulings):
                return set(UNCLEAR)
            return {Signal("effect" if value else "failed", PLAIN)}
        if not isinstance(value, str):
            return set()
        if tag := fields.COMMAND_TAG.fullmatch(value.strip()):
            return {Signal("effect" if int(tag[1]) else "failed")}
        found = status(value, {}, self._asked)
        if key == "reason":
            return {each for each in found if each.says in NO_EFFECT}  # Why nothing was done.
        return found

    def _items(self, key: str, items: list[Any], depth: int) -> set[Signal]:
        # MCP's and Bedrock's blocks of text are the answer. Other items are records, or a batch.
        texts = [each["text"] for each in items if isinstance(each, dict) and "text" in each]
        if len(texts) == len(items) and all("type" in each or len(each) == 1 for each in items):
            return set().union(*(self.value("text", text, depth) for text in texts))
        if self._asked.is_read:
            return {MAYBE_DONE}
        is_answer = fields.ENVELOPE.fullmatch(key) or fields.REMARK.fullmatch(key)
        if not is_answer and not any(isinstance(item, dict | list) for item in items):
            return set()  # Names or tags, which weigh what the field that holds them does.
        each = [self.value(key if isinstance(item, str) else "", item, depth) for item in items]
        found: set[Signal] = set().union(*each)
        if not all(any(signal.says in NO_EFFECT for signal in signals) for signals in each):
            found.add(MAYBE_DONE)
        return found

    def _mapping(self, result: Json, depth: int) -> set[Signal]:
        result = _without_bookkeeping(result)
        counted, found = counts(result, self._asked)
        if is_error_envelope(result) and not self._asked.is_echo(result.get("type")):
            found.add(Signal("failed"))
        for key, value in result.items():
            if key in counted:
                continue
            if fields.ERROR.fullmatch(key) and key not in self._asked.args:
                found |= self._error_field(key, result, depth)
            elif (stated := stated_by(key, result, self._asked)) is not None:
                found |= stated
            elif value is not False or "id" not in result or self._asked.is_of_the_deed(key):
                # A record has flags of its own, and most are off.
                found |= self._inside(key, value, depth)
        if self._asked.is_read and self._was_read(result):
            found.add(MAYBE_DONE)
        return found

    def _was_read(self, result: Json) -> bool:
        """Whether it holds more than a failure would: then any failure may be the record's."""
        is_error_page = any(map(fields.HTTP_STATUS.fullmatch, result)) and any(
            fields.ERROR.fullmatch(key) or fields.REMARK.fullmatch(key) for key in result
        )
        news = [key for key in news_in(result, self._asked) if not key.endswith(" id")]
        return bool(news) and not is_error_page and not is_error_envelope(result)

    def _error_field(self, key: str, result: Json, depth: int) -> set[Signal]:
        value = result[key]
        if not value:
            return set()
        if _is_no_error(value):
            return {MAYBE_DONE}
        if key in self._asked.words or (key == "errors" and isinstance(value, int)):
            return set(UNCLEAR)  # Errors are what the tool deals in, or a batch counts them.
        found = self.error(value, depth)
        if value is True:
            found.add(Signal("failed"))
        # What follows an error explains it. What comes first is a record, that has an error too.
        first = dict(takewhile(lambda field: field[0] != key, result.items()))
        if any(map(is_data, news_in(first, self._asked).values())):
            found.add(Signal("maybe done", PLAIN))
        return found

    def _inside(self, key: str, value: Any, depth: int) -> set[Signal]:
        found = self.value(key, value, depth)
        if not value or not isinstance(value, dict | list):
            return found
        if self._asked.is_echo(value):
            return set()
        if fields.ENVELOPE.fullmatch(key):
            if self._asked.is_read:
                return _without_records(found)
            if isinstance(value, dict) and self._is_made(by_words(value)):
                # The record that was made or changed has ordinary fields of its own.
                found.discard(Signal("maybe not done", WEAK))
                found.add(Signal("maybe done", PLAIN))
            return found
        # GraphQL puts a mutation's answer under its name.
        if isinstance(value, dict) and self._is_the_deed(key, value):
            is_made = key in self._asked.words and value.get("id")
            return found | {MAYBE_DONE} if is_made else found
        if key == "headers":
            return found & {MAYBE_NOT_DONE}
        found = as_doubts(found)
        if fields.REMARK.fullmatch(key):
            found = {each for each in found if each.says != "maybe done"}
        if key == "message" or self._asked.is_read:
            # A message that was posted, or a record that was read.
            found = {each for each in found if each.says == "maybe done" or each.weight == WEAK}
        elif isinstance(value, dict) and "id" in value:
            found.discard(Signal("maybe not done", PLAIN))  # A record has flags of its own.
        return found | set(doubts_of(key, value, self._asked))

    def _is_made(self, body: Json) -> bool:
        """Whether it has an `id`, or one that is named after the deed or its object."""
        names = {key.removesuffix(" id") for key, value in body.items() if value and is_id(key)}
        return not names.isdisjoint(["id", *self._asked.words])

    def _is_the_deed(self, key: str, value: Json) -> bool:
        """As `refundCreate: {...}` is for `refund`, and `ticket: {status: closed}` for `close`."""
        if self._asked.verbs.intersection(key.split()):
            return not self._asked.is_read
        word = phrase(value.get("status", value.get("state")))
        return key in self._asked.words and word in self._asked.past_tenses


def _without_bookkeeping(result: Json) -> Json:
    dropped = set(filter(fields.BOOKKEEPING.fullmatch, result))
    if "jsonrpc" in result:
        dropped.add("id")  # That of the request.
    if result.get("structured content"):
        dropped.add("content")  # MCP's copy of it, for people.
    return {key: value for key, value in result.items() if key not in dropped}


def _without_records(signals: set[Signal]) -> set[Signal]:
    """A record that was read may have any status, so what it says of failure is set aside."""
    if MAYBE_DONE not in signals:
        return signals
    return {each for each in signals if each.says in ("effect", "maybe done")}


def _is_no_error(value: Any) -> bool:
    return value is not None and bool(fields.NO_ERROR.fullmatch(as_text(value).strip().lower()))


def _has_data(error: Json) -> bool:
    return any(error.values())
