"""`gonggong bridge`."""

import os
from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.channels import channels_option, chosen_platforms
from gonggong.cli.operating import existing_data_option, plain_errors
from gonggong.cli.options import data_option
from gonggong.cli.serve import prepared, web_server_option


@click.group()
def bridge() -> None:
    """Run IM connections without the page, and let people in."""


@bridge.command()
@channels_option
@click.option("--host", default="127.0.0.1", show_default=True, help="For the API, machines and webhooks.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@web_server_option
@data_option
@plain_errors()
def start(channels: str, host: str, port: int, web_server: str, data: Path) -> None:
    """`gonggong serve` without the page. When scaled out, a process for IM connections alone, on no port."""
    os.environ["GONGGONG_HEADLESS"] = "1"
    with prepared(data):
        platforms = chosen_platforms(channels)
        if preparing.is_scaled():
            from gonggong.site.bridge_process import run_bridges

            run_bridges(platforms)
        else:
            from gonggong.site.serve import run_server

            run_server(host, port, platforms, web_server)


@bridge.group()
def pairing() -> None:
    """Unknown senders who are waiting to be let in as guests."""


def _load(data: Path) -> None:
    if not (preparing.is_scaled() or (data / "server" / preparing.DATABASE).exists()):
        raise click.ClickException(f"There is no installation in {data}. Name its folder with --data.")
    preparing.set_up_django(data)


@pairing.command("list")
@existing_data_option
@plain_errors()
def list_pairings(data: Path) -> None:
    """Show each code, with who sent for it."""
    _load(data)
    from gonggong.bridges import people

    waiting = people.pairings().select_related("connection").order_by("id")
    lines = [f"{each.pairing_code}  {people.display_name(each)}  ({each.connection.name})" for each in waiting]
    click.echo("\n".join(lines) or "Nobody is waiting.")


@pairing.command()
@click.argument("code")
@existing_data_option
def approve(code: str, data: Path) -> None:
    """Let them in."""
    click.echo(f"{_settle(code, data, approve=True)} is let in.")


@pairing.command()
@click.argument("code")
@existing_data_option
def reject(code: str, data: Path) -> None:
    """Decline. They get no new code for a day."""
    click.echo(f"{_settle(code, data, approve=False)} is declined.")


@plain_errors()
def _settle(code: str, data: Path, *, approve: bool) -> str:
    _load(data)
    from gonggong.bridges import people
    from gonggong.system.errors import Refusal
    from gonggong.system.language import say

    try:
        return people.display_name(people.settle_pairing(people.pairings(), code, None, approve=approve))
    except Refusal as refusal:
        raise click.ClickException(say(refusal.code, **refusal.details)) from None
