"""`gonggong move`."""

import os
from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.options import data_option


@click.command()
@data_option
def move(data: Path) -> None:
    """Move a stopped SQLite installation to the empty PostgreSQL database of GONGGONG_DATABASE_URL."""
    source, moved = (data / "server" / name for name in (preparing.DATABASE, preparing.MOVED_DATABASE))
    if not os.environ.get("GONGGONG_DATABASE_URL", "").strip():
        raise click.ClickException("Set GONGGONG_DATABASE_URL to the PostgreSQL database to move to.")
    if not source.exists():
        raise click.ClickException(f"{data} has {'already moved' if moved.exists() else 'no SQLite database'}.")
    os.environ.pop("GONGGONG_SHARED", None)  # the key and the attachments are beside the database
    with preparing.take_folder(data):
        preparing.load_django(data)

        from gonggong.site.moving import move_to_postgres

        rows = move_to_postgres()
        source.rename(moved)  # served by mistake, it would run its queued requests a second time
    click.echo(f"Moved {rows:,} rows, and compared each with its original. The SQLite database is kept as {moved}.")
    click.echo(preparing.how_to_start(data, scaled=True))
