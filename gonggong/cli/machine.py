"""`gonggong machine`: lend this computer to your bots on a gonggong server."""

import asyncio
import json
import logging
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import click
from filelock import FileLock, Timeout

from gonggong.cli.options import DEFAULT_DATA, machine_data_option, need_git
from gonggong.machine import web
from gonggong.machine.binding import Binding, binding_file, private_folder
from gonggong.protocol.addresses import is_exposed


@click.group()
def machine() -> None:
    """Bind this computer to a server, so that your bots work here."""


@machine.command()
@click.argument("url")
@click.argument("code")
@click.option("--allow-http", is_flag=True, help="Accept that others on the network could read and alter everything.")
@machine_data_option
def bind(url: str, code: str, allow_http: bool, data: Path) -> None:
    """Swap a code from "Bind a machine" for this computer's own token."""
    url = _checked_url(url, allow_http)
    if not (code.isascii() and code.isprintable()):
        raise click.BadParameter("that is no code. Copy it again from “Bind a machine”.", param_hint="CODE")
    if (old := _load(data)) and old.url != url:
        raise click.ClickException(f"This computer is bound to {old.url}. First run: {_call(data, 'machine unbind')}")
    about = {"name": socket.gethostname(), "token": old.token if old else ""}
    with _explained(url):
        bound = web.ask(Binding(url=url, token=code), "POST", "binding", json.dumps(about))
    Binding(url=url, token=bound["token"]).save(data)
    click.echo(f"Bound to {url} as {bound['name']}, for {bound['owner']}'s bots. Their work goes in {data}.")
    click.echo(f"  To start it:        {_call(data, 'machine start')}")
    click.echo(f"  To keep it running: {_call(data, 'machine service install')}")
    click.echo(f"  To add an agent:    {_call(data, 'agents setup NAME')}, or use “Bots and machines”")


@machine.command()
@machine_data_option
def start(data: Path) -> None:
    """Stay connected and run your bots, until Ctrl-C."""
    need_git()  # before GitPython is imported
    from gonggong.machine.process import MachineProcess
    from gonggong.machine.service import EXIT_UNBOUND
    from gonggong.runner.masking.logs import MaskingFormatter

    async def run() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await MachineProcess(data, binding).run(stop)

    binding = _bound(data)
    logging.basicConfig()
    logging.root.handlers[0].setFormatter(MaskingFormatter())
    logging.getLogger("gonggong.machine").setLevel(logging.INFO)
    try:
        with _lock(data):
            asyncio.run(run())
    except Timeout:
        raise click.ClickException("This machine is already running. After an upgrade, restart that process.") from None
    except web.Refusal as refusal:
        click.echo(f"Error: {refusal}", err=True)
        sys.exit(EXIT_UNBOUND if refusal.code in web.UNBOUND else 1)


@machine.command()
@machine_data_option
def status(data: Path) -> None:
    """Show whether this machine is bound, running and connected. Exits with 0 only if it is all three."""
    from gonggong.machine.journals import ReportJournal

    binding, running = _bound(data), _is_running(data)
    with closing(ReportJournal(data)) as reports:
        click.echo(f"Server:  {binding.url}\nFolder:  {data}\nProcess: {'running' if running else 'not running'}")
        click.echo(f"Reports: {reports.count()} waiting to be sent")
    with _explained(binding.url):
        seen = web.ask(binding, "GET", "binding")
    click.echo(f"Machine: {seen['name']}, of {seen['owner']}, {'online' if seen['online'] else 'offline'}")
    click.echo(f"Bots:    {', '.join(seen['bots']) or 'none yet'}")
    sys.exit(0 if running and seen["online"] else 1)


@machine.command()
@machine_data_option
def unbind(data: Path) -> None:
    """Revoke this machine and forget its token. Workspaces and agents stay."""
    from gonggong.machine.service import service_for

    binding = _bound(data)
    service_for(data).uninstall()
    try:
        web.ask(binding, "DELETE", "binding")
    except (OSError, web.Refusal) as error:
        if getattr(error, "code", "") not in web.UNBOUND:
            click.echo(f"The server was not told ({error}). Revoke it under “Bots and machines”.", err=True)
    binding_file(data).unlink()
    click.echo(f"Unbound from {binding.url}. The work in {data} is kept.")
    if _is_running(data):
        click.echo("If its process does not end by itself, stop it with Ctrl-C.")


@machine.group()
def service() -> None:
    """Run the machine in the background, with systemd or launchd."""


@service.command()
@machine_data_option
def install(data: Path) -> None:
    """Start it now, at each login, and after a crash. It gets this shell's PATH, proxy and certificates."""
    from gonggong.machine.service import service_for

    _bound(data)
    ours = service_for(data)
    in_a_terminal = _is_running(data) and not ours.file.exists()
    try:
        ours.install()
    except (OSError, subprocess.CalledProcessError) as error:
        raise click.ClickException(
            f"The service in {ours.file} could not be started ({error}). "
            f"Without a service manager, keep this running instead: {_call(data, 'machine start')}"
        ) from None
    click.echo(f"Installed {ours.file}\n{ours.advice}")
    if in_a_terminal:
        click.echo("The machine is still running elsewhere. Stop it with Ctrl-C, and the service takes over.")


@service.command()
@machine_data_option
def uninstall(data: Path) -> None:
    """Stop the service and remove it. The machine stays bound."""
    from gonggong.machine.service import service_for

    click.echo("The service is removed." if service_for(data).uninstall() else "No service is installed.")


def _checked_url(given: str, allow_http: bool) -> str:
    try:
        parts = urlsplit(given.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        usable = False
    if not usable:
        raise click.BadParameter("give the server's address, such as https://chat.example.com.", param_hint="URL")
    if is_exposed(url := f"{parts.scheme}://{parts.netloc.lower()}") and not allow_http:
        raise click.ClickException(
            f"{url} is plain HTTP: anyone on the way could read this machine's token and your code, and give your "
            "agents orders. Use an https address, or add --allow-http if you trust the network."
        )
    return url


def _load(data: Path) -> Binding | None:
    try:
        return Binding.load(data)
    except (OSError, ValueError):
        raise click.ClickException(f"{binding_file(data)} cannot be read. Delete it, and bind again.") from None


def _bound(data: Path) -> Binding:
    if binding := _load(data):
        return binding
    raise click.ClickException(f"{data} is not bound to a server. Paste the command from “Bind a machine” first.")


def _lock(data: Path) -> FileLock:
    return FileLock(private_folder(data) / "lock", mode=0o600, timeout=0.5)


def _is_running(data: Path) -> bool:
    try:
        with _lock(data):
            return False
    except Timeout:
        return True


def _call(data: Path, words: str) -> str:
    """A command as it can be typed here."""
    program, found = Path(sys.executable).with_name("gonggong"), shutil.which("gonggong")
    name = "gonggong" if found and Path(found).resolve() == program.resolve() else shlex.quote(str(program))
    return f"{name} {words}" + ("" if data == DEFAULT_DATA.resolve() else f" --data {shlex.quote(str(data))}")


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except web.Refusal as refusal:
        raise click.ClickException(str(refusal)) from None
    except (OSError, ValueError) as error:
        raise click.ClickException(f"No gonggong server answers at {url} ({error}).") from None
