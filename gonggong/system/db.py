"""Ids, transactions and locks."""

import base64
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, transaction

ID_PATTERN = "[0-9a-z]{1,32}"
_writer = threading.RLock()


def new_id() -> str:
    """Sorts by time of creation, and is safe as a file name."""
    return _id(time.time_ns() // 1000, secrets.token_bytes(8))


def first_id_at(moment: datetime) -> str:
    """Whatever was made earlier has a lower id, so old rows are found without another index."""
    return _id(int(moment.timestamp() * 1_000_000), bytes(8))


def _id(microseconds: int, tail: bytes) -> str:
    return base64.b32hexencode(microseconds.to_bytes(7) + tail).decode().lower()


@contextmanager
def writing(*, shared: bool = False) -> Iterator[None]:
    """A transaction that runs alone, so that what it checks stays true until it commits.

    On PostgreSQL `shared` ones run side by side, and must lock what they rely on. The outermost decides.
    """
    if connection.vendor == "sqlite":
        with _writer, transaction.atomic(savepoint=False):  # SQLite's own busy handler lets a thread starve for seconds
            yield
    else:
        outermost = not connection.in_atomic_block
        with transaction.atomic(savepoint=False):
            if outermost:
                lock("writing", shared=shared)
            yield


def after_commit(wake: Callable[..., Any], *args: Any) -> None:
    """For what only wakes: its failure is logged, and fails neither the caller nor the next one."""
    transaction.on_commit(lambda: wake(*args), robust=True)  # Django cannot log the failure of a `partial`


def lock(name: str, *, shared: bool = False) -> None:
    """Held until the transaction ends. The order is: the group, a sender, bots by id, a machine."""
    if connection.vendor == "postgresql":  # SQLite's transaction already locks everything
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(hashtextextended(%s, 0))", [name])
