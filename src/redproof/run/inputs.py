"""The files that a run reads: which they are, and whether they have changed since."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from hashlib import blake2b, file_digest
from pathlib import Path

from redproof.core.hashing import digest
from redproof.core.runs import Run
from redproof.core.secrets import is_credential
from redproof.core.values import as_list
from redproof.formats.files import read_variables
from redproof.run.latest import RUN_OPTIONS
from redproof.run.session import Session
from redproof.run.stored import is_results_file

# A renewed key or certificate is no change to the suite.
_CREDENTIALS = frozenset({".pem", ".key", ".crt", ".cer", ".pfx", ".p12", ".jks"})
# A larger file is data, and is hashed as it streams.
_LARGEST_TEXT_BYTES = 1_000_000


def inputs_of_session(session: Session) -> set[Path]:
    """All that a command with this session must not write over."""
    options, workspace = session.suite.options, session.workspace
    earlier = (getattr(options, name) for name in RUN_OPTIONS.values())
    return {
        *session.files,
        *workspace.inputs,
        *map(Path, as_list(options.env_path)),
        *results_files(filter(None, earlier), workspace.base),
    }


def inputs_of_run(run: Run) -> set[Path]:
    """All that an export of a stored run must not write over."""
    configs = [Path(name) for name in run.config_files]
    base = configs[0].parent if configs else Path.cwd()
    return {*configs, *(base / name for name in run.inputs or ())}


def results_files(sources: Iterable[str], base: Path) -> set[Path]:
    """Those of `sources` that are files, and not the ids of stored runs."""
    return {base / source for source in sources if is_results_file(source)}


class InputHashes:
    """Hashes each file once, when the run is first seen to have read it."""

    def __init__(self, session: Session, known: Mapping[str, str] | None = None) -> None:
        self._session = session
        self._hashes = dict(known or {})
        self._count = -1
        named = as_list(session.suite.options.env_path)
        self._env_files = {Path(name).absolute() for name in (".env", *named)}

    @property
    def is_behind(self) -> bool:
        """Whether the run has opened a file since `current` was last called."""
        return self._count != self._opened()

    def current(self) -> dict[str, str]:
        self._count = self._opened()
        workspace = self._session.workspace
        for path in workspace.inputs | set(filter(Path.is_file, self._env_files)):
            if (name := self.name_of(path)) not in self._hashes:
                self._hashes[name] = self._hash(path)
        for path in workspace.written_by_scripts - workspace.files:
            self._hashes.pop(self.name_of(path), None)
        return dict(sorted(self._hashes.items()))

    def changed(self) -> list[str]:
        """The names of the known files that are now different, or gone."""
        base = self._session.workspace.base
        return [name for name, known in self._hashes.items() if self._hash(base / name) != known]

    def name_of(self, path: Path) -> str:
        """The same on every machine, if there is a config to count from."""
        if not self._session.files:
            return path.absolute().as_posix()
        base = self._session.workspace.base
        # Node names a module by its real path, which may not lead through the config's folder.
        if not path.is_relative_to(base):
            base = base.resolve()
        return Path(os.path.relpath(path, base)).as_posix()

    def _opened(self) -> int:
        workspace = self._session.workspace
        by_scripts = len(workspace.used_by_scripts) + len(workspace.written_by_scripts)
        return len(workspace.files) + by_scripts

    def _hash_settings(self, path: Path) -> str:
        """Scripts read these variables, so all count but the keys among them."""
        scrub = self._session.workspace.secrets.scrub
        values = read_variables(path) if path.is_file() else {}
        return digest({n: v for n, v in values.items() if not is_credential(n) and scrub(v) == v})

    def _hash(self, path: Path) -> str:
        """Neither a new key in a file nor its line endings make a difference."""
        if path.suffix.lower() in _CREDENTIALS:
            return "credential"
        if Path(os.path.abspath(path)) in self._env_files:  # noqa: PTH100
            return self._hash_settings(path)
        try:
            if path.stat().st_size > _LARGEST_TEXT_BYTES:
                with path.open("rb") as file:
                    return file_digest(file, lambda: blake2b(digest_size=8)).hexdigest()
            text = path.read_text("latin-1")
        except OSError:
            return "unreadable"
        return digest(self._session.workspace.secrets.scrub(text))
