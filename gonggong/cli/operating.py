"""What the commands that look after a server share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from django.db import Error
from platformdirs import user_data_path

from gonggong.runner.masking.logs import mask_log
from gonggong.system import disk

# Unlike `data_option`, it neither creates the folder nor changes its mode.
existing_data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("gonggong"),
    show_default=True,
    envvar="GONGGONG_DATA",
    callback=lambda context, option, value: value.expanduser().resolve(),
    help="The server's data folder.",
)


@contextmanager
def plain_errors(outcome: str = "") -> Iterator[None]:
    """Trouble with a disk or the database is for the operator to mend, and needs no traceback."""
    try:
        yield
    except click.ClickException as error:
        raise click.ClickException(f"{mask_log(error.message)} {outcome}".strip()) from None
    except (OSError, Error) as error:
        cause = "The disk is full: free some space and try again" if disk.is_full(error) else mask_log(str(error))
        raise click.ClickException(f"{cause.strip().rstrip('.')}. {outcome}".strip()) from None
