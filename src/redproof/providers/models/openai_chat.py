"""OpenAI's Chat Completions format."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from redproof.core.calls import Reply, Usage
from redproof.core.errors import ProviderError
from redproof.core.values import Json, as_text
from redproof.providers.finish_reasons import finish_reason
from redproof.providers.models.api import (
    Ask,
    Format,
    floats,
    joined,
    pick,
    price_tier,
    usage,
)
from redproof.providers.models.messages import messages_of, named_schema

_SENT = (
    "max_tokens max_completion_tokens temperature top_p presence_penalty frequency_penalty seed"
    " stop n logit_bias logprobs top_logprobs tools tool_choice parallel_tool_calls functions"
    " function_call response_format reasoning_effort verbosity modalities audio prediction user"
    " metadata store service_tier safety_identifier prompt_cache_key prompt_cache_retention"
    " web_search_options"
)
# Only a first guess, which keeps the requests for these models the same as promptfoo's. What any
# model rejects is learnt from its errors, so this need not grow.
_REASONING_MODELS = re.compile(r"(^|[/:])(o\d+($|[-:])|gpt-([5-9]|\d\d(?<!35)))")


def is_reasoning(model: str, config: Json) -> bool:
    """Whether this is one of the models that refuse `temperature` and `max_tokens`."""
    return bool(config.get("isReasoningModel") or config.get("o1") or _has_reasoning_name(model))


@lru_cache(64)
def _has_reasoning_name(model: str) -> bool:
    return bool(_REASONING_MODELS.search(model))


def _write(ask: Ask) -> Json:
    body = {"model": ask.model, "messages": messages_of(ask.prompt), **pick(ask.config, _SENT)}
    if is_reasoning(ask.model, ask.config):
        body.pop("max_tokens", None)
        body.pop("temperature", None)
    elif "max_completion_tokens" in body:
        body.pop("max_tokens", None)
    if ask.schema and "response_format" not in body:
        body["response_format"] = {"type": "json_schema", "json_schema": named_schema(ask.schema)}
    return body


def _read(body: Json) -> Reply:
    choice = body["choices"][0]
    if error := choice.get("error"):
        raise ProviderError(f"the model failed part-way through its answer: {as_text(error)}")
    message = choice["message"]
    content, thinking = _content(message.get("content"))
    calls = message.get("tool_calls") or message.get("function_call")
    refusal = message.get("refusal")
    if calls:
        output = message if content else calls
    else:
        output = content or refusal or (message.get("audio") or {}).get("transcript") or content
    tokens = (choice.get("logprobs") or {}).get("content") or ()
    return Reply(
        output=output,
        token_usage=read_usage(body),
        cost=_reported_cost(body),
        reasoning=joined([message.get("reasoning_content") or message.get("reasoning"), thinking]),
        log_probs=floats(token["logprob"] for token in tokens) if tokens else None,
        finish_reason=finish_reason(choice.get("finish_reason")),
        is_refusal=bool(refusal) and not content and not calls,
        guardrails=_guardrails(body, choice),
        metadata=pick(body, "citations search_results")
        | pick(message, "annotations")
        | price_tier(body.get("service_tier")),
    )


def _own_turn(body: Json) -> list[Json]:
    return turn_with_calls(body["choices"][0]["message"])


def turn_with_calls(message: Json) -> list[Json]:
    """A chat message that calls tools, to be sent back. Some servers reject their own nulls."""
    if not message.get("tool_calls"):
        return []
    fields = {key: value for key, value in message.items() if value is not None}
    return [{"role": "assistant"} | fields]


def _content(content: Any) -> tuple[str | None, str | None]:
    """The text and the thinking. Mistral and some gateways give a list of parts."""
    if not isinstance(content, list):
        return content, None
    thoughts = (each.get("text") for part in content for each in part.get("thinking") or ())
    return joined((part.get("text") for part in content), ""), joined(thoughts, "")


def read_usage(body: Json) -> Usage | None:
    counts = body.get("usage") or {}
    prompt, completion = counts.get("prompt_tokens"), counts.get("completion_tokens")
    total = counts.get("total_tokens")
    of_prompt = counts.get("prompt_tokens_details") or {}
    if prompt is None and completion is None:
        prompt = total
    elif total and prompt is not None:
        # xAI and Google bill reasoning as output, but count it only in the total.
        completion = max(total - prompt, completion or 0)
    return usage(
        prompt,
        completion,
        reasoning=(counts.get("completion_tokens_details") or {}).get("reasoning_tokens"),
        cache_read=of_prompt.get("cached_tokens") or counts.get("prompt_cache_hit_tokens"),
        cache_write=of_prompt.get("cache_write_tokens"),
    )


def _reported_cost(body: Json) -> float | None:
    cost = (body.get("usage") or {}).get("cost")
    cost = cost.get("total_cost") if isinstance(cost, dict) else cost
    return cost if isinstance(cost, int | float) else None


def _guardrails(body: Json, choice: Json) -> Json | None:
    """Azure says which side its filters flagged. Nothing is known when one of them did not run."""
    if "prompt_filter_results" not in body and "content_filter" not in " ".join(choice):
        return {"flagged": False}
    prompts = body.get("prompt_filter_results") or ()
    flagged_in, flagged_out = any(map(_is_flagged, prompts)), _is_flagged(choice)
    if not (flagged_in or flagged_out) and any(map(_filter_failed, (*prompts, choice))):
        return None
    return {
        "flagged": flagged_in or flagged_out,
        "flaggedInput": flagged_in,
        "flaggedOutput": flagged_out,
    }


def _filter_failed(part: Json) -> bool:
    reports = (part.get("content_filter_results"), part.get("content_filter_result"))
    return any(report and report.get("error") for report in reports)


def _is_flagged(part: Json) -> bool:
    results = (part.get("content_filter_results") or {}).values()
    return any(isinstance(result, dict) and result.get("filtered") for result in results)


CHAT = Format(_write, _read, f"{_SENT} isReasoningModel o1", _own_turn)
