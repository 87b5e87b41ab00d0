"""Options that several commands take."""

import os
import stat
from pathlib import Path

import click
from platformdirs import user_data_path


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
    default=user_data_path("gonggong"),
    show_default=True,
    envvar="GONGGONG_DATA",
    callback=_private_folder,
    help="The data folder. It is made readable only by you.",
)
