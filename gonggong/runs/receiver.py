"""Takes a machine's reports in order, on one thread.

Streamed text goes to the sockets at once and to the database twice a second, in one transaction for all runs.
"""

import logging
import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection

from gonggong.groups.log import lock_group
from gonggong.protocol.reports import Ended, Report, RunReport, Text
from gonggong.runs.models import LIVE, Run
from gonggong.runs.reports import apply_report, apply_run_reports, store_text
from gonggong.system import broadcast
from gonggong.system.db import writing

STORE_TEXT_SECONDS = 0.5
IDLE_SECONDS = 30
logger = logging.getLogger(__name__)


class ReportReceiver:
    def __init__(self, machine_id: str) -> None:
        self._machine_id = machine_id
        self._reports: queue.SimpleQueue[Report | Callable[[], object] | None] = queue.SimpleQueue()
        self._unstored: defaultdict[str, list[RunReport]] = defaultdict(list)
        self._store_by = 0.0
        self._groups: dict[str, str] = {}  # of the runs that are streaming
        self._shown: dict[str, int] = {}  # the last report of each that the sockets have had
        self._once_stored: list[Callable[[], object]] = []
        self._thread = threading.Thread(target=self._work, name="reports", daemon=True)
        self._thread.start()

    def put(self, report: Report) -> None:
        self._reports.put(report)

    def then(self, step: Callable[[], object]) -> None:
        """Calls it, on the receiver's thread, once every report so far is committed."""
        self._reports.put(step)

    def close(self, *, wait: bool = True) -> None:
        self._reports.put(None)
        if wait:
            self._thread.join(timeout=10)

    def _work(self) -> None:
        while True:
            try:
                wait = max(0, self._store_by - time.monotonic()) if self._unstored else IDLE_SECONDS
                if (item := self._reports.get(timeout=wait)) is None:
                    break
                if callable(item):
                    self._once_stored.append(item)
                else:
                    _persist(self._take, item)
            except queue.Empty:
                if not self._unstored:
                    connection.close()  # PostgreSQL allows few, and most machines are idle
            if self._unstored and time.monotonic() >= self._store_by:
                _persist(self._store_text)
                self._unstored.clear()  # even what could never be stored, which would hold up all that follows
            while self._once_stored and not self._unstored:
                _persist(self._once_stored.pop(0))
        _persist(self._store_text)
        connection.close()

    def _take(self, report: Report) -> None:
        if not isinstance(report, RunReport):
            apply_report(self._machine_id, report)
        elif isinstance(report.event, Text):
            self._stream(report, report.event)
        else:
            apply_run_reports(self._machine_id, [*self._unstored.get(report.run, []), report])
            self._unstored.pop(report.run, None)
            if isinstance(report.event, Ended):
                self._groups.pop(report.run, None)
                self._shown.pop(report.run, None)

    def _stream(self, report: RunReport, text: Text) -> None:
        if report.run not in self._groups:
            live = Run.objects.filter(id=report.run, state__in=LIVE, machine_id=self._machine_id)
            for run_id, group_id, stored in live.values_list("id", "group_id", "last_report"):
                self._groups[run_id], self._shown[run_id] = group_id, stored
        if (group := self._groups.get(report.run)) and report.number > self._shown[report.run]:
            broadcast.passing("run.text", {"run": report.run, **text.model_dump(exclude={"type"})}, group=group)
        if not self._unstored:
            self._store_by = time.monotonic() + STORE_TEXT_SECONDS
        self._unstored[report.run].append(report)

    def _store_text(self) -> None:
        self._store_by = time.monotonic() + STORE_TEXT_SECONDS
        known = self._unstored.keys() <= self._groups.keys()  # then their groups can be locked in order
        with writing(shared=known):
            for group in sorted({self._groups[run] for run in self._unstored} if known else ()):
                lock_group(group)
            store_text(self._machine_id, self._unstored)


def _persist(step: Callable[..., object], *args: Report) -> None:
    """A locked database or a full disk delays an answer, and must not lose it."""
    while True:
        try:
            step(*args)
            return None
        except (OperationalError, InterfaceError) as error:
            logger.error("Cannot store a report (%s). Trying again.", error)
            time.sleep(1)
        except Exception:
            return logger.exception("A report could not be applied")
