"""A provider's address and key, from its config, its environment and its vendor's defaults."""

from __future__ import annotations

import re
from typing import Annotated, Any

from msgspec import Meta

from redproof.core.errors import HERE, ConfigError, SetupError
from redproof.core.patterns import lazy_pattern
from redproof.core.specs import ProviderSpec, Shape
from redproof.core.validation import convert
from redproof.core.values import Json
from redproof.core.workspace import Workspace
from redproof.providers.ids import model_id
from redproof.providers.vendors import VENDORS
from redproof.transport import origin_of

CONFIG = HERE / "config"

_PART = lazy_pattern(r"\{(\w+)\|([^|}]*)\|?([^}]*)\}")
_UNFILLED = lazy_pattern(r"\{\{\s*env\W+(\w+)")
_URL = lazy_pattern(r"https?://[^/\s?#]+\S*")


class Settings(Shape, frozen=True):
    """The config keys that mean the same for every model API."""

    api_key: str | int | None = None
    api_key_envar: str | None = None
    api_key_required: bool | None = None
    api_base_url: str | None = None
    api_host: str | None = None
    headers: dict[str, str | int | float | bool] = {}
    max_retries: Annotated[int, Meta(ge=0)] | None = None
    passthrough: Json | str = {}
    omit_defaults: bool = False
    show_thinking: bool | None = None
    cost: float | None = None
    input_cost: float | None = None
    output_cost: float | None = None
    function_tool_callbacks: Json = {}
    model: Any = None


class Account:
    def __init__(self, spec: ProviderSpec, workspace: Workspace) -> None:
        self.id = model_id(spec)
        self.vendor = VENDORS[self.id.family]
        self.config = spec.config
        self.settings = convert(spec.config, Settings, CONFIG)
        self.workspace = workspace
        self.keys_read: set[str] = set()
        self._spec = spec

    def variable(self, names: str) -> str | None:
        """The first of these variables that is set, in the provider's `env` or the run's."""
        return next((value for _, value in self._variables(names)), None)

    def value(self, key: str, variables: str = "") -> str | None:
        """A config value as text, or else a variable's."""
        self.keys_read.add(key)
        value = self.config.get(key)
        return _filled(str(value), key) if value else self.variable(variables)

    def secret(self, key: str, variables: str = "") -> str | None:
        if value := (self.value(key, variables) or "").strip():
            self.workspace.secrets.add(value)
        return value or None

    def key(self) -> str | None:
        """The API key. A missing one is a SetupError, if this API needs one."""
        variables = self.settings.api_key_envar or self.vendor.keys
        key = self.secret("apiKey", variables)
        required = self.settings.api_key_required
        if required is None:
            required = self.vendor.key_required or bool(self.settings.api_key_envar)
        if required and not key:
            raise self.no_key(
                "for a server that needs none, set apiKeyRequired: false" if self.moved_to() else ""
            )
        return key

    def no_key(self, otherwise: str = "") -> SetupError:
        name = (self.settings.api_key_envar or self.vendor.keys or "config.apiKey").split()[0]
        hint = f"set {name} in the environment or in .env" + (otherwise and f"; {otherwise}")
        return SetupError(f"{self._spec.id} needs an API key, and {name} is not set", hint=hint)

    def bearer(self) -> dict[str, str]:
        key = self.key()
        return {"authorization": f"Bearer {key}"} if key else {}

    def headers(self) -> dict[str, str]:
        """The config's own headers."""
        given = self.settings.headers
        return {name.lower(): _filled(str(value), "headers") for name, value in given.items()}

    def moved_to(self) -> str | None:
        """The base URL that the user gave in place of the vendor's."""
        if host := self.value("apiHost"):
            return self._at_host(host)
        if url := self.value("apiBaseUrl"):
            return url
        for name, value in self._variables(self.vendor.moved_by):
            return self._at_host(value) if name.endswith("_HOST") else value
        return None

    def at_own_address(self) -> bool:
        moved = self.moved_to()
        return not moved or origin_of(moved) == origin_of(self.vendor.base)

    def url(self, path: str, base: str | None = None) -> str:
        """`path` under the base URL, which keeps its query."""
        base = base or self.moved_to() or self._vendor_base()
        if not _URL.fullmatch(base):
            raise ConfigError(
                f"the address of {self._spec.id} is not an http or https URL",
                hint="apiBaseUrl: https://host/path",
                at=CONFIG / "apiBaseUrl",
            )
        base, mark, query = base.partition("?")
        return base.rstrip("/") + path + ("&" if mark and "?" in path else mark) + query

    def _variables(self, names: str) -> list[tuple[str, str]]:
        return [
            (name, _filled(str(env[name]), "env"))
            for env in (self._spec.env, self.workspace.env)
            for name in names.split()
            if env.get(name)
        ]

    def _at_host(self, host: str) -> str:
        base = (host if "://" in host else f"https://{host}").rstrip("/")
        return base.removesuffix("/v1") + "/v1" if self.vendor.base.endswith("/v1") else base

    def _vendor_base(self) -> str:
        def fill(part: re.Match[str]) -> str:
            key, variables, default = part.groups()
            if value := self.value(key, variables) or default:
                return value.rstrip("/")
            raise self._no_address(key, variables)

        if not self.vendor.base:
            raise self._no_address("apiBaseUrl", self.vendor.moved_by)
        filled = _PART.sub(fill, self.vendor.base)
        return filled.replace("<model>", self.id.model).replace("/v1/v1", "/v1")

    def _no_address(self, key: str, variables: str) -> SetupError:
        hint = f"set config.{key} or {variables.split()[0]}"
        return SetupError(f"{self._spec.id} has no address", hint=hint)


def _filled(text: str, key: str) -> str:
    if unset := _UNFILLED.search(text):
        raise SetupError(
            f"{key} needs {unset[1]}, which is not set",
            hint=f"set {unset[1]} in the environment or in .env",
            at=HERE / key if key == "env" else CONFIG / key,
        )
    return text
