"""The Celery app, and its worker and clock as threads of this process."""

import logging
import threading
import time
from itertools import count
from typing import Any

from celery import Celery
from celery.concurrency.thread import TaskPool
from django.conf import settings
from django.db import DatabaseError, Error
from kombu.exceptions import OperationalError

from gonggong.doors.sending import keep_sending
from gonggong.projects import errands
from gonggong.runs.pausing import resume_due
from gonggong.runs.tasks import sweep
from gonggong.schedules import firing
from gonggong.system import leases

SWEEP_SECONDS = 5
TICK_SECONDS = 1
CLOCK = "clock"
logger = logging.getLogger(__name__)
_stopping = threading.Event()


class Waker(Celery):
    def send_task(self, *args: Any, **options: Any) -> Any:
        """A task only wakes, so one that the broker cannot take is left for the sweep to find again."""
        try:
            return super().send_task(*args, **options)
        except OperationalError as error:
            logger.warning("The broker did not take a task (%s). The sweep will make up for it.", error)
            return None


class Threads(TaskPool):
    def on_apply(self, *args: Any, **options: Any) -> Any:
        """Python starts no thread once it is exiting. The sweep finds such a task again."""
        try:
            return super().on_apply(*args, **options)
        except RuntimeError:
            if not _stopping.is_set():
                raise


# Without Celery's Django fix-up, which would close the database connection after every task.
app = Waker("gonggong", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


def start_worker() -> None:
    """No thread is waited for at exit: a task is one short transaction, and the next start sweeps."""
    worker = app.WorkController(pool_cls=Threads, concurrency=2, without_heartbeat=True, without_mingle=True)
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=_keep_time, name="clock", daemon=True).start()
    threading.Thread(target=_start_what_is_due, name="due", daemon=True).start()
    if settings.WEBHOOK_TARGETS:
        threading.Thread(target=keep_sending, args=[_stopping], name="webhooks", daemon=True).start()


def stop_worker() -> None:
    """Lets another worker have the clock at once."""
    _stopping.set()
    if settings.SCALED:
        leases.release(CLOCK)


def _keep_time() -> None:
    while not _stopping.is_set():
        try:
            if not settings.SCALED or leases.take(CLOCK, 3 * SWEEP_SECONDS):
                sweep.delay()
                errands.give_up_overdue()
        except DatabaseError as error:
            logger.error("Cannot reach the database (%s). Trying again.", error)
        _stopping.wait(SWEEP_SECONDS)


def _start_what_is_due() -> None:
    """In every worker and without the broker, so that neither a lost clock nor a lost Redis makes one late."""
    for tick in count():
        try:
            firing.fire_due()
            resume_due()
            if tick % SWEEP_SECONDS == 0:
                firing.count_outcomes()
        except Error as error:
            logger.error("Schedules and paused runs cannot use the database (%s). Trying again.", error)
            _stopping.wait(SWEEP_SECONDS)
        if _stopping.wait(TICK_SECONDS - time.time() % TICK_SECONDS):
            return
