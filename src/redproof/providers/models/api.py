"""What a dialect tells `Model` about its API, and the pieces from which formats are made."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, TypeVar

from msgspec import Struct

from redproof.core.calls import Reply, Usage
from redproof.core.errors import ConfigError
from redproof.core.values import Json
from redproof.providers.account import Account
from redproof.transport import Exchange, HttpRequest

T = TypeVar("T")
Signer = Callable[[HttpRequest], Awaitable[HttpRequest]]

FILTERED = "Content filtered by provider"
CACHE_READ, CACHE_WRITE = "cacheReadInputTokens", "cacheCreationInputTokens"
CACHE_WRITE_1H = "cacheCreation1hInputTokens"
"""The part of `CACHE_WRITE` that is kept for an hour, at a higher price."""

_STANDARD_TIERS = (
    "default",
    "auto",
    "standard",
    "on_demand",
    "global",
    "not_available",
    "standard_only",
    "unspecified",
    # Its price is a share of the standard one, which `Model` applies.
    "batch",
)


class Ask(Struct, frozen=True):
    model: str
    prompt: str
    config: Json
    """The defaults, the provider's config and this call's, with files loaded and vars filled."""
    schema: Json | None = None


class Format(Struct, frozen=True):
    """A request body and its reply. `read` may assume the documented shape."""

    write: Callable[[Ask], Json]
    read: Callable[[Any], Reply]
    keys: str = ""
    """The config keys that `write` reads."""
    own_turn: Callable[[Any], list[Json]] = lambda body: []
    """A reply that calls tools, as messages that `write` sends back whole. Else no messages."""
    defaults: Callable[[Json, Json], Json] = lambda defaults, config: defaults
    """What to add to a config, given the API's defaults."""


class Api(Struct, frozen=True):
    model: str
    url: str
    format: Format
    headers: Mapping[str, str] = {}
    defaults: Json = {}
    sign: Signer | None = None
    """Adds the credentials that expire, and that are therefore no part of a cache key."""
    via: Exchange | None = None


Dialect = Callable[[Account], Api]


def for_mode(account: Account, choices: Mapping[str, T], default: str) -> T:
    """The choice for the mode that the id names."""
    family, mode = account.id.family, account.id.mode or default
    if mode not in choices:
        hint = " or ".join(f"{family}:{each}:<model>" for each in choices)
        raise ConfigError(f"{family} has no {mode} API", hint=hint)
    return choices[mode]


def pick(config: Json, keys: str) -> Json:
    """The values of `keys` that are set. `a>b` sends `a` as `b`, and a later key wins."""
    given = _renames_among(keys, tuple(config.keys()))
    if not given:
        return {}
    return {sent: value for key, sent in given if (value := config[key]) is not None}


@lru_cache(256)
def _renames_among(keys: str, given: tuple[str, ...]) -> list[tuple[str, str]]:
    """A vendor takes dozens of keys, and a run's calls set the same few."""
    return [(key, sent) for key, sent in renames(keys) if key in given]


@cache
def renames(keys: str) -> list[tuple[str, str]]:
    return [(key.partition(">")[0], key.rpartition(">")[2]) for key in keys.split()]


def present(**fields: Any) -> Json:
    """The fields that are not empty."""
    return {name: value for name, value in fields.items() if value}


def usage(
    prompt: Any,
    completion: Any,
    *,
    reasoning: Any = 0,
    cache_read: Any = 0,
    cache_write: Any = 0,
    cache_write_1h: Any = 0,
) -> Usage | None:
    """None when the API counted nothing, so that no cost is made up."""
    if prompt is None and completion is None:
        return None
    prompt, completion = int(prompt or 0), int(completion or 0)
    details = {
        "reasoning": reasoning,
        CACHE_READ: cache_read,
        CACHE_WRITE: cache_write,
        CACHE_WRITE_1H: cache_write_1h,
    }
    counts = {name: int(count) for name, count in details.items() if count}
    return Usage(prompt, completion, 0, prompt + completion, 1, counts)


def price_tier(*names: Any) -> Json:
    """A reply's metadata for the first of these service tiers that is not the standard one."""
    for name in names:
        if isinstance(name, str) and name and name.lower() not in _STANDARD_TIERS:
            return {"serviceTier": name}
    return {}


def joined(texts: Iterable[str | None], between: str = "\n\n") -> str | None:
    return between.join(filter(None, texts)) or None


def floats(values: Iterable[Any] | None) -> list[float] | None:
    return [float(value) for value in values or () if value is not None] or None
