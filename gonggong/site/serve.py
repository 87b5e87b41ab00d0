"""The web server on the main thread. Unless scaled out, a Celery worker and the hosted machine run beside it."""

import gc
import ipaddress
import socket
from collections.abc import Callable, Collection, Coroutine
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

import click
import psutil
from django.conf import settings
from django.core.management import call_command

from gonggong.accounts.actions import setup_token
from gonggong.bots import machines
from gonggong.bridges.running.keeper import Keeper
from gonggong.operations.upgrade import migrate
from gonggong.site import lean
from gonggong.site.asgi import application
from gonggong.site.hosted import HostedMachine
from gonggong.site.worker import start_worker, stop_worker
from gonggong.system import leases


def run_server(host: str, port: int, platforms: Collection[str], web_server: str) -> None:
    if web_server == "daphne":
        lean.preload("daphne.server")
    serve = import_module(f"gonggong.site.on_{web_server}").serve
    if settings.SCALED:
        from gonggong.site.joining import join

        join()
        _serve_web(serve, host, port, platforms)
        return
    migrate()
    leases.release_all()
    machines.cut_off(machines.online())  # their connections ended with the last process
    machine = HostedMachine(machines.hosted_machine(), settings.DATA)
    machine.start()
    try:
        _serve_web(serve, host, port, platforms)
    finally:
        machine.close()
        stop_worker()


def _serve_web(serve: Callable[..., None], host: str, port: int, platforms: Collection[str]) -> None:
    call_command("clearsessions")
    token = setup_token()

    def listening(port: int) -> Coroutine[Any, Any, None]:
        if not settings.SCALED:
            start_worker()
        gc.freeze()  # what is loaded by now stays, so no request need pay for scanning it
        _announce(host, port, token)
        return Keeper(platforms).run()

    try:
        serve(application, host, port, listening)
    except ConnectionError as error:
        raise click.ClickException(f"{error} Choose another --host or --port.") from None


def _announce(host: str, port: int, token: str | None) -> None:
    everywhere = host in ("0.0.0.0", "::")
    name = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
    click.echo(f"gonggong is running at http://{name}:{port}, with its data in {settings.DATA}")
    if settings.PUBLIC_URL:
        click.echo(f"Colleagues can open {settings.PUBLIC_URL}")
    elif everywhere:
        for address in _network_addresses():
            click.echo(f"Colleagues on your network can open http://{address}:{port}")
    if token:
        origin = settings.PUBLIC_URL or f"http://{name}:{port}"
        click.echo(f"\nOpen this link to set it up:\n\n    {origin}/setup?{urlencode({'token': token})}\n")


def _network_addresses() -> list[str]:
    found = [entry for entries in psutil.net_if_addrs().values() for entry in entries if entry.family == socket.AF_INET]
    return [entry.address for entry in found if not ipaddress.ip_address(entry.address).is_loopback]
