"""`gonggong serve`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.channels import channels_option, chosen_platforms
from gonggong.cli.operating import plain_errors
from gonggong.cli.options import data_option, need_git


def _check_installed(context: click.Context, option: click.Parameter, name: str) -> str:
    if name == "uvicorn" and not all(map(find_spec, ["uvicorn", "uvloop"])):
        raise click.BadParameter("install gonggong with its extra, as gonggong[uvicorn].")
    return name


web_server_option = click.option(
    "--web-server",
    type=click.Choice(["daphne", "uvicorn"]),
    default="daphne",
    envvar="GONGGONG_WEB_SERVER",
    show_default=True,
    callback=_check_installed,
    help="uvicorn is faster with many sockets.",
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Use 0.0.0.0 to let colleagues in.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one.")
@web_server_option
@channels_option
@data_option
@plain_errors()
def serve(host: str, port: int, web_server: str, channels: str, data: Path) -> None:
    """Migrate, then run the server and its hosted machine in one process.

    With GONGGONG_DATABASE_URL and GONGGONG_REDIS_URL it is one web process of several, beside `gonggong worker`.
    """
    with prepared(data):
        from gonggong.site.serve import run_server

        run_server(host, port, chosen_platforms(channels), web_server)


@contextmanager
def prepared(data: Path) -> Iterator[None]:
    with ExitStack() as held:
        if not preparing.is_scaled():
            need_git()
            held.enter_context(preparing.take_folder(data))
            _prepare_sqlite(data / "server")
        preparing.load_django(data)
        yield


def _prepare_sqlite(folder: Path) -> None:
    urls = " and ".join(preparing.URLS)
    if os.environ.get("GONGGONG_SHARED"):
        raise click.ClickException(f"GONGGONG_SHARED is for scaling out. Unset it, or also set {urls}.")
    database, moved = folder / preparing.DATABASE, folder / preparing.MOVED_DATABASE
    if moved.exists() and not database.exists():
        raise click.ClickException(
            f"This installation has moved to PostgreSQL: set {urls}. "
            f"To go back to how it was before the move, rename {moved} to {database.name}."
        )
    database.touch(mode=0o600)  # SQLite gives its journal the same mode
