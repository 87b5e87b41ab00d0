"""Tells the hubs that something changed, once it is committed. A notice only wakes: the database is the truth."""

import asyncio
import threading
from collections.abc import AsyncIterator
from itertools import count
from typing import Any

from django.db import transaction

from gonggong.system import bus
from gonggong.system.db import new_id

TOPIC = "notices"
PULSE_SECONDS = 2
_origin, _numbers, _numbering = new_id(), count(1), threading.Lock()


async def subscribe() -> AsyncIterator[bus.Json]:
    """Each process numbers its notices, so that a gap shows. It is reported as a notice of the type `missed`."""
    messages = await bus.subscribe(TOPIC)

    async def notices() -> AsyncIterator[bus.Json]:
        last: dict[str, int] = {}
        async for message in messages:
            origin, number = message["origin"], message["number"]
            if number != last.get(origin, 0) + 1:
                yield {"type": "missed", "surely": origin in last}
            last[origin] = number
            if message["notice"]:
                yield message["notice"]

    return notices()


def start_pulse() -> None:
    """Empty notices, so that the loss of the last real one shows too."""

    async def pulse() -> None:
        while True:
            _send({})
            await asyncio.sleep(PULSE_SECONDS)

    bus.spawn(pulse())


def _send(notice: bus.Json) -> None:
    with _numbering:
        bus.publish(TOPIC, {"origin": _origin, "number": next(_numbers), "notice": notice})


def _publish(**notice: Any) -> None:
    transaction.on_commit(lambda: _send(notice))


def log_grew(group: str, seq: int) -> None:
    _publish(type="log_grew", group=group, seq=seq)


def joined(user: str, group: str, after: int) -> None:
    _publish(type="joined", user=user, group=group, after=after)


def account_changed(user: str) -> None:
    """The person's open sockets must prove who they are again."""
    _publish(type="account_changed", user=user)


def wake_bridge(connection: str, *, changed: bool = False) -> None:
    """For whichever process runs that IM connection. `changed`: it must be started, stopped or restarted."""
    _publish(type="bridge", connection=connection, changed=changed)


def acknowledge_click(connection: str, receipt: str) -> None:
    """For the same process, which has the platform's token. One that is late is of no use, so it is not stored."""
    _publish(type="click", connection=connection, receipt=receipt)


def passing(event: str, data: dict[str, Any], *, group: str | None = None, user: str | None = None) -> None:
    """An event that is not stored: for one person, else for a group, else for everyone."""
    _publish(type="passing", user=user, event={"type": event, "group": group, "data": data})
