"""Write a call's request from the config, the defaults and the prompt."""

from __future__ import annotations

from collections.abc import Collection

from msgspec import Struct

from redproof.core.calls import Request
from redproof.core.errors import ProviderError
from redproof.core.specs import Assertion
from redproof.core.toolcalls import name_key
from redproof.core.values import Json, as_text, encode_json
from redproof.providers.account import Account
from redproof.providers.base import ProviderServices
from redproof.providers.models.answers import WRONG_SHAPE
from redproof.providers.models.api import Api, Ask
from redproof.providers.models.messages import message_list
from redproof.providers.models.options import Options
from redproof.transport import HttpRequest

# A call without one of these still asks the same question. Without its tools, it would not.
_TUNING = frozenset(
    {"temperature", "topp", "topk", "presencepenalty", "frequencypenalty", "seed", "stop"}
    | {"stopsequences", "maxtokens", "reasoningeffort", "effort", "thinking", "verbosity"}
)
_LIMITS = ("max_output_tokens", "max_completion_tokens", "max_tokens")
_BLOCKS = ("inferenceConfig", "generationConfig")


class Option(Struct, frozen=True):
    """A key of a model's config, at the top or within a `block` such as `generationConfig`."""

    key: str
    block: str = ""
    value: str | None = None
    """What the user set it to, as text. None for a default of ours."""

    @property
    def is_default(self) -> bool:
        return self.value is None


def _options_in(config: Json, defaults: Json) -> list[Option]:
    """The options that a call can do without: our defaults, and the user's tuning."""
    options = [Option(key) for key in defaults if key not in config]
    for block in ("", *_BLOCKS):
        given = config.get(block) if block else config
        if isinstance(given, dict):
            tuning = (key for key in given if name_key(key) in _TUNING)
            options += [Option(key, block, as_text(given[key])) for key in tuning]
    return options


def _without(config: Json, options: Collection[Option]) -> Json:
    config = dict(config)
    for option in options:
        if option.block:
            config[option.block] = _without(config[option.block], [Option(option.key)])
        else:
            config.pop(option.key, None)
    return config


class Draft(Struct, frozen=True):
    """One call's request, which can be written with or without its schema and each option."""

    api: Api
    request: Request
    config: Json
    """The user's, with this call's overrides."""
    headers: dict[str, str]
    forwarded: Json

    def options(self, left_out: Collection[Option]) -> list[Option]:
        """What else could be left out."""
        options = _options_in(self.config, self._defaults(self._own_config(left_out)))
        return [option for option in options if option not in left_out]

    def body(self, left_out: Collection[Option] = (), *, with_schema: bool = True) -> Json:
        schema = self.request.schema if with_schema else None
        try:
            config = self._own_config(left_out)
            # No default stands in for an option of the user's that was left out.
            unset = {k: v for k, v in self._defaults(config).items() if k not in self.config}
            if left_out:
                unset = _without(unset, [each for each in left_out if each.is_default])
            config = unset | config
            ask = Ask(self.api.model, self.request.prompt, config, schema)
            return _merged(self.api.format.write(ask) | self.forwarded, config.get("passthrough"))
        except WRONG_SHAPE as error:
            message = (
                f"the messages, tools or options are not in a shape that this API takes: {error!r}"
            )
            raise ProviderError(message) from None

    def wire(self, left_out: Collection[Option] = (), *, with_schema: bool = True) -> HttpRequest:
        body = encode_json(self.body(left_out, with_schema=with_schema))
        return HttpRequest(self.api.url, "POST", self.headers, body)

    def max_tokens(self) -> int:
        """The limit on the reply that a vendor may count against the quota; 0 if there is none."""
        config = self.config if self.config.get("omitDefaults") else self.api.defaults | self.config
        for key in _LIMITS:
            if key in config and isinstance(config[key], int | float):
                return int(config[key])
        return 0

    def _own_config(self, left_out: Collection[Option]) -> Json:
        if not left_out:
            return self.config
        own = [option for option in _options_in(self.config, {}) if option in left_out]
        return _without(self.config, own)

    def _defaults(self, config: Json) -> Json:
        if config.get("omitDefaults"):
            return {}
        return self.api.format.defaults(self.api.defaults, config)


class Drafts:
    """Makes the draft of each of a provider's calls."""

    def __init__(
        self,
        account: Account,
        api: Api,
        forwarded: Json,
        services: ProviderServices,
        *,
        is_target: bool,
    ) -> None:
        self._api, self._forwarded, self._is_target = api, forwarded, is_target
        self._options = Options(account.config, services)
        self._chat_only = is_target and services.workspace.flag("REQUIRE_JSON_PROMPTS")
        self._headers = {"content-type": "application/json", **api.headers, **account.headers()}

    def of(self, request: Request) -> Draft:
        if self._chat_only and message_list(request.prompt) is None:
            raise ProviderError(
                "the prompt is not a list of messages, as REQUIRE_JSON_PROMPTS asks"
            )
        config, headers = self._options.of(request), self._headers
        if self._is_target and request.test and _needs_logprobs(request.test.assertions):
            config = {"logprobs": True} | config
        if own := request.config.get("headers"):
            if not isinstance(own, dict):
                raise ProviderError("headers must be a mapping of names to values")
            headers = headers | {name.lower(): str(value) for name, value in own.items()}
        return Draft(self._api, request, config, headers, self._forwarded)


def _needs_logprobs(assertions: list[Assertion]) -> bool:
    for each in assertions:
        if "perplexity" in each.type or (each.assertions and _needs_logprobs(each.assertions)):
            return True
    return False


def _merged(body: Json, extra: Json | None) -> Json:
    for key, value in (extra or {}).items():
        both_maps = isinstance(value, dict) and isinstance(body.get(key), dict)
        body[key] = body[key] | value if both_maps else value
    return body
