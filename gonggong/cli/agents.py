"""`gonggong agents`: get this machine's agents ready. It works while a server runs, and without one."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gonggong.cli.options import data_option
from gonggong.protocol.base import AgentInfo, Problem, Reason
from gonggong.protocol.calls import SetUpAgent
from gonggong.runner.agents import Agents
from gonggong.runner.agents.catalogue import CATALOGUE
from gonggong.runner.agents.providers import PROVIDERS
from gonggong.system.wording import word

_name_argument = click.argument("name", type=click.Choice(list(CATALOGUE), case_sensitive=False))


@click.group()
def agents() -> None:
    """List, install and set up coding agents."""


@agents.command("list")
@data_option
def list_agents(data: Path) -> None:
    """Show which agents are installed and signed in."""
    inventory = _open(data).inventory()
    rows = [("NAME", "STATE", "VERSION", "SIGNED IN", "AGENT")]
    rows += [(info.name, info.state, info.version or "-", _sign_in(info), info.label) for info in inventory.agents]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    for info in inventory.agents:
        if info.problem:
            click.echo(f"{info.name}: {_sentence(info.problem)}", err=True)
    if inventory.problem:
        raise click.ClickException(_sentence(inventory.problem))


@agents.command()
@_name_argument
@data_option
def install(name: str, data: Path) -> None:
    """Install an agent at its pinned version, without root."""
    machine = _open(data)
    _install(machine, name)
    if not _info(machine, name).signed_in:
        click.echo(f"Give it a key with `gonggong agents setup {name}`.")


@agents.command()
@_name_argument
@click.option("--provider", help=f"Who serves the model: {', '.join(PROVIDERS)}.")
@click.option("--base-url", default="", help="The API's address, if not the provider's own.")
@click.option("--model", default="", help="The model for bots that name none.")
@data_option
def setup(name: str, provider: str | None, base_url: str, model: str, data: Path) -> None:
    """Give an agent a provider and a key. The key is asked for unseen, or read from standard input."""
    machine = _open(data)
    info = _info(machine, name)
    choice = click.Choice(info.providers, case_sensitive=False)
    if asking := sys.stdin.isatty():
        provider = provider or click.prompt("Provider", type=choice)
    if provider is None or (provider := provider.lower()) not in info.providers:
        raise click.UsageError(f"For {info.label}, --provider is one of {', '.join(info.providers)}.")
    if asking:
        defaults = PROVIDERS[provider].info()
        if not defaults.base_url:
            base_url = base_url or click.prompt("API address")
        model = model or click.prompt("Model", default=defaults.model or None)
        key = click.prompt("API key", hide_input=True, default="" if base_url else None, show_default=False)
    else:
        key = sys.stdin.read()
    with _worded():
        machine.set_up(SetUpAgent(agent=name, provider=provider, key=key, base_url=base_url, model=model))
    info = _info(machine, name)
    click.echo(f"{info.label} now uses {info.model} from {PROVIDERS[provider].label}.")
    if info.state == "missing":
        if asking and info.installable and click.confirm("It is not installed. Install it now?", default=True):
            _install(machine, name)
        else:
            click.echo(f"Install it with `gonggong agents install {name}`.")


def _open(data: Path) -> Agents:
    return Agents(data, changed=lambda: None)


def _info(machine: Agents, name: str) -> AgentInfo:
    inventory = machine.inventory()
    if inventory.problem:
        raise click.ClickException(_sentence(inventory.problem))
    return next(info for info in inventory.agents if info.name == name)


def _install(machine: Agents, name: str) -> None:
    async def until_done() -> None:
        machine.install(name)
        await machine.installed(name)

    listing = CATALOGUE[name]
    click.echo(f"Installing {listing.label} {listing.version}...")
    with _worded():
        asyncio.run(until_done())
    click.echo(f"{listing.label} is installed.")


def _sign_in(info: AgentInfo) -> str:
    if info.provider:
        return f"{info.provider} ({info.model})"
    return {True: "own login", False: "no", None: "-"}[info.signed_in]


def _sentence(reason: Reason) -> str:
    return word(reason.code, reason.params, "en")


@contextmanager
def _worded() -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise click.ClickException(_sentence(problem.reason)) from None
