"""`gonggong restore`."""

from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.operating import plain_errors
from gonggong.cli.options import data_option


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the installation that is there, and keep a copy of it.")
@data_option
def restore(file: Path, replace: bool, data: Path) -> None:
    """Bring back the backup in FILE. The server must be stopped."""
    with plain_errors("Nothing was changed."), preparing.take_folder(data):
        scaled = preparing.is_scaled()
        preparing.set_up_django(data)

        from gonggong.operations.restore import restore as bring_back

        manifest, replaced = bring_back(file, replace=replace)
    click.echo(f"Restored the backup of {manifest.taken_at.astimezone():%Y-%m-%d %H:%M %Z} into {data}.")
    if replaced:
        click.echo(f"What it replaced is in {replaced}. Delete that once you are satisfied.")
    if not (data / "workspaces").exists():
        click.echo("A backup holds no workspaces. Copy workspaces/ from the old folder, or set each bot's again.")
    click.echo(preparing.how_to_start(data, scaled=scaled))
