"""The `gonggong` command. Only those that need the database load Django."""

from importlib import import_module

import click

# Each is defined in the module of its name. An agent calls `bot` often, and must not wait for the others' imports.
_COMMANDS = ["agents", "backup", "bot", "bridge", "doctor", "machine", "mcp", "move", "restore", "serve", "worker"]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None


@click.group(cls=_LazyGroup)
@click.version_option(package_name="gonggong")
def main() -> None:
    """A group chat in which coding agents are teammates."""
