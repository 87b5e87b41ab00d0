"""What every process of a scaled-out installation does first."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings
from django.db import OperationalError, connection
from redis import Redis, RedisError

from gonggong.bots import machines, relay
from gonggong.operations.upgrade import migrate
from gonggong.system import broadcast
from gonggong.system.models import Installation


def join() -> None:
    check_postgres()
    if error := redis_failure():
        raise click.ClickException(f"Cannot use the Redis of GONGGONG_REDIS_URL: {error}")
    with one_at_a_time():
        migrate()
        check_shared_folder()
    relay.start(machines.local_carrier)
    broadcast.start_pulse()


def redis_failure() -> RedisError | None:
    try:
        with Redis.from_url(settings.REDIS_URL, **settings.REDIS_OPTIONS) as redis:
            redis.ping()
    except RedisError as error:
        return error
    return None


def check_postgres() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SHOW server_encoding")
            (encoding,) = cursor.fetchone()
    except OperationalError as error:
        raise click.ClickException(f"Cannot use the PostgreSQL of GONGGONG_DATABASE_URL: {error}") from None
    if encoding != "UTF8":
        raise click.ClickException(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Of processes that start together one migrates, and the others find it done."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtextextended('migrating', 0))")
    try:
        yield
    finally:
        connection.close()  # which frees the lock


def check_shared_folder() -> None:
    """With another folder, a process would sign people out and store attachments where no other finds them."""
    here = {"fingerprint": settings.FINGERPRINT, "folder": str(settings.PRIVATE)}
    first, _ = Installation.objects.get_or_create(defaults=here)
    if first.fingerprint != settings.FINGERPRINT:
        raise click.ClickException(
            f"{settings.PRIVATE} is not the folder that this installation's processes share: its secret key differs. "
            f"Set GONGGONG_SHARED to that folder. The first process knew it as {first.folder}."
        )
