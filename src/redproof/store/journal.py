"""Replies whose rows are still being graded, so that a killed run need not buy them again."""

from __future__ import annotations

import asyncio
from contextlib import suppress

import msgspec

from redproof.core.secrets import Secrets
from redproof.core.transcript import Turn
from redproof.core.values import encode_json
from redproof.store.database import Database, StoreError


class Journal:
    def __init__(self, database: Database, run_id: str, secrets: Secrets) -> None:
        self._database, self._run_id, self._secrets = database, run_id, secrets
        self._waiting: dict[str, Turn] = {}
        self._will_write = False

    def keep(self, job_id: str, turn: Turn) -> None:
        # Most rows are graded without a pause, and are forgotten before the loop gets to this.
        if not self._will_write:
            self._will_write = True
            asyncio.get_running_loop().call_soon(self._write)
        self._waiting[job_id] = turn

    def forget(self, job_id: str) -> None:
        self._waiting.pop(job_id, None)

    def recall(self, job_id: str) -> Turn | None:
        sql = "SELECT body FROM journal WHERE run = ? AND job = ?"
        body = self._database.one(sql, self._run_id, job_id)
        return msgspec.json.decode(body, type=Turn) if body else None

    def clear(self) -> None:
        self._waiting.clear()
        self._database.flush()
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM journal WHERE run = ?", (self._run_id,))

    def _write(self) -> None:
        self._will_write = False
        for job_id, turn in self._waiting.items():
            body = encode_json(turn)
            # A secret may not be stored, and a scrubbed reply would be graded differently.
            if self._secrets.scrub_json(body) == body:
                sql = "INSERT OR REPLACE INTO journal VALUES (?, ?, ?)"
                # Nobody could hear of a failure here. Saving the next row meets it again.
                with suppress(StoreError):
                    self._database.queue(sql, (self._run_id, job_id, body))
        self._waiting.clear()
