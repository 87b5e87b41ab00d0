"""What a machine keeps on disk, so that neither side's crash loses a report or repeats an order."""

import asyncio
import logging
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from gonggong.machine.binding import private_folder
from gonggong.protocol.link import MAX_BATCH, MAX_FRAME, REMEMBERED_ORDERS
from gonggong.protocol.reports import Report

logger = logging.getLogger(__name__)


def _open(data: Path, name: str, columns: str, synchronous: str) -> sqlite3.Connection:
    database = sqlite3.connect(private_folder(data) / f"{name}.sqlite3")
    database.executescript(
        f"PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=WAL; PRAGMA synchronous={synchronous}; PRAGMA cache_size=64;"
        f"PRAGMA journal_size_limit=1000000; CREATE TABLE IF NOT EXISTS {name} (number INTEGER PRIMARY KEY, {columns})"
    )
    return database


class OrderJournal:
    """The keys of the latest orders. Each is on the disk itself before it is obeyed."""

    def __init__(self, data: Path) -> None:
        self._database = _open(data, "orders", "key TEXT UNIQUE", "FULL")

    def note(self, keys: Iterable[str]) -> set[str]:
        """Returns those that are new."""
        with self._database as database:
            insert = "INSERT OR IGNORE INTO orders (key) VALUES (?)"
            new = {key for key in keys if database.execute(insert, [key]).rowcount}
            forget = "DELETE FROM orders WHERE number <= (SELECT max(number) FROM orders) - ?"
            database.execute(forget, [REMEMBERED_ORDERS])
        return new

    def latest(self) -> list[str]:
        return [key for (key,) in self._database.execute("SELECT key FROM orders")]

    def close(self) -> None:
        self._database.close()


class ReportJournal:
    """Reports that the server has yet to store. They outlast this process, but a token does not wait for the disk."""

    def __init__(self, data: Path) -> None:
        self._database = _open(data, "reports", "body TEXT", "NORMAL")
        self._unwritten: list[tuple[int, str]] = []  # while the disk is full
        self.last: int = self._database.execute("SELECT coalesce(max(number), 0) FROM reports").fetchone()[0]
        self.changed = asyncio.Event()

    def put(self, report: Report) -> None:
        self.last += 1
        self._unwritten.append((self.last, report.model_dump_json()))
        try:
            with self._database as database:
                database.executemany("INSERT INTO reports VALUES (?, ?)", self._unwritten)
            self._unwritten.clear()
        except sqlite3.OperationalError as error:
            if len(self._unwritten) == 1:
                logger.error("Cannot keep reports on disk (%s). They wait in memory.", error)
        self.changed.set()

    def after(self, number: int) -> dict[int, str]:
        """The next few, which together fit a frame unless the first alone does not."""
        rows = self._database.execute("SELECT * FROM reports WHERE number > ? ORDER BY number", [number])
        batch: dict[int, str] = {}
        size = 0
        with closing(rows):
            for later, body in chain(rows, (row for row in self._unwritten if row[0] > number)):
                size += len(body)
                if batch and (size > MAX_FRAME // 4 or len(batch) == MAX_BATCH):
                    break
                batch[later] = body
        return batch

    def forget(self, through: int) -> None:
        self._unwritten = [row for row in self._unwritten if row[0] > through]
        with suppress(sqlite3.OperationalError), self._database as database:  # at worst they are sent again
            database.execute("DELETE FROM reports WHERE number <= ?", [through])
        self.changed.set()

    def count(self) -> int:
        return len(self._unwritten) + int(self._database.execute("SELECT count(*) FROM reports").fetchone()[0])

    def close(self) -> None:
        self._database.close()
