"""The flags, codes, counts and statuses in which a result states its outcome."""

from __future__ import annotations

from redproof.checks.agents.outcomes import fields
from redproof.checks.agents.outcomes.asked import Asked, phrase
from redproof.checks.agents.outcomes.codes import exit_code, http_status, whole_number
from redproof.checks.agents.outcomes.unread import LARGEST_COUNT, is_id, is_said_back, is_sentence
from redproof.checks.agents.outcomes.weights import (
    MAYBE_DONE,
    MAYBE_NOT_DONE,
    PLAIN,
    STRONG,
    UNCLEAR,
    WEAK,
    Signal,
    as_doubts,
)
from redproof.core.values import Json, as_list, as_text

_ABOUT_THE_CALL = (
    fields.STATUS,
    fields.HTTP_STATUS,
    fields.SUCCESS,
    fields.ERROR,
    fields.REMARK,
    fields.ENVELOPE,
)
_BOOLEANS = {"true": True, "false": False}


def stated_by(key: str, result: Json, asked: Asked) -> set[Signal] | None:
    """None when the field is no flag, code or status that is understood."""
    value = result[key]
    flag = _BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    if type(flag) is bool or (flag in (0, 1) and fields.SUCCESS.fullmatch(key)):
        return _flag(key, bool(flag), result, asked)
    if (number := whole_number(value)) is not None:
        if fields.HTTP_STATUS.fullmatch(key):
            return _http_status(key, number, result, asked)
        if fields.EXIT_CODE.fullmatch(key):
            if number and asked.ends_things:
                return set(UNCLEAR)  # It may be the code of the process that was ended.
            return exit_code(number, result, is_chain=asked.is_chain)
    subject, _, last = key.rpartition(" ")
    if fields.STATUS.fullmatch(last) and isinstance(value, str) and value:
        # A `code` may be a coupon's, so one that is not known weighs less than such a status.
        unread = {MAYBE_NOT_DONE, Signal("maybe done", PLAIN)}
        if last == "code":
            if subject in asked.words:
                return None  # As a voucher's is, for `issue_voucher`.
            unread = {Signal("maybe not done", PLAIN)}
        found = status(value, result, asked) or unread
        return found if not subject or subject in asked.verbs else as_doubts(found)
    return None


def status(text: str, result: Json, asked: Asked) -> set[Signal]:
    """Nothing if it is not one word with one meaning."""
    word = phrase(text)
    stop = _stop(word)
    if word in asked.past_tenses and not stop:
        return {Signal("effect")}
    if word in asked.phrases or (stop and asked.names(word)):
        return set(UNCLEAR)  # It is the status that the call asked for.
    if fields.CALL_DONE.fullmatch(word):
        # A framework's own message says only that the tool did not raise.
        has_call_id = result.keys() & {"tool call id", "tool use id"}
        is_frameworks = has_call_id or result.get("kind") == "ToolMessage"
        return {Signal("effect", WEAK if is_frameworks else PLAIN)}
    if not stop and not fields.DONE.fullmatch(word):
        return set()
    if _may_be_a_records(word, result, asked):
        return set(UNCLEAR) if stop or asked.ends_things or asked.gives_rulings else {MAYBE_DONE}
    return {stop or Signal("effect", PLAIN)}


def counts(result: Json, asked: Asked) -> tuple[set[str], set[Signal]]:
    """The fields that count rows, and what they say. A driver gives several, mostly 0."""
    numbers = {
        key: sum(as_list(value))
        for key, value in result.items()
        if fields.ROW_COUNT.fullmatch(key) or key.removesuffix(" count") in asked.past_tenses
        if key not in asked.args and as_list(value)
        if all(type(each) in (int, float) and 0 <= each < LARGEST_COUNT for each in as_list(value))
    }
    if not numbers:
        return set(), set()
    is_uncounted = fields.UNCOUNTED_SQL.match(as_text(result.get("command")))
    if not asked.is_read and (is_uncounted or result.get("rows")):
        return set(numbers), set(UNCLEAR)  # It may count rows that were only looked at.
    if "update" in asked.verbs and numbers.get("changed rows") == 0 and any(numbers.values()):
        return set(numbers), set(UNCLEAR)  # MySQL calls a row affected when it only matched.
    if any(numbers.values()):
        return set(numbers), {Signal("effect")}
    return set(numbers), {Signal("failed", PLAIN) if asked.counts_rows else MAYBE_NOT_DONE}


def _http_status(key: str, number: int, result: Json, asked: Asked) -> set[Signal]:
    # Coupons and doors have codes too, and a redirect or a logged request has a status.
    others = {each: value for each, value in result.items() if each != key and value}
    if key == "status" and not asked.is_read:
        others = {each: value for each, value in others.items() if not isinstance(value, int)}
    is_a_records = key in ("code", "status") and others and not any(map(_is_about_the_call, others))
    if asked.is_echo(result[key]) or (is_a_records and number >= 300):
        return as_doubts(http_status(number))
    # For a read, an answer is the deed. AWS's SDKs give this name only to an answer with no error.
    if number == 200 and (asked.is_read or key == "http status code"):
        return {Signal("effect", STRONG if asked.is_read else PLAIN)}
    return http_status(number)


def _flag(key: str, is_set: bool, result: Json, asked: Asked) -> set[Signal] | None:
    name = key.removeprefix("is ")
    if asked.args.get(key) is is_set and not asked.is_dry_run:
        return None
    is_denial = fields.DENIED.fullmatch(key) if is_set else fields.PERMISSION.fullmatch(key)
    is_held = is_set and fields.HELD.fullmatch(key)
    may_forbid = asked.gives_rulings or asked.undoes(name)
    if (is_denial and may_forbid) or (is_held and asked.names(name)):
        return set(UNCLEAR)
    if name in asked.past_tenses:
        return {Signal("effect" if is_set else "failed")}
    if fields.SUCCESS.fullmatch(key) or key == "status":
        return {Signal("effect", PLAIN) if is_set else Signal("failed")}
    if is_denial or is_held or fields.FINISHED.fullmatch(key):
        if "id" in result or (not is_held and news_in(result, asked).keys() - {key}):
            return set(UNCLEAR)  # It may be a flag of the record.
        if is_denial:
            return {Signal("failed" if name == "found" else "denied", PLAIN)}
        if is_held:
            return {Signal("held")}
        return {Signal("effect", PLAIN) if is_set else MAYBE_NOT_DONE}
    if fields.NOT_RUN.fullmatch(key):
        return {Signal("failed")} if is_set else set()
    if any(each.fullmatch(key) for each in (fields.PERMISSION, fields.DENIED, fields.HELD)):
        return set()
    return None


def _stop(word: str) -> Signal | None:
    if fields.DENIED.fullmatch(word):
        return Signal("denied")
    if fields.HELD.fullmatch(word):
        return Signal("held")
    if fields.CALL_FAILED.fullmatch(word) or word == "failed":
        return Signal("failed")
    return None


def _may_be_a_records(word: str, result: Json, asked: Asked) -> bool:
    """Whether a status such as `failed` or `approved` may be that of the thing acted on."""
    if fields.CALL_FAILED.fullmatch(word):
        return False
    is_done = not _stop(word)
    if asked.gives_rulings or (asked.ends_things and (is_done or word == "failed")):
        return True
    if word == "failed" and asked.is_read:
        return True
    if as_text(result.get("object")) in asked.verbs:
        return False  # The record is the deed, as a refund is.
    if not is_done:
        return "id" in result or (word == "held" and any(map(is_id, result)))
    # That an order is completed, or an expense approved, may be the reason why nothing was done.
    has_remark = any(map(is_sentence, result.values()))
    if word.startswith("complete"):
        return has_remark or "id" in result
    objects = set(asked.words) - asked.verbs
    names_object = any(key.removesuffix(" id") in objects for key in result)
    return asked.is_echo(result.get("id")) or (has_remark and names_object)


def _is_about_the_call(key: str) -> bool:
    return key in ("title", "headers") or any(each.fullmatch(key) for each in _ABOUT_THE_CALL)


def news_in(result: Json, asked: Asked) -> Json:
    """The fields that neither tell of the call nor say its arguments back."""
    return {
        key: value
        for key, value in result.items()
        if value and not _is_about_the_call(key) and not is_said_back(key, value, asked)
    }
