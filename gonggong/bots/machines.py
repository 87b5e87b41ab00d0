"""Reaching a machine: orders wait in the database until it takes them; calls are answered at once."""

import socket
from functools import partial
from typing import Protocol

from django.db import transaction
from pydantic import TypeAdapter

from gonggong.bots.models import Machine, PendingOrder
from gonggong.protocol.calls import A, Call
from gonggong.protocol.orders import Order
from gonggong.protocol.reports import Inventory
from gonggong.system import broadcast
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

ORDERS: TypeAdapter[Order] = TypeAdapter(Order)


class Carrier(Protocol):
    """The way to one machine's runner. Calls block, so they are never made inside a transaction."""

    def accept(self, order: Order) -> None: ...

    def answer(self, call: Call[A]) -> A: ...


_carriers: dict[str, Carrier] = {}


def hosted_machine() -> Machine:
    with writing():
        return Machine.objects.get_or_create(kind=Machine.Kind.HOSTED, defaults={"name": socket.gethostname()})[0]


def connect(machine_id: str, carrier: Carrier) -> None:
    _carriers[machine_id] = carrier
    deliver_orders(machine_id)


def disconnect(machine_id: str) -> None:
    with writing():  # so that no run is halfway to being handed over
        _carriers.pop(machine_id, None)


def is_online(machine_id: str | None) -> bool:
    return machine_id in _carriers


def carrier(machine_id: str | None) -> Carrier:
    if machine_id is None:
        raise Refusal(409, "bot_unbound")
    if machine_id not in _carriers:
        raise Refusal(503, "machine_offline")
    return _carriers[machine_id]


def send_order(machine_id: str | None, order: Order) -> None:
    """Call it in the transaction whose change the order carries out."""
    if machine_id:
        PendingOrder.objects.create(machine_id=machine_id, body=order.model_dump())
        transaction.on_commit(partial(deliver_orders, machine_id), robust=True)


def deliver_orders(machine_id: str) -> None:
    with writing():
        if is_online(machine_id):
            for pending in PendingOrder.objects.filter(machine_id=machine_id).order_by("id"):
                _carriers[machine_id].accept(ORDERS.validate_python(pending.body))
                pending.delete()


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
