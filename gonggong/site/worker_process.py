"""A worker of a scaled-out installation: Celery, a turn at the clock, and a hosted machine of its own."""

import gc
import signal
import socket
import threading
from itertools import count

import click
from django.conf import settings
from django.db import OperationalError, connection

from gonggong.bots.models import Machine
from gonggong.site.hosted import HostedMachine
from gonggong.site.joining import join
from gonggong.site.worker import start_worker, stop_worker
from gonggong.system.db import new_id, writing


def run_worker(name: str) -> None:
    join()
    row = _own_machine(name)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    machine = HostedMachine(row, settings.DATA)
    machine.start()
    try:
        start_worker()
        gc.freeze()
        click.echo(f"gonggong is working as the machine {row.name}, with its data in {settings.DATA}")
        stopping.wait()
    finally:
        machine.close()
        stop_worker()


def _own_machine(name: str) -> Machine:
    """The data folder says which machine this is, since that is where its workspaces and conversations are."""
    file = settings.MACHINE_ID_FILE
    if not (file.exists() and file.read_text().strip()):
        file.touch(mode=0o600)
        file.write_text(new_id())
    machine_id = file.read_text().strip()
    _refuse_a_twin(machine_id)
    with writing():
        taken = set(Machine.objects.values_list("name", flat=True))
        names = (socket.gethostname() + (f"-{number}" if number > 1 else "") for number in count(1))
        first = {"kind": Machine.Kind.HOSTED, "name": name or next(free for free in names if free not in taken)}
        chosen = {"name": name} if name else {}
        return Machine.objects.update_or_create(id=machine_id, defaults=chosen, create_defaults=first)[0]


def _refuse_a_twin(machine_id: str) -> None:
    """The lock lasts as long as this thread's connection, so a worker that was killed can start again at once."""
    try:
        with writing(shared=True), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '2s'")
            cursor.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [f"worker {machine_id}"])
    except OperationalError:
        raise click.ClickException(
            "Another worker is running as this machine. "
            f"If this data folder is a copy of that one's, delete {settings.MACHINE_ID_FILE}."
        ) from None
