"""The judge to use when none was named: only ever a model at an endpoint that the run calls."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from redproof.core.calls import Kind
from redproof.core.errors import ConfigError
from redproof.core.patterns import lazy_pattern
from redproof.core.specs import ProviderSpec
from redproof.core.workspace import Workspace
from redproof.providers.account import Account
from redproof.providers.ids import family_of, model_id
from redproof.providers.vendors import VENDORS

PINNED: dict[Kind, dict[str, str]] = {
    "text": {
        "openai": "openai:chat:gpt-5.4",
        "anthropic": "anthropic:messages:claude-sonnet-4-6",
        "google": "google:gemini-3.5-flash",
        "vertex": "vertex:gemini-3.5-flash",
        "mistral": "mistral:mistral-large-latest",
        "xai": "xai:grok-4.3",
    },
    "embedding": {
        "openai": "openai:embedding:text-embedding-3-large",
        "google": "google:embedding:gemini-embedding-2",
        "vertex": "vertex:embedding:gemini-embedding-001",
        "mistral": "mistral:embedding:mistral-embed",
        "litellm": "litellm:embedding:text-embedding-3-large",
    },
    "moderation": {"openai": "openai:moderation:omni-moderation-latest"},
    "classification": {},
}

# A judge takes these from the target's config: where to connect and how to sign in. The rest, such
# as tools, a system prompt or a response format, is what is under test.
_CONNECTION = lazy_pattern(
    r"(?:api|azure|portkey|account|gateway|project)[A-Z]\w*"
    r"|headers|maxRetries|rpm|tpm|organization|project|region|credentials|profile"
    r"|accessKeyId|secretAccessKey|sessionToken|cfAigToken|inferenceProvider"
    r"|baseUrl|workspaceUrl|endpoint|domain|namespace"
)
# These say which model a name stands for, and so carry over only with that name.
_IDENTITY = ("model", "isReasoningModel", "o1", "chatCompletion")


class DefaultJudge(Struct, frozen=True):
    spec: ProviderSpec
    source: ProviderSpec
    """The provider at whose endpoint it is."""
    fallback: ProviderSpec | None = None
    """The source's own model, for a gateway that does not serve `spec`."""


def default_judge(
    called: Iterable[ProviderSpec], workspace: Workspace, kind: Kind, *, under_attack: bool = False
) -> DefaultJudge | None:
    """A vendor's pinned model where one is likely to be served, or else a model that is called.

    The user's own app is never asked. What is `under_attack` does not judge itself either, and is
    taken for an app if its own config gives its address.
    """
    accounts = _accounts_outside_apps(list(called), workspace)
    for spec, account in accounts:
        pinned = PINNED[kind].get(account.id.family)
        if pinned is None:
            continue
        judge = _at_endpoint_of(spec, pinned)
        if kind != "text" or account.at_own_address():
            return DefaultJudge(judge, spec)
        if not _is_of_same_line(account.id.model, pinned):
            continue
        if not under_attack:
            return DefaultJudge(judge, spec, fallback=_own_model(spec))
        if not (spec.env or spec.config.keys() & {"apiBaseUrl", "apiHost"}):
            return DefaultJudge(judge, spec)
    if kind == "text" and not under_attack:
        for spec, account in accounts:
            if account.id.kind == "text":
                return DefaultJudge(_own_model(spec), spec)
    return None


def _accounts_outside_apps(
    specs: list[ProviderSpec], workspace: Workspace
) -> list[tuple[ProviderSpec, Account]]:
    """The model APIs among `specs`, less any at an address that is marked as the user's app."""
    found, apps = [], set()
    for spec in specs:
        if family_of(spec) not in VENDORS:
            continue
        # What is wrong with a provider is reported when it is opened.
        with suppress(ConfigError):
            account = Account(spec, workspace)
            address = (account.moved_to() or account.vendor.base).rstrip("/")
            found.append((spec, account, address))
            if spec.app:
                apps.add(address)
    return [(spec, account) for spec, account, address in found if address not in apps]


def _is_of_same_line(model: str, pinned: str) -> bool:
    """Whether both are, say, `gpt-` models. A server of other models only speaks the protocol."""
    line = model_id(ProviderSpec(pinned)).model.partition("-")[0]
    return model.startswith(f"{line}-") and not model.startswith("gpt-oss")


def _at_endpoint_of(source: ProviderSpec, id: str, also: tuple[str, ...] = ()) -> ProviderSpec:
    config = {
        key: value
        for key, value in source.config.items()
        if _CONNECTION.fullmatch(key) or key in also
    }
    return ProviderSpec(id, config=config, env=source.env)


def _own_model(source: ProviderSpec) -> ProviderSpec:
    return _at_endpoint_of(source, source.id, _IDENTITY)


def judges_by_key(workspace: Workspace, kind: Kind) -> list[str]:
    """A ready provider id for each vendor whose key is set."""
    return [
        pinned
        for family, pinned in PINNED[kind].items()
        if any(workspace.env.get(name) for name in VENDORS[family].keys.split())
    ]
