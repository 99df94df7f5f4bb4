"""Turns what a config names into functions, and owns the workers that they run in."""

from __future__ import annotations

import sys
from collections import ChainMap
from collections.abc import Awaitable, Callable, Hashable
from functools import lru_cache, partial
from typing import Any

from redproof.core.errors import ConfigError
from redproof.core.files import FILE, is_ref, split_ref, suffix_of
from redproof.core.regex import Regex
from redproof.core.values import Json, encode_json, shorten
from redproof.core.workspace import Workspace
from redproof.scripts import interpreter, regexes
from redproof.scripts.callables import Adapter, ByPosition, CallableFunction
from redproof.scripts.command import Command
from redproof.scripts.functions import Function, WorkerFunction, loading
from redproof.scripts.inline import (
    Embedded,
    InlineInWorker,
    InlineJavaScript,
    alters_builtins,
    keys_read,
    needs_node,
)
from redproof.scripts.opened import note_files
from redproof.scripts.pool import LOAD_SECONDS, Pool
from redproof.scripts.runtimes import LANGUAGES, interpreter_for, worker_command

PACKAGE = "package:"
_CACHED = 1024
_MAX_WORKERS = 8
_EMBEDDED_SECONDS, _INLINE_SECONDS, _FILE_SECONDS = 5.0, 30.0, 300.0
# JavaScript files may share state through the modules that they import, so a second Node is a last
# resort, and there is none once a script that keeps state lives in the first.
_PATIENCE_SECONDS, _NODE_FILES_PATIENCE_SECONDS = 0.02, 1.0


def language_of(source: object) -> str | None:
    """The language of the file or package that `source` names; None for anything else."""
    if not isinstance(source, str):
        return None
    if source.startswith(PACKAGE):
        return "javascript"
    return LANGUAGES.get(suffix_of(source)) if is_ref(source) else None


class Scripts:
    """Starts nothing until a script needs it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._pools: dict[Hashable, Pool] = {}
        self._node_env: dict[str, str] = {}
        self._embedded = Embedded(workspace.secrets)
        self._function = lru_cache(_CACHED)(self._build_function)
        self._regex = lru_cache(_CACHED)(regexes.JavaScriptRegex)
        self._matcher = lru_cache(8)(partial(self._javascript, regexes.CODE, regexes.PARAMS))

    def function(
        self,
        source: str | Callable[..., Any],
        *,
        params: tuple[str, ...],
        language: str = "javascript",
        default_name: str | None = None,
        python: str | None = None,
        workers: int | None = None,
        timeout: float | None = None,
        lazy: bool = False,
    ) -> Function:
        """Inline code in `language`, a `file://` or `package:` reference, or a Python callable.

        It is loaded now, so that mistakes are ConfigErrors, unless it is `lazy`. `timeout` is in
        seconds. By default a file's calls may spread over `workers` only in a role that has a
        `default_name`, such as a check; in any other, such as a hook, they all meet one state.
        """
        if callable(source):
            adapter = source if isinstance(source, Adapter) else ByPosition(source, params)
            return CallableFunction(adapter, self._seconds(timeout, _FILE_SECONDS))
        if not isinstance(source, str) or not source.strip():
            message = f"expected code or a file:// script, got {shorten(repr(source))}"
            raise ConfigError(message, hint="write the code as text, in quotes")
        return self._function(
            source, params, language, default_name, python, workers, timeout, lazy
        )

    def hook(self, source: str | Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
        """As `function`. In JavaScript, edits to the context and to `process.env` count too."""
        if callable(source):
            return self.function(source, params=())
        function = self.function(source, params=("first", "second"))
        if language_of(source) != "javascript":
            return function
        script = self._locate(source, None) | {"hook": True}
        watched = WorkerFunction(self._node_for_files(), script, self._seconds(None, _FILE_SECONDS))

        async def call(*args: Any) -> Any:
            changed = await watched(*args)
            self._workspace.extend_env(changed["env"])
            return changed.get("context")

        return call

    def provider(
        self,
        ref: str,
        *,
        method: str,
        options: Json,
        python: str | None = None,
        workers: int | None = None,
        timeout: float,
    ) -> WorkerFunction:
        """A provider's function, with state that no provider with other `options` shares.

        In JavaScript it is the `method` of a class built with `options`, or a plain function.
        Otherwise `method` is the default name, the function gets the leading arguments that it
        takes, and each of `workers` takes one call at a time.
        """
        script: Json
        language = self._language_of_ref(ref)
        if language == "javascript":
            script = self._locate(ref, None) | {"provider": options, "method": method}
            pool = self._node_for_files()
            pool.keep_to_one_worker()
        else:
            script = self._locate(ref, method) | {"leading": True}
            limit = workers or self._worker_limit(language, 1)
            owner = encode_json(options)
            pool = self._pool(language, script["file"], python, limit, owner, options["env"])
        function = WorkerFunction(pool, script, timeout)
        with loading(ref):
            function.load()
        return function

    def export(self, ref: str, *args: Any) -> Any:
        """A JavaScript module's export as JSON; if it is a function, what it returns for `args`.

        Functions and providers inside the value come back as references that `function` accepts.
        """
        script = self._locate(ref, None) | {"export": True}
        function = WorkerFunction(self._node_for_files(), script, LOAD_SECONDS)
        with loading(ref):
            function.load()
        return function.blocking(*args)

    def regex(self, pattern: str, flags: str = "") -> Regex:
        return self._regex(pattern, flags, self._matcher, self._embedded)

    def command(self, text: str) -> Command:
        return Command(text, self._workspace)

    async def aclose(self) -> None:
        pools, self._pools = list(self._pools.values()), {}
        self._function.cache_clear()
        for pool in pools:
            pool.hang_up()
        for pool in pools:
            pool.wait()

    def _build_function(
        self,
        source: str,
        params: tuple[str, ...],
        language: str,
        default_name: str | None,
        python: str | None,
        workers: int | None,
        timeout: float | None,
        lazy: bool,
    ) -> Function:
        function: WorkerFunction | InlineInWorker | InlineJavaScript
        text = source.strip()
        is_inline = not text.startswith((FILE, PACKAGE))
        if not is_inline:
            function = self._from_file(text, default_name, python, workers, timeout)
        elif language != "javascript":
            script = {"code": source, "params": params}
            function = self._inline_in_worker(language, script, timeout, python)
        elif self._workspace.flag("SAFE_MODE"):
            hint = "move the code into a file, and name it as file://check.js"
            raise ConfigError("safe mode refuses inline JavaScript", hint=hint)
        else:
            function = self._javascript(text, params, timeout)
        if not lazy:
            with loading(f"the inline script {shorten(text, 50)!r}" if is_inline else text):
                function.load()
        return function

    def _from_file(
        self,
        ref: str,
        default_name: str | None,
        python: str | None,
        workers: int | None,
        timeout: float | None,
    ) -> WorkerFunction:
        language = self._language_of_ref(ref)
        workers = workers or (None if default_name else 1)
        if language == "javascript":
            script, pool = self._locate(ref, None), self._node_for_files()
        else:
            script = self._locate(ref, default_name)
            if not script["name"]:
                raise ConfigError(f"{ref} names no function", hint=f"{ref}:my_function")
            limit = workers or self._worker_limit(language, _MAX_WORKERS)
            pool = self._pool(language, script["file"], python, limit)
        # What an exported function returned exists only in the worker that called it.
        if workers == 1 or "$call" in (script["name"] or ""):
            pool.keep_to_one_worker()
        return WorkerFunction(pool, script, self._seconds(timeout, _FILE_SECONDS))

    def _javascript(
        self, code: str, params: tuple[str, ...], timeout: float | None
    ) -> InlineInWorker | InlineJavaScript:
        script = {"code": code, "params": params, "alone": alters_builtins(code)}
        in_node = partial(self._inline_in_worker, "javascript", script, timeout)
        if not interpreter.AVAILABLE or needs_node(code):
            return in_node()
        at_length = partial(self._quickjs_in_worker, timeout)
        reads = keys_read(code, params, "javascript")
        return InlineJavaScript(script, reads, self._embedded, at_length=at_length, in_node=in_node)

    def _quickjs_in_worker(self, timeout: float | None) -> Function:
        seconds = self._seconds(timeout, _EMBEDDED_SECONDS)
        pool = self._pool("python", interpreter.__file__, sys.executable, owner=timeout is None)
        return WorkerFunction(pool, {"file": interpreter.__file__, "name": "evaluate"}, seconds)

    def _inline_in_worker(
        self, language: str, script: Json, timeout: float | None, python: str | None = None
    ) -> InlineInWorker:
        pool = self._pool(language, None, python, self._worker_limit(language, _MAX_WORKERS))
        function = WorkerFunction(pool, script, self._seconds(timeout, _INLINE_SECONDS))
        return InlineInWorker(function, keys_read(script["code"], script["params"], language))

    def _node_for_files(self) -> Pool:
        pool = self._pool("javascript", None, owner="files", patience=_NODE_FILES_PATIENCE_SECONDS)
        # A JavaScript config starts Node before its own `env` is known.
        env = self._workspace.env
        if self._node_env and (news := dict(env.items() - self._node_env.items())):
            pool.submit({"env": news}, None, LOAD_SECONDS)
        self._node_env = dict(env)
        return pool

    def _pool(
        self,
        language: str,
        file: str | None,
        python: str | None = None,
        limit: int = _MAX_WORKERS,
        owner: Hashable = None,
        env: dict[str, str] | None = None,
        patience: float = _PATIENCE_SECONDS,
    ) -> Pool:
        """Each Python or Ruby file has workers of its own, so that modules' names cannot clash."""
        key = (language, file, python, limit, owner)
        if key not in self._pools:
            workspace = self._workspace
            program = interpreter_for(language, workspace, python if language == "python" else None)
            self._pools[key] = Pool(
                worker_command(language, program),
                ChainMap(env or {}, workspace.env),
                workspace.secrets,
                preload={"base": str(workspace.base.absolute()), "preload": file},
                limit=limit,
                patience=patience,
                on_files=partial(note_files, workspace),
            )
        return self._pools[key]

    def _language_of_ref(self, ref: str) -> str:
        if language := language_of(ref):
            return language
        raise ConfigError(f"{ref} is not a script", hint="a .js, .ts, .py or .rb file")

    def _locate(self, ref: str, default_name: str | None) -> Json:
        if ref.startswith(PACKAGE):
            package, _, name = ref.removeprefix(PACKAGE).partition(":")
            return {"package": package, "name": name or None}
        path = self._workspace.resolve(ref).absolute()
        return {"file": str(path), "name": split_ref(ref)[1] or default_name}

    def _worker_limit(self, language: str, default: int) -> int:
        if language != "python":
            return default
        return max(1, int(self._workspace.number("PYTHON_WORKERS", default)))

    def _seconds(self, given: float | None, default: float) -> float:
        return given or self._workspace.number("SCRIPT_TIMEOUT_MS", default * 1000) / 1000
