"""Binding by QR code. The page and the adapter meet in the connection's row, as they may be in different processes."""

import asyncio
from typing import Any

import httpx

from gonggong.bridges import connections
from gonggong.bridges.contract.failures import Failure, SignedOut
from gonggong.bridges.models import Connection
from gonggong.bridges.platforms import adapter_type
from gonggong.bridges.running.plumbing import guarded, query
from gonggong.protocol.base import Reason
from gonggong.system.errors import Refusal

SCAN_SECONDS = 900
PIN_POLL_SECONDS = 0.3


class Page:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.blank = {"for_guest": bool(connection.scan and connection.scan["for_guest"])}
        self._url = ""

    async def show(self, url: str) -> None:
        self._url = url
        await self._update(None)

    async def tell(self, progress: Reason) -> None:
        await self._update(progress)

    async def ask_pin(self, prompt: Reason) -> str:
        await self._update(prompt, wants_pin=True)
        row = Connection.objects.filter(id=self._connection.id).values_list("scan", flat=True)
        while not (pin := (await query(row.first) or {}).get("pin")):  # noqa: ASYNC110 - another process writes it
            await asyncio.sleep(PIN_POLL_SECONDS)
        return str(pin)

    async def _update(self, reason: Reason | None, **more: Any) -> None:
        shown = self.blank | {"url": self._url, **more}
        await query(connections.report, self._connection, Connection.State.AWAITING_SCAN, reason, scan=shown)


async def scan(connection: Connection, http: httpx.AsyncClient) -> None:
    scanning = adapter_type(connection.platform).scan(connection.platform, http, Page(connection))
    try:
        await query(connections.finish_scan, connection, await guarded(scanning, SCAN_SECONDS, stalled=SignedOut))
    except Refusal as refusal:
        raise Failure(refusal.code, **refusal.details) from None
