"""Send a database's log to the disk in the background.

SQLite waits for the disk at each checkpoint, on the event loop, where the wait would count as the
latency of every call in flight. It is short if little is left to write.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from threading import Thread

# One to a few megabytes of log, by how many rows share a commit.
_CHANGES_BETWEEN_SYNCS = 200


class LogSyncer:
    """It makes no checkpoint, since in some versions of SQLite one can race with a write."""

    def __init__(self, database: Path) -> None:
        self._log = Path(f"{database}-wal")
        self._due_at = _CHANGES_BETWEEN_SYNCS
        self._thread: Thread | None = None

    def note(self, total_changes: int) -> None:
        """Hear how many rows the connection has written since it was opened."""
        if total_changes >= self._due_at and not (self._thread and self._thread.is_alive()):
            self._due_at = total_changes + _CHANGES_BETWEEN_SYNCS
            self._thread = Thread(target=self._sync, daemon=True)
            self._thread.start()

    def _sync(self) -> None:
        # To close a file drops this process's locks on it, but SQLite holds none on its log.
        # A failure is left for SQLite's own sync to meet, where a caller can hear of it.
        with suppress(OSError), self._log.open("rb") as log:
            os.fsync(log.fileno())
