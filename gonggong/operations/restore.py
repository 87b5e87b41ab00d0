"""Bringing a backup back: all of it, or nothing."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from click import ClickException
from django.conf import settings
from django.db import connection
from django.utils import timezone

from gonggong.operations import archive, database, upgrade
from gonggong.operations.archive import DATABASE, KEY, MACHINE_FILE, MACHINE_ID, Manifest, place

_SQLITE = "server/gonggong.sqlite3"
# What a restore replaces. They leave in this order and arrive in reverse, so a database never has another's files.
_PARTS = [_SQLITE, f"{_SQLITE}-wal", f"{_SQLITE}-shm", "server/attachments", KEY, upgrade.RESTORED]
_ENGINES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


def restore(path: Path, *, replace: bool) -> tuple[Manifest, Path | None]:
    """The caller keeps servers out of the data folder. Returns where the replaced installation now is, if any."""
    manifest = archive.read_manifest(path)
    _check_fit(manifest)
    tables = _postgresql_tables()
    parts = [*_PARTS, *(name for name in (MACHINE_FILE, MACHINE_ID) if name in manifest.files)]
    present = [name for name in parts if os.path.lexists(place(name))]
    if (tables or present) and not replace:
        raise ClickException(
            f"{'The database' if tables else settings.DATA} is in use. Restore into an empty one, "
            "or add --replace, which keeps a copy of what it replaces."
        )
    settings.PRIVATE.mkdir(0o700, exist_ok=True)
    with TemporaryDirectory(dir=settings.PRIVATE, prefix=".restoring-") as scratch, ExitStack() as undo:
        new = Path(scratch)
        archive.unpack(path, manifest, new)
        (new / upgrade.RESTORED).touch(0o600)
        if manifest.engine == "sqlite":
            _check_sqlite((new / DATABASE).rename(new / _SQLITE), path)
        os.sync()

        old = Path(mkdtemp(dir=settings.PRIVATE, prefix=f"replaced-{timezone.now():%Y%m%d}-"))
        undo.callback(_remove_if_bare, old)
        (old / "server").mkdir()
        if tables:
            undo.callback((old / "database.pgdump").unlink, missing_ok=True)
            database.dump_postgresql(old / "database.pgdump")
        moves = [(place(name), old / name) for name in present]
        moves += [(new / name, place(name)) for name in reversed(parts) if (new / name).exists()]
        for source, target in moves:
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)
        if manifest.engine == "postgresql":
            database.load_postgresql(new / DATABASE)
        undo.pop_all()
    _remove_if_bare(old)
    return manifest, old if old.exists() else None


def _check_fit(manifest: Manifest) -> None:
    if manifest.engine != connection.vendor:
        fix = "Set" if manifest.engine == "postgresql" else "Unset"
        raise ClickException(
            f"This backup is of {_ENGINES[manifest.engine]}, and can only be restored to that. "
            f"{fix} GONGGONG_DATABASE_URL and GONGGONG_REDIS_URL, and try again."
        )
    if upgrade.unknown(manifest.migrations):
        raise ClickException(f"This backup is from a newer gonggong ({manifest.version}). Upgrade, then restore it.")


def _postgresql_tables() -> list[str]:
    if connection.vendor != "postgresql":
        return []
    if others := database.other_clients():
        raise ClickException(f"The database has {others} other connections. Stop every server and worker first.")
    tables = connection.introspection.table_names()
    if tables and "groups_attachment" not in tables:
        raise ClickException("The database holds something other than gonggong. Restore into an empty one.")
    return tables


def _check_sqlite(file: Path, path: Path) -> None:
    try:
        with closing(sqlite3.connect(file)) as copy:
            copy.execute("SELECT 1 FROM django_migrations")
            (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise ClickException(f"The database in {path} is damaged ({verdict}).")


def _remove_if_bare(folder: Path) -> None:
    if all(each == folder / "server" for each in folder.rglob("*")):
        shutil.rmtree(folder)
