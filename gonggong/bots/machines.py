"""Reaching a machine: orders wait in the database until it acknowledges them; calls are answered at once.

The database says which connection holds a machine. The process that has that connection has its carrier.
"""

import socket
from collections.abc import Collection
from datetime import timedelta
from typing import Protocol

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import TypeAdapter

from gonggong.bots.models import Machine, PendingOrder
from gonggong.bots.relay import RemoteCarrier
from gonggong.protocol import HEARTBEAT_SECONDS
from gonggong.protocol.calls import A, Call
from gonggong.protocol.orders import Order, StopRun
from gonggong.protocol.reports import Inventory
from gonggong.system import broadcast
from gonggong.system.db import after_commit, new_id, writing
from gonggong.system.errors import Refusal

ORDERS: TypeAdapter[Order] = TypeAdapter(Order)
LEASE = timedelta(seconds=4 * HEARTBEAT_SECONDS)
CALL_SECONDS = 30


class Carrier(Protocol):
    """The way to one machine's runner."""

    def wake(self) -> None:
        """Returns at once. It then looks for orders, and at whether it still holds its machine."""

    def answer(self, call: Call[A]) -> A:
        """Blocks, so it is never called inside a transaction."""


_carriers: dict[str, Carrier] = {}  # by connection: those of this process


def hosted_machine() -> Machine:
    """The server's own. Scaled out, that is the oldest worker that is running."""
    if settings.SCALED:
        if worker := online().filter(kind=Machine.Kind.HOSTED).order_by("id").first():
            return worker
        raise Refusal(503, "no_worker")
    with writing():
        return Machine.objects.get_or_create(kind=Machine.Kind.HOSTED, defaults={"name": socket.gethostname()})[0]


def online() -> QuerySet[Machine]:
    return Machine.objects.filter(last_seen_at__gt=timezone.now() - LEASE).exclude(connection="")


def overdue() -> QuerySet[Machine]:
    """Those that a connection holds and no longer should."""
    lapsed = Q(last_seen_at__lte=timezone.now() - LEASE)
    return Machine.objects.exclude(connection="").filter(lapsed | Q(owner__is_active=False) | Q(revoked=True))


def holder(machine_id: str | None) -> str | None:
    """The connection that holds the machine now."""
    return online().filter(id=machine_id).values_list("connection", flat=True).first() if machine_id else None


def is_online(machine_id: str | None) -> bool:
    return holder(machine_id) is not None


def connect(machine_id: str, carrier: Carrier) -> str:
    """Returns the new connection, which replaces any older one."""
    connection = new_id()
    _carriers[connection] = carrier
    try:
        _hand_to(Machine.objects.filter(id=machine_id), connection=connection, last_seen_at=timezone.now())
    except DatabaseError:
        del _carriers[connection]
        raise
    return connection


def renew(machine_id: str, connection: str) -> bool:
    """False once the connection has been replaced or cut off."""
    with writing(shared=True):
        return bool(Machine.objects.filter(id=machine_id, connection=connection).update(last_seen_at=timezone.now()))


def disconnect(machine_id: str, connection: str) -> None:
    """Leaves alone a newer connection."""
    _carriers.pop(connection, None)
    cut_off(Machine.objects.filter(id=machine_id, connection=connection))


def cut_off(chosen: QuerySet[Machine]) -> None:
    _hand_to(chosen.exclude(connection=""), connection="")


def _hand_to(chosen: QuerySet[Machine], **presence: object) -> None:
    with writing():
        for machine_id, before in chosen.values_list("id", "connection"):
            Machine.objects.filter(id=machine_id).update(**presence)
            broadcast.passing("machine.updated", {"id": machine_id})
            if before:
                after_commit(wake_connection, before)


def carrier(machine_id: str | None) -> Carrier:
    if machine_id is None:
        raise Refusal(409, "bot_unbound")
    if not (connection := holder(machine_id)) or not (found := _reach(connection)):
        raise Refusal(503, "machine_offline")
    return found


def local_carrier(connection: str) -> Carrier | None:
    return _carriers.get(connection)


def _reach(connection: str) -> Carrier | None:
    return local_carrier(connection) or (RemoteCarrier(connection, CALL_SECONDS) if settings.SCALED else None)


def wake_connection(connection: str) -> None:
    if found := _reach(connection):
        found.wake()


def wake(machine_id: str) -> None:
    """Should it be lost, the sweep sends another."""
    if connection := holder(machine_id):
        wake_connection(connection)


def send_order(machine_id: str | None, order: Order) -> None:
    """Call it in the transaction whose change the order carries out."""
    if machine_id:
        PendingOrder.objects.create(machine_id=machine_id, body=order.model_dump())
        after_commit(wake, machine_id)


def stop_stray(machine_id: str, run_id: str) -> None:
    """For a run that has ended here and goes on there. One order is enough, however much of it is heard."""
    if not PendingOrder.objects.filter(machine_id=machine_id, body__type="stop_run", body__run=run_id).exists():
        send_order(machine_id, StopRun(run=run_id))


def pending_orders(machine_id: str) -> dict[str, Order]:
    """By key, oldest first. There is no cursor, which a transaction that commits late could slip behind.

    Orders about one seat are made under its group's lock, so among them the order of ids is that of commits.
    """
    rows = PendingOrder.objects.filter(machine_id=machine_id).order_by("id")
    return {key: ORDERS.validate_python(body) for key, body in rows.values_list("key", "body")}


def acknowledge(machine_id: str, keys: Collection[str]) -> None:
    with writing(shared=True):
        PendingOrder.objects.filter(machine_id=machine_id, key__in=keys).delete()


def ask_about_agents(machine: Machine, call: Call[Inventory]) -> Inventory:
    inventory = carrier(machine.id).answer(call)
    record_inventory(machine, inventory)
    return inventory


def record_inventory(machine: Machine, inventory: Inventory) -> None:
    if machine.inventory != (latest := inventory.model_dump()):
        machine.inventory = latest
        with writing():
            machine.save(update_fields=["inventory"])
            broadcast.passing("machine.updated", {"id": machine.id})
