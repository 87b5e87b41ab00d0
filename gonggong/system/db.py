"""Ids and transactions."""

import base64
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

ID_PATTERN = "[0-9a-z]{1,32}"
_writer = threading.RLock()


def new_id() -> str:
    """Sorts by time of creation, and is safe as a file name."""
    microseconds = time.time_ns() // 1000
    return base64.b32hexencode(microseconds.to_bytes(7) + secrets.token_bytes(8)).decode().lower()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. Threads queue here, because SQLite's own busy handler lets one starve for seconds."""
    with _writer, transaction.atomic(savepoint=False):
        yield
