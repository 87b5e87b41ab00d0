"""Copies an SQLite installation into PostgreSQL in one transaction, so that a failure leaves the target empty."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import click
import psycopg
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from gonggong.bots.models import Machine
from gonggong.groups import search
from gonggong.site.joining import check_postgres, check_shared_folder, one_at_a_time
from gonggong.system import leases
from gonggong.system.db import writing
from gonggong.system.postgres.base import storable

SOURCE, TARGET = "sqlite", "default"


def move_to_postgres() -> int:
    """Returns the number of rows."""
    connections.settings[SOURCE] = connections.configure_settings({"default": settings.SQLITE})["default"]
    check_postgres()
    try:
        _check_source()
        with one_at_a_time(), writing():
            _check_target()
            call_command("migrate", verbosity=0)
            rows = _copy_all()
            check_shared_folder()
            leases.release_all()
            _leave_machine_to_worker()
    except (DatabaseError, psycopg.Error) as error:
        raise click.ClickException(f"Nothing was moved: {error}") from None
    finally:
        connections[SOURCE].close()  # which folds its journal into its file
    return rows


def _check_source() -> None:
    migrations = MigrationLoader(connections[SOURCE])
    applied, known = set(migrations.applied_migrations), set(migrations.disk_migrations)
    if applied - known:
        raise click.ClickException("The SQLite database is from a newer gonggong. Upgrade this one first.")
    if known - applied:
        raise click.ClickException(
            "The SQLite database is from an older gonggong. Start and stop `gonggong serve` on it once, "
            "without GONGGONG_DATABASE_URL and GONGGONG_REDIS_URL."
        )


def _check_target() -> None:
    if tables := connection.introspection.table_names():
        raise click.ClickException(
            f"The PostgreSQL database is not empty: it has tables such as {tables[0]}. "
            "Create a new one, and start nothing on it before the move."
        )


def _copy_all() -> int:
    models = apps.get_models(include_auto_created=True)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # while a large table is read
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)  # migrating has made rows of its own
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        rows = sum(map(_copy, models))
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        search.fill()
        cursor.execute("ANALYZE")
    return rows


def _copy(model: type[Model]) -> int:
    fields, quote = model._meta.concrete_fields, connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    target = connections[TARGET]
    with target.cursor() as cursor, cursor.copy(f"COPY {quote(model._meta.db_table)} ({columns}) FROM STDIN") as copy:
        for row in _rows(model, SOURCE):
            copy.write_row([field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)])
    if (original := _checksum(model, SOURCE)) != _checksum(model, TARGET):
        raise click.ClickException(f"Nothing was moved: the copy of {model._meta.db_table} differs from its original.")
    return original[0]


def _rows(model: type[Model], database: str) -> Iterator[tuple[Any, ...]]:
    names = [field.attname for field in model._meta.concrete_fields]
    return model._base_manager.using(database).order_by().values_list(*names).iterator(500)


def _checksum(model: type[Model], database: str) -> tuple[int, int]:
    """The number of rows and the sum of their hashes, since the two databases sort differently."""
    count = total = 0
    for row in _rows(model, database):
        text = json.dumps(storable(row), sort_keys=True, default=str)
        count, total = count + 1, total + int.from_bytes(hashlib.sha256(text.encode()).digest())
    return count, total


def _leave_machine_to_worker() -> None:
    """The worker that starts in this data folder carries on as its hosted machine, with its bots and workspaces."""
    Machine.objects.update(connection="")
    if machine := Machine.objects.filter(kind=Machine.Kind.HOSTED).first():
        settings.MACHINE_ID_FILE.touch(mode=0o600)
        settings.MACHINE_ID_FILE.write_text(machine.id)
