"""A private, versioned SQLite file that many processes can write at once."""

from __future__ import annotations

import asyncio
import sqlite3
import time
import weakref
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from redproof.core.errors import RedproofError
from redproof.store.syncing import LogSyncer

BUSY_TIMEOUT_S = 60
MAX_QUEUED = 500
PAGE_BYTES = 8192
PAGES_BETWEEN_SYNCS = 4000

_FAILURES = (sqlite3.DatabaseError, OSError)


class StoreError(RedproofError):
    @property
    def is_damage(self) -> bool:
        """Whether the file is no sound database, and not only busy or out of room."""
        code = getattr(self.__cause__, "sqlite_errorcode", None)
        return code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


class Database:
    """`migrations` is append-only: entry N takes a file from version N to N + 1."""

    def __init__(self, path: Path | None, migrations: Sequence[str]) -> None:
        self._name = str(path or "the temporary store")
        self._queued: dict[str, list[Sequence[Any]]] = {}
        self._is_failing = False
        self._is_reading = False
        self._syncer = LogSyncer(path) if path else None
        with self._explained():
            if path:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not path.exists():
                    path.touch(mode=0o600)
            # An empty name gives a file that SQLite deletes on closing.
            self._connection = sqlite3.connect(
                path or "", timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            # A result may be read long after its run, so nobody knows when to close its store.
            weakref.finalize(self, self._connection.close)
            self._migrate(migrations)

    def query(self, sql: str, *values: Any) -> Generator[Any]:
        with self._explained():
            # `yield from` would close the cursor, which fails once the connection is closed.
            for row in self._connection.execute(sql, values):  # noqa: UP028
                yield row

    def one(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        try:
            row = self._connection.execute(sql, values).fetchone()
        except _FAILURES as error:
            raise self._explain(error) from error
        return row[0] if row else None

    def look_up(self, sql: str, *values: Any) -> Any:
        """As `one`, inside the event loop. Those in one turn of it share a lock and a snapshot."""
        if not self._is_reading:
            self.one("BEGIN")
            self._is_reading = True
            asyncio.get_running_loop().call_soon(self._end_reading)
        return self.one(sql, *values)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self._end_reading()
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def queue(self, sql: str, values: Sequence[Any]) -> None:
        """Write as soon as the event loop is free, together with whatever else is ready by then."""
        if not self._queued:
            asyncio.get_running_loop().call_soon(self._flush_quietly)
        waiting = self._queued.setdefault(sql, [])
        waiting.append(values)
        if len(waiting) >= MAX_QUEUED or self._is_failing:
            self.flush()

    def flush(self) -> None:
        if self._queued:
            with self.transaction() as connection:
                for sql, rows in self._queued.items():
                    connection.executemany(sql, rows)
            self._queued.clear()
            self._is_failing = False
            if self._syncer:
                self._syncer.note(self._connection.total_changes)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._queued.clear()
            self._connection.close()

    def _end_reading(self) -> None:
        if self._is_reading:
            self._is_reading = False
            with suppress(*_FAILURES):  # It may have been closed since.
                self._connection.commit()

    def _flush_quietly(self) -> None:
        # The writes stay queued, so the failure comes up again where a caller can hear of it.
        try:
            self.flush()
        except StoreError:
            self._is_failing = True

    def _migrate(self, migrations: Sequence[str]) -> None:
        version = self.one("PRAGMA user_version")
        if version > len(migrations):
            raise StoreError(f"{self._name} is from a newer redproof. Try: upgrading redproof")
        if version < len(migrations):
            # A new file has nothing to lose, so making its tables need not wait for the disk.
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if version else 'OFF'}")
            self._upgrade(migrations)
        self._connection.execute("PRAGMA synchronous = NORMAL")
        self._connection.execute(f"PRAGMA wal_autocheckpoint = {PAGES_BETWEEN_SYNCS}")

    def _upgrade(self, migrations: Sequence[str]) -> None:
        self._connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        self._enable_write_ahead_log()
        with self.transaction() as connection:
            # Another process may have got here first.
            for migration in migrations[self.one("PRAGMA user_version") :]:
                for statement in migration.split(";"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def _enable_write_ahead_log(self) -> None:
        # This is the one statement for which SQLite does not wait on a busy file.
        deadline = time.monotonic() + BUSY_TIMEOUT_S
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> StoreError:
        return StoreError(
            f"cannot use {self._name}: {error}. "
            "Try: freeing disk space, or setting REDPROOF_CONFIG_DIR to another folder"
        )
