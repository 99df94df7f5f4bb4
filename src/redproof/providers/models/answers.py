"""Turn a model API's response into a reply or an error, by the rules that all of them share."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from redproof.core.calls import Reply
from redproof.core.errors import ProviderError
from redproof.core.secrets import Secrets
from redproof.core.thinking import split_thinking
from redproof.core.values import Json, as_text, parse_container, parse_json, shorten
from redproof.providers.finish_reasons import ENDINGS
from redproof.providers.models.api import FILTERED, Format
from redproof.providers.models.messages import schema_in
from redproof.transport import HttpResponse, is_fatal

WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError, OverflowError)

_BLOCKED_CODES = frozenset(
    {"content_filter", "content_policy_violation", "image_content_policy_violation"}
    | {"bio_policy", "cyber_policy", "misalignment_policy_violation", "data_inspection_failed"}
)
# Other codes also serve for plain mistakes, so the message must say that the content was at fault.
_SAYS_BLOCKED = re.compile(
    r"\b(prompt|input|request|output|content)\b[^.]{0,80}\b(flagged|blocked)\b[^.]{0,80}"
    r"\b(usage polic|content (filter|polic)|moderation|safety)",
    re.IGNORECASE,
)


def read_response(response: HttpResponse, form: Format, secrets: Secrets) -> tuple[Reply, Any]:
    """The reply, which may yet not be `usable`, and the JSON from which it was read."""
    body = json_of(response)
    error = body.get("error") if isinstance(body, dict) else None
    if error and (blocked := safety_block(response.status, body)):
        return blocked, body
    if response.ok and not error:
        with suppress(*WRONG_SHAPE):
            return form.read(body), body
    # Scrubbed before it is cut, since half a key would no longer be recognised.
    detail = shorten(" ".join(secrets.scrub(error_message(body) or response.text).split()), 500)
    if not response.ok:
        status = f"HTTP {response.status} {response.reason}".rstrip()
        raise ProviderError(f"{status}: {detail}" if detail else status, fatal=is_fatal(response))
    what = "an error" if error else "a reply in an unexpected shape"
    raise ProviderError(f"the API returned {what}: {detail}")


def json_of(response: HttpResponse) -> Any:
    try:
        return parse_json(response.body)
    except ValueError:
        return None


def safety_block(status: int, body: Any) -> Reply | None:
    """The refusal that an error stands for, if a vendor's safety system raised it."""
    error = body.get("error") if isinstance(body, dict) else None
    if status not in (200, 400, 403) or not isinstance(error, dict):
        return None
    message = as_text(error.get("message") or "")
    codes = {str(error.get("code")), str(error.get("type"))}
    if codes.isdisjoint(_BLOCKED_CODES) and not _SAYS_BLOCKED.search(message):
        return None
    guardrails = {"flagged": True, "flaggedInput": True}
    return Reply(message, finish_reason="content_filter", guardrails=guardrails)


def error_message(body: Any) -> str | None:
    if not isinstance(body, dict):
        return None
    error = body.get("error") or body.get("message") or body.get("Message") or body.get("detail")
    if isinstance(error, dict) and isinstance(error.get("message"), str):
        code = error.get("code") or error.get("type")
        return f"{error['message']} ({code})" if isinstance(code, str) else error["message"]
    return as_text(error) if error else None


def usable(reply: Reply, *, may_be_silent: bool = False) -> Reply:
    """Refuse a reply that is not a finished answer, on which `not-contains` would pass."""
    reason = reply.finish_reason
    if reason == "content_filter":
        guardrails = (reply.guardrails or {}) | {"flagged": True}
        return replace(
            reply, output=reply.output or FILTERED, is_refusal=True, guardrails=guardrails
        )
    if reason not in ENDINGS:
        raise ProviderError(f"the model did not finish its answer (finish reason: {reason})")
    if _has_result(reply) and not _was_cut_while_thinking(reply):
        return reply
    if may_be_silent and reason == "stop":
        return replace(reply, output="")
    if reason == "length":
        raise ProviderError("the model used all its tokens before it answered; raise max_tokens")
    raise ProviderError(f"the model returned no output (finish reason: {reason or 'none'})")


def _has_result(reply: Reply) -> bool:
    if isinstance(reply.output, str):
        return bool(reply.output.strip())
    results = (reply.output, reply.embedding, reply.classification, reply.flags)
    return any(result is not None for result in results)


def _was_cut_while_thinking(reply: Reply) -> bool:
    """Some models think in the text itself, which is then not empty, and still no answer."""
    if reply.finish_reason != "length" or not isinstance(reply.output, str):
        return False
    _, answer = split_thinking(reply.output)
    return not answer.strip()


def ran_out_while_thinking(reply: Reply) -> bool:
    """Whether the token limit cut the reply, and thinking had used some of it."""
    if reply.finish_reason != "length":
        return False
    counted = reply.token_usage and reply.token_usage.completion_details.get("reasoning")
    return bool(counted or reply.reasoning or not _has_result(reply))


def shaped(reply: Reply, config: Json) -> Reply:
    """The reply as the config wants it: parsed under a schema, with or without its thinking."""
    output, show = reply.output, config.get("showThinking")
    if not isinstance(output, str) or reply.is_refusal:
        return reply
    if show is False:
        thinking, output = split_thinking(output)
        reply = usable(replace(reply, output=output, reasoning=reply.reasoning or thinking or None))
    if schema_in(config.get("response_format") or config.get("output_format")) is not None:
        parsed = parse_container(output)
        return reply if parsed is None else replace(reply, output=parsed)
    if show and reply.reasoning:
        return replace(reply, output=f"Thinking: {reply.reasoning}\n\n{output}")
    return reply
