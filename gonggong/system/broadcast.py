"""Tells the hubs that something changed, once it is committed. A notice only wakes: the database is the truth."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from channels.layers import BaseChannelLayer, channel_layers
from django.db import transaction

TOPIC = "notices"
# The in-memory layer wakes its reader only when written to from the reader's own loop.
_loop: asyncio.AbstractEventLoop | None = None


def _layer() -> BaseChannelLayer:
    return channel_layers["default"]


async def subscribe() -> AsyncIterator[dict[str, Any]]:
    global _loop
    channel = await _layer().new_channel()
    await _layer().group_add(TOPIC, channel)
    _loop = asyncio.get_running_loop()

    async def notices() -> AsyncIterator[dict[str, Any]]:
        while True:
            yield await _layer().receive(channel)

    return notices()


def _publish(**notice: Any) -> None:
    def send() -> None:
        if _loop and _loop.is_running():
            asyncio.run_coroutine_threadsafe(_layer().group_send(TOPIC, notice), _loop)

    transaction.on_commit(send)


def log_grew(group: str, seq: int) -> None:
    _publish(type="log_grew", group=group, seq=seq)


def joined(user: str, group: str, after: int) -> None:
    _publish(type="joined", user=user, group=group, after=after)


def account_changed(user: str) -> None:
    """The person's open sockets must prove who they are again."""
    _publish(type="account_changed", user=user)


def passing(event: str, data: dict[str, Any], *, group: str | None = None, user: str | None = None) -> None:
    """An event that is not stored: for one person, else for a group, else for everyone."""
    _publish(type="passing", user=user, event={"type": event, "group": group, "data": data})
