"""Telling a full disk from other failures."""

import errno
import sqlite3

_POSTGRESQL_DISK_FULL = "53100"
_SQLITE_DISK_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)  # the second: its shared index cannot grow


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says so."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) in _SQLITE_DISK_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or is_full(error.__cause__ or error.__context__)
    )
