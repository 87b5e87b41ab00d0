"""Frames as they cross one machine's socket, or go round it as parcels."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, close_old_connections
from pydantic import TypeAdapter

from gonggong.bots.machines import LEASE
from gonggong.gateway import parcels
from gonggong.protocol.base import Model
from gonggong.protocol.link import MAX_FRAME, FromMachine, Parcel

T = TypeVar("T")
FRAMES: TypeAdapter[FromMachine] = TypeAdapter(FromMachine)
_threads = ThreadPoolExecutor(4, "machines")


class HungUp(Exception):
    """The machine has closed its socket, or fallen silent."""


async def off_loop(work: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        try:
            return work(*arguments)
        except Error:
            close_old_connections()
            raise

    return await asyncio.get_running_loop().run_in_executor(_threads, run)


class Wire:
    def __init__(self, receive: Any, send: Any) -> None:
        self._receive, self._send = receive, send
        self.machine_id = ""  # once it has proved who it is

    async def read_text(self) -> str:
        try:
            async with asyncio.timeout(LEASE.total_seconds()):
                message = await self._receive()
        except TimeoutError:
            raise HungUp from None
        if message["type"] != "websocket.receive":
            raise HungUp
        return message.get("text") or ""

    async def read(self) -> FromMachine:
        frame = FRAMES.validate_json(await self.read_text())
        if isinstance(frame, Parcel):
            return await off_loop(FRAMES.validate_json, await off_loop(parcels.collect, self.machine_id, frame.id))
        return frame

    async def write(self, frame: Model) -> None:
        if len((text := frame.model_dump_json()).encode()) > MAX_FRAME:
            text = Parcel(id=await off_loop(parcels.leave, self.machine_id, text)).model_dump_json()
        await self._send({"type": "websocket.send", "text": text})
