"""One connection's life: events as they come, what was missed, and what the app still lacks."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from gonggong.bridges.contract.adapter import Host
from gonggong.bridges.contract.failures import Failure
from gonggong.bridges.feishu.client import Client
from gonggong.bridges.feishu.events import events_in
from gonggong.bridges.feishu.history import Backfill
from gonggong.bridges.feishu.long_connection import connected
from gonggong.bridges.feishu.permissions import lacking, missing_scopes
from gonggong.protocol.base import Reason

RECHECK_SECONDS = 300


async def listen(client: Client, host: Host, bot: str) -> None:
    async def take(payload: bytes) -> None:
        if events := events_in(payload, bot):
            await host.store(events)

    backfill = Backfill(client, host, bot)
    await backfill.note_gaps()
    if client.app.mode == "webhook":
        await _together(_report(client, host), backfill.fill(), asyncio.Event().wait())
    else:
        async with connected(client) as connection:
            await _together(_report(client, host), backfill.fill(), connection.ping(), connection.read(take))


async def _report(client: Client, host: Host) -> None:
    while problem := await _problem(client):
        await host.online(problem)
        await asyncio.sleep(RECHECK_SECONDS)
    await host.online()


async def _problem(client: Client) -> Reason | None:
    try:
        missing = await missing_scopes(client)
    except Failure:  # events come in all the same, and a check will say why this failed
        return None
    return lacking(client, *missing) if missing else None


async def _together(*jobs: Coroutine[Any, Any, Any]) -> None:
    """Until one fails. Its own exception is raised, since the core acts on its class."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
