"""One written test becomes one or more runnable ones, each with an id that outlives reordering."""

from __future__ import annotations

import glob
import math
import os
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from redproof.checks.whole_vars import whole_vars
from redproof.core.errors import HERE, ConfigError, located
from redproof.core.files import FILE
from redproof.core.hashing import digest
from redproof.core.specs import TestCase
from redproof.core.values import Json
from redproof.core.workspace import Workspace

MAX_COMBINATIONS = 100_000


class Variant(Struct, frozen=True):
    id: str
    test: TestCase
    error: str | None = None


def with_defaults(test: TestCase, default: TestCase) -> TestCase:
    options = default.options | test.options
    inherited = [] if options.get("disableDefaultAsserts") else default.assertions
    return TestCase(
        id=test.id,
        description=test.description,
        vars=default.vars | test.vars,
        assertions=inherited + test.assertions,
        threshold=default.threshold if test.threshold is None else test.threshold,
        assert_scoring_function=test.assert_scoring_function or default.assert_scoring_function,
        options=options,
        metadata=default.metadata | test.metadata,
        provider=test.provider or default.provider,
        providers=default.providers if test.providers is None else test.providers,
        prompts=default.prompts if test.prompts is None else test.prompts,
        provider_output=test.provider_output,
    )


def combinations(test: TestCase, workspace: Workspace) -> list[Json]:
    """Every way to pick a value for each list or glob var. The last var varies fastest."""
    verbatim = test.options.get("verbatimVars") or ()
    choices: dict[str, list[Any]] = {}
    for name, value in test.vars.items():
        if type(value) is str:
            if value.startswith(FILE) and glob.has_magic(value) and name not in verbatim:
                with located(HERE / "vars" / name):
                    choices[name] = _files(value, workspace)
        elif (
            type(value) is list
            and value
            and isinstance(value[0], str)
            and name not in verbatim
            and not test.options.get("disableVarExpansion")
            and not workspace.flag("DISABLE_VAR_EXPANSION")
            and name not in whole_vars(test)
        ):
            choices[name] = value
    if not choices:
        return [{}]
    if (count := math.prod(map(len, choices.values()))) > MAX_COMBINATIONS:
        raise ConfigError(
            f"the lists in these vars expand to {count:,} tests; the limit is {MAX_COMBINATIONS:,}",
            hint="options: {disableVarExpansion: true}, to pass each list whole",
            at=HERE / "vars",
        )
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def _files(pattern: str, workspace: Workspace) -> list[str]:
    paths = (os.path.relpath(path, workspace.base) for path in workspace.matches(pattern))
    return [FILE + Path(path).as_posix() for path in paths]


def with_vars(test: TestCase, variables: Json) -> TestCase:
    return replace(test, vars=test.vars | variables) if variables else test


class Ids:
    """Gives ids to tests in order, telling identical ones apart by their occurrence."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeated: Counter[int] = Counter()

    def next(self, written: TestCase, chosen: Json) -> str:
        """Only the test's own vars count, so that editing `defaultTest` keeps rows paired."""
        if written.id is None:
            name = digest(written.description, written.vars | chosen)
        else:
            name = f"{written.id}-{digest(chosen)}" if chosen else written.id
        key = hash(name)
        if key not in self._seen:
            self._seen.add(key)
            return name
        self._repeated[key] += 1
        return f"{name}-{self._repeated[key] + 1}"
