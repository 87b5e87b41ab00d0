"""Bringing the database to this version, at every start."""

import os
from collections.abc import Iterable

import click
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from gonggong.bots.models import PendingOrder
from gonggong.bridges.connections import forget_backlog
from gonggong.operations.archive import place
from gonggong.operations.database import copy_sqlite
from gonggong.protocol.base import Reason
from gonggong.runs.ending import end_run
from gonggong.runs.models import ACTIVE, LIVE, Run, RunState
from gonggong.schedules.firing import skip_overdue
from gonggong.system.db import writing

Migration = tuple[str, str]  # its app and its name
RESTORED = "server/restored"  # there from a restore until the next start
COPIES = "server/before-upgrade"
KEPT_COPIES = 3
NEWER = "The database was last used by a newer version of gonggong."
NEWER_FIX = f"Install that version again, or go back to a backup or to a copy in {COPIES}/."


def applied() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Iterable[Migration]) -> set[Migration]:
    ours = MigrationLoader(None).disk_migrations
    return set(migrations) - ours.keys() - {squashed for each in ours.values() for squashed in each.replaces}


def pending() -> set[Migration]:
    loader = MigrationLoader(connection)
    return set(loader.graph.nodes) - set(loader.applied_migrations)


def migrate() -> None:
    if unknown(done := applied()):
        raise click.ClickException(f"{NEWER} Nothing was changed. {NEWER_FIX}")
    if pending():
        if done and connection.vendor == "sqlite":
            _keep_copy(len(done))
        call_command("migrate", verbosity=0)
    if place(RESTORED).exists():
        _end_restored_runs()
        place(RESTORED).unlink()


def _keep_copy(schema: int) -> None:
    """Named by its schema, so that restarting a failed upgrade again and again cannot push out the good copy."""
    folder = place(COPIES)
    folder.mkdir(0o700, exist_ok=True)
    draft, copy = folder / "draft", folder / f"schema-{schema:04}.sqlite3"
    try:
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        copy_sqlite(draft)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
    click.echo(f"Upgrading the database. A copy of it as it was is in {copy}")
    for old in sorted(folder.glob("schema-*.sqlite3"), key=os.path.getmtime)[:-KEPT_COPIES]:
        old.unlink()


def _end_restored_runs() -> None:
    """What was waiting when the backup was taken has probably run since, and nothing may run twice."""
    with writing():
        while run := Run.objects.filter(state__in=ACTIVE).first():  # ending one can queue what was added to it
            end_run(run, RunState.FAILED if run.state in LIVE else RunState.VOIDED, Reason(code="restored"))
        PendingOrder.objects.filter(body__has_key="run").delete()
        forget_backlog()
        skip_overdue()
