"""Options that several commands take."""

from pathlib import Path

import click
from platformdirs import user_data_path


def _private_folder(context: click.Context, option: click.Parameter, value: Path) -> Path:
    folder = value.expanduser().resolve()
    if Path.home().resolve().is_relative_to(folder):
        raise click.BadParameter(f"{folder} is or holds your home folder. Give gonggong a folder of its own.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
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
