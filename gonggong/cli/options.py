"""Options that several commands take, and what they all need."""

import os
import shutil
import stat
from pathlib import Path

import click
from platformdirs import user_data_path

DEFAULT_DATA = user_data_path("gonggong")


def need_git() -> None:
    if not shutil.which("git"):
        raise click.ClickException("git is missing. Install it from your package manager or https://git-scm.com.")


def _is_shared(folder: Path) -> bool:
    """Such as /tmp or /srv, which making private would close to everyone else."""
    status = folder.stat()
    others_use_it = status.st_mode & stat.S_ISVTX or status.st_uid != os.getuid() or len(folder.parts) <= 2
    return bool(others_use_it and status.st_mode & 0o077 and any(folder.iterdir()))


def _private_folder(context: click.Context, option: click.Parameter, value: Path) -> Path:
    folder = value.expanduser().resolve()
    if Path.home().resolve().is_relative_to(folder):
        raise click.BadParameter(f"{folder} is or holds your home folder. Give gonggong a folder of its own.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if _is_shared(folder):
            raise click.BadParameter(f"{folder} is shared with others. Give gonggong a folder of its own.")
        folder.chmod(0o700)
    except OSError as error:
        raise click.BadParameter(f"cannot use {folder}: {error.strerror}") from error
    return folder


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_DATA,
    show_default=True,
    envvar="GONGGONG_DATA",
    callback=_private_folder,
    help="The data folder. It is made readable only by you.",
)


def _machine_folder(context: click.Context, option: click.Parameter, value: Path | None) -> Path:
    """A server's folder has a runner already, and two would end each other's agents."""
    beside = DEFAULT_DATA.with_name("gonggong-machine")
    default = beside if beside.exists() or (DEFAULT_DATA / "server").exists() else DEFAULT_DATA
    if ((folder := _private_folder(context, option, value or default)) / "server").exists():
        raise click.BadParameter(f"{folder} belongs to a gonggong server. Give the machine a folder of its own.")
    return folder


machine_data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GONGGONG_DATA",
    callback=_machine_folder,
    help=f"The data folder: {DEFAULT_DATA}, with -machine added if a server uses that. Only you can read it.",
)
