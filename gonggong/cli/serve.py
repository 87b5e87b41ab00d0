"""`gonggong serve`."""

import os
import secrets
import shutil
from pathlib import Path

import click
from filelock import FileLock, Timeout

from gonggong.cli.options import data_option


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Use 0.0.0.0 to let colleagues in.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@data_option
def serve(host: str, port: int, data: Path) -> None:
    """Migrate, then run the server and its hosted machine in one process."""
    if not shutil.which("git"):
        raise click.ClickException("git is missing. Install it from your package manager or https://git-scm.com.")
    private = data / "server"
    private.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(private / "lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise click.ClickException(
            f"Another gonggong server is already using {data}. Stop it, or choose another folder with --data."
        ) from None
    with lock:
        _create_private_files(private)
        os.environ.update(GONGGONG_DATA=str(data), DJANGO_SETTINGS_MODULE="gonggong.site.settings")

        import django

        django.setup()

        from gonggong.site.serve import run_server

        run_server(host, port)


def _create_private_files(folder: Path) -> None:
    (folder / "gonggong.sqlite3").touch(mode=0o600)  # SQLite gives its journal the same mode
    key = folder / "secret-key"
    key.touch(mode=0o600)
    if not key.read_text():
        key.write_text(secrets.token_urlsafe(50))
