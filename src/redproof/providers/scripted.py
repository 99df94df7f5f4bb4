"""Providers that are the user's own code: a script, a command or a Python callable."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from redproof.core.calls import Provider, Reply, Request
from redproof.core.errors import HERE, ConfigError, ProviderError, ScriptError, located
from redproof.core.files import FILE
from redproof.core.specs import ProviderSpec, Shape
from redproof.core.validation import convert
from redproof.core.values import Json, as_text
from redproof.providers.base import ProviderServices
from redproof.providers.context import script_context
from redproof.providers.replies import reply_from
from redproof.scripts import language_of

_METHODS = {
    "text": ("call_api", "callApi"),
    "embedding": ("call_embedding_api", "callEmbeddingApi"),
    "classification": ("call_classification_api", "callClassificationApi"),
    "moderation": ("call_moderation_api", "callModerationApi"),
}
_DEFAULT_TIMEOUT_MS = 300_000

_Answer = Callable[[str, Json, Json], Awaitable[Reply]]


class _Settings(Shape, frozen=True):
    """The keys of `config` that are for us. The script gets them too, with all the others."""

    python_executable: str | None = None
    workers: Annotated[int, Meta(ge=1)] | None = None
    timeout: Annotated[float, Meta(ge=0)] | None = None


def python(spec: ProviderSpec, services: ProviderServices) -> Provider:
    return _in_worker(spec, services, "python")


def ruby(spec: ProviderSpec, services: ProviderServices) -> Provider:
    return _in_worker(spec, services, "ruby")


def javascript(spec: ProviderSpec, services: ProviderServices) -> Provider:
    options = _options(spec, services, spec.config)
    ref = spec.id if language_of(spec.id) else FILE + spec.id
    script = services.scripts.provider(
        ref, method=_METHODS[services.kind][1], options=options, timeout=_timeout(services)
    )

    async def answer(prompt: str, options: Json, context: Json) -> Reply:
        return reply_from(await script(prompt, options, context))

    return _provider(spec, options, answer)


def executable(spec: ProviderSpec, services: ProviderServices) -> Provider:
    if services.kind != "text":
        hint = f"a Python provider that defines {_METHODS[services.kind][0]}"
        raise ConfigError(f"{spec.id} gives text, and cannot serve for {services.kind}", hint=hint)
    command, timeout = services.scripts.command(spec.id), _timeout(services)

    async def answer(prompt: str, options: Json, context: Json) -> Reply:
        env = options["env"]
        return Reply(await command(prompt, options, context, timeout=timeout, env=env))

    return _provider(spec, _options(spec, services, spec.config), answer)


def function(spec: ProviderSpec, services: ProviderServices) -> Provider:
    params = ("prompt", "options", "context")
    script = services.scripts.function(spec.function, params=params, timeout=_timeout(services))

    async def answer(prompt: str, options: Json, context: Json) -> Reply:
        result = await script(prompt, options, context)
        if isinstance(result, Reply):
            return result
        return Reply(result) if isinstance(result, str) else reply_from(result)

    options = _options(spec, services, spec.config)
    return _provider(spec, options, answer, with_context=script.may_read(2))


def workers_of(spec: ProviderSpec, services: ProviderServices) -> int:
    """How many processes a Python or Ruby provider may have. Each takes one call at a time."""
    asked = convert(spec.config, _Settings, HERE / "config").workers
    return asked or int(services.workspace.number("PYTHON_WORKERS", services.concurrency or 1)) or 1


def _in_worker(spec: ProviderSpec, services: ProviderServices, language: str) -> Provider:
    settings = convert(spec.config, _Settings, HERE / "config")
    with located(HERE / "config"):
        options = _options(spec, services, services.workspace.load(spec.config))
    script = services.scripts.provider(
        FILE + spec.id.removeprefix(f"{language}:").strip().removeprefix(FILE),
        method=_METHODS[services.kind][0],
        options=options,
        python=settings.python_executable,
        workers=workers_of(spec, services),
        timeout=settings.timeout / 1000 if settings.timeout else _timeout(services),
    )

    async def answer(prompt: str, options: Json, context: Json) -> Reply:
        outcome = await script.timed(prompt, options, context)
        reply = reply_from(outcome.value)
        if reply.latency_ms is not None:
            return reply
        # The wait for a free worker is not the app's latency.
        return replace(reply, latency_ms=round(outcome.seconds * 1000, 1))

    return _provider(spec, options, answer)


def _provider(
    spec: ProviderSpec, options: Json, answer: _Answer, *, with_context: bool = True
) -> Provider:
    async def call(request: Request) -> Reply:
        current = options | {"config": options["config"] | request.config}
        context = script_context(request) if with_context else {}
        try:
            return await answer(request.prompt, current, context)
        except ScriptError as error:
            raise ProviderError(f"{spec.name}: {error}") from None

    return call


def _options(spec: ProviderSpec, services: ProviderServices, config: Json) -> Json:
    return {
        "id": spec.id,
        "label": spec.label,
        "config": {"basePath": str(services.workspace.base.absolute()), **config},
        "env": {name: as_text(value) for name, value in spec.env.items()},
    }


def _timeout(services: ProviderServices) -> float:
    given = services.workspace.env.get("REQUEST_TIMEOUT_MS", "")
    return (int(given) if given.isdecimal() and int(given) else _DEFAULT_TIMEOUT_MS) / 1000
