"""`gonggong backup`."""

from datetime import datetime
from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.operating import existing_data_option, plain_errors

LEFT_OUT = """Left out:
  workspaces/    the bots' repositories, with any work that is not pushed
  agent-homes/   the agents' conversations
  changes/       the runs' diffs, which Undo needs
  agents/        installed agents, which can be installed again
  and environment variables, and other machines' folders."""


@click.command()
@click.argument("target", default=".", type=click.Path())
@existing_data_option
@plain_errors("No backup was made.")
def backup(target: str, data: Path) -> None:
    """Copy the database, attachments and keys into TARGET, a new file or a folder. The server may be running."""
    file = Path(target)
    if file.is_dir() or target.endswith("/"):
        file /= f"gonggong-{datetime.now().astimezone():%Y%m%d-%H%M%S}.zip"
    if file.exists():
        raise click.ClickException(f"{file} already exists. Choose another name.")
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}.")
    preparing.is_scaled()  # refuses half of the settings
    preparing.set_up_django(data)

    from gonggong.operations.archive import megabytes
    from gonggong.operations.backup import back_up

    attachments, lost = back_up(file.absolute())
    click.echo(f"Backed up to {file} ({megabytes(file.stat().st_size)}), which only you can read.")
    click.echo(f"It holds the database, attachments ({attachments}), the secret key and machine.toml, unencrypted.")
    click.echo(LEFT_OUT)
    if lost:
        click.echo(f"Warning: attachments whose files were already missing: {', '.join(sorted(lost)[:10])}", err=True)
