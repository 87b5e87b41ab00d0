"""The Celery app, and its worker and clock as threads of this process."""

import threading
import time

from celery import Celery

from gonggong.runs.tasks import sweep

SWEEP_SECONDS = 5

# Without Celery's Django fix-up, which would close the database connection after every task.
app = Celery("gonggong", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


def start_worker() -> None:
    """Neither thread is waited for at exit: a task is one short transaction, and the next start sweeps."""
    worker = app.WorkController(pool_cls="threads", concurrency=2, without_heartbeat=True, without_mingle=True)
    threading.Thread(target=worker.start, name="celery", daemon=True).start()
    threading.Thread(target=_keep_time, name="clock", daemon=True).start()


def _keep_time() -> None:
    while True:
        sweep.delay()
        time.sleep(SWEEP_SECONDS)
