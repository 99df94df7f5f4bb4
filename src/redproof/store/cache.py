"""Replies of model APIs, kept so that an unchanged request is not paid for twice."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from redproof.core.workspace import Workspace
from redproof.store.database import Database, StoreError

DEFAULT_TTL_S = 14 * 24 * 3600

MIGRATIONS = (
    """
    CREATE TABLE replies (key BLOB PRIMARY KEY, saved REAL NOT NULL, value BLOB NOT NULL);
    CREATE INDEX replies_by_age ON replies (saved)
    """,
)
_FIND = "SELECT value FROM replies WHERE key = ?"
_SAVE = "INSERT OR REPLACE INTO replies VALUES (?, ?, ?)"


class ReplyCache:
    def __init__(self, workspace: Workspace) -> None:
        folder = Path(workspace.setting("CACHE_PATH") or workspace.state_dir).expanduser()
        in_memory = workspace.setting("CACHE_TYPE") == "memory"
        self._path = None if in_memory else folder / "redproof-cache.db"
        self._oldest = time.time() - workspace.number("CACHE_TTL", DEFAULT_TTL_S)
        self._secrets, self._warn = workspace.secrets, workspace.warn

    @cached_property
    def _database(self) -> Database:
        try:
            return self._open()
        except StoreError as error:
            self._discard_if_damaged(error)
            return self._open()

    def _open(self) -> Database:
        database = Database(self._path, MIGRATIONS)
        if database.one("SELECT 1 FROM replies WHERE saved < ?", self._oldest):
            with database.transaction() as connection:
                connection.execute("DELETE FROM replies WHERE saved < ?", (self._oldest,))
        return database

    def _discard_if_damaged(self, error: StoreError) -> None:
        """A cache holds nothing that cannot be fetched again. Any other error is raised."""
        if not error.is_damage or self._path is None:
            raise error
        if "_database" in vars(self):
            with suppress(StoreError):
                self._database.close()
            del self._database
        for ending in ("", "-wal", "-shm"):
            Path(f"{self._path}{ending}").unlink(missing_ok=True)
        self._warn("the cache of model replies was damaged, so it has been emptied")

    @contextmanager
    def _surviving_damage(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self._discard_if_damaged(error)

    def get(self, key: bytes) -> bytes | None:
        try:
            value: bytes | None = self._database.look_up(_FIND, key)
        except StoreError as error:
            self._discard_if_damaged(error)
            return None
        return value

    def put(self, key: bytes, value: bytes) -> None:
        # A reply that holds a secret cannot be kept, and a scrubbed copy would hide the leak
        # from the next run's checks.
        if self._secrets.scrub_json(value) == value:
            with self._surviving_damage():
                self._database.queue(_SAVE, (key, time.time(), value))

    def clear(self) -> int:
        count = 0
        with self._surviving_damage():
            with self._database.transaction() as connection:
                count = connection.execute("DELETE FROM replies").rowcount
            self._database.one("VACUUM")
        return count

    def close(self) -> None:
        if "_database" in vars(self):
            with self._surviving_damage():
                self._database.close()
