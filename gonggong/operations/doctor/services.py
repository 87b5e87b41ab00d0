"""Checks of the database and the broker."""

import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db import Error, IntegrityError, connection
from redis import Redis, RedisError

from gonggong.operations import upgrade
from gonggong.operations.database import SAME_SETTINGS, exists, has_another_key
from gonggong.operations.doctor.findings import Finding, failure, fine, warning

_RESTORE = "Stop the server, and bring back a backup with `gonggong restore FILE --replace`."


def has_current_schema() -> bool:
    try:
        return exists() and not upgrade.pending() and not upgrade.unknown(upgrade.applied())
    except Error:
        return False


def database(deep: bool) -> Iterator[Finding]:
    try:
        yield from _database(deep)
    except Error as error:
        reach = "Start PostgreSQL, or correct GONGGONG_DATABASE_URL."
        yield failure(f"It cannot be read: {error}", _RESTORE if connection.vendor == "sqlite" else reach)


def _database(deep: bool) -> Iterator[Finding]:
    if not exists() or not (applied := upgrade.applied()):
        yield failure("There is none yet.", f"{SAME_SETTINGS} A new server makes one as it starts.")
    elif upgrade.unknown(applied):
        yield failure(upgrade.NEWER, upgrade.NEWER_FIX)
    elif upgrade.pending():
        yield warning("It is from an earlier version.", "Restart `gonggong serve`, which upgrades it.")
    elif has_another_key():
        yield failure(
            f"It does not belong with the key in {settings.PRIVATE}.", "Set GONGGONG_SHARED as the server has it."
        )
    elif deep and connection.vendor == "sqlite":
        yield _integrity()
    else:
        yield fine(f"{connection.display_name} answers, and is up to date.")
    if connection.vendor == "postgresql" and not shutil.which("pg_dump"):
        yield warning("pg_dump is not on the PATH, and backups need it.", "Install PostgreSQL's client programs.")


def _integrity() -> Finding:
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA integrity_check(1)")
        (verdict,) = cursor.fetchone()
    try:
        connection.check_constraints()
    except IntegrityError as error:
        verdict = str(error)
    return fine("SQLite is intact and up to date.") if verdict == "ok" else failure(f"Damaged: {verdict}", _RESTORE)


def broker(deep: bool) -> Iterator[Finding]:
    if not settings.SCALED:
        yield fine("It is inside the server's process.")
        return
    try:
        with Redis.from_url(settings.REDIS_URL, **settings.REDIS_OPTIONS) as redis:
            redis.ping()
        yield fine("Redis answers.")
    except RedisError as error:
        yield failure(f"Redis does not answer: {error}", "Start Redis, or correct GONGGONG_REDIS_URL.")
