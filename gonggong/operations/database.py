"""Copying the database while it is in use, and loading a copy into PostgreSQL."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from click import ClickException
from django.conf import settings
from django.db import connection, transaction

from gonggong.system.models import Installation

# Not through the model, since the database may still await this version's migrations.
_ATTACHMENTS = "SELECT id FROM groups_attachment"
_CONNECTION = ("host", "port", "dbname", "user", "connect_timeout", "sslmode", "sslrootcert", "sslcert", "sslkey")
SAME_SETTINGS = "Give this command the server's own --data and GONGGONG_ variables."


def exists() -> bool:
    """Connecting to SQLite would create it."""
    return connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()


def has_another_key() -> bool:
    return Installation.objects.exclude(fingerprint=settings.FINGERPRINT).exists()


def attachment_ids() -> set[str]:
    with connection.cursor() as cursor:
        return _ids(cursor)


def snapshot(target: Path) -> set[str]:
    """Copies the database as it is at one instant, without holding up writers. Returns the attachments in it."""
    target.unlink(missing_ok=True)
    target.touch(0o600)
    if connection.vendor == "postgresql":
        return _dump(target)
    copy_sqlite(target)
    with closing(sqlite3.connect(target)) as copy:
        return _ids(copy.cursor())


def copy_sqlite(target: Path) -> None:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(target)])


def _dump(target: Path) -> set[str]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT pg_export_snapshot()")
        (instant,) = cursor.fetchone()
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        dump_postgresql(target, f"--snapshot={instant}")
        return _ids(cursor)


def dump_postgresql(target: Path, *options: str) -> None:
    _client("pg_dump", "--format=custom", f"--file={target}", *options, _address())


def load_postgresql(dump: Path) -> None:
    """One transaction drops all tables and loads the dump. pg_restore alone would leave a later version's tables."""
    script = dump.with_name("load.sql")
    _client("pg_restore", "--clean", "--if-exists", "--no-owner", "--no-privileges", f"--file={script}", str(dump))
    tables = ", ".join(map(connection.ops.quote_name, connection.introspection.table_names()))
    clearing = [f"--command=DROP TABLE {tables} CASCADE"] if tables else []
    options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    _client("psql", *options, *clearing, f"--file={script}", _address())


def other_clients() -> int:
    """How many other connections the PostgreSQL database has."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return int(cursor.fetchone()[0])


def _ids(cursor: Any) -> set[str]:
    cursor.execute(_ATTACHMENTS)
    return {attachment_id for (attachment_id,) in cursor.fetchall()}


def _address() -> str:
    """Without the password, which `ps` would show."""
    from psycopg.conninfo import make_conninfo

    given = connection.get_connection_params()  # not what libpq made of them, which an older client may not know
    return "--dbname=" + make_conninfo(**{name: given[name] for name in _CONNECTION if given.get(name)})


def _client(program: str, *arguments: str) -> None:
    password = connection.settings_dict["PASSWORD"]
    env = {**os.environ, **({"PGPASSWORD": password} if password else {})}
    try:
        subprocess.run([program, *arguments], env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except FileNotFoundError:
        raise ClickException(
            f"{program} is not on the PATH. Install PostgreSQL's client programs, no older than its server."
        ) from None
    except subprocess.CalledProcessError as error:
        raise ClickException(f"{program} failed: {error.stderr.decode(errors='replace').strip()[-1000:]}") from None
