"""The `gonggong` command. Only `serve` loads Django."""

import click

from gonggong.cli.agents import agents
from gonggong.cli.serve import serve


@click.group(commands=[serve, agents])
@click.version_option(package_name="gonggong")
def main() -> None:
    """A group chat in which coding agents are teammates."""
