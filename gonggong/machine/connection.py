"""One connection to the server, from its Hello until it breaks."""

import asyncio
import logging
import platform
from contextlib import suppress
from importlib.metadata import version

from pydantic import TypeAdapter
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from gonggong.machine import web
from gonggong.machine.binding import Binding
from gonggong.machine.journals import OrderJournal, ReportJournal
from gonggong.protocol import HEARTBEAT_SECONDS, VERSION, link
from gonggong.protocol.base import Model, Problem, Reason
from gonggong.runner.runner import Runner

FRAMES: TypeAdapter[link.FromServer] = TypeAdapter(link.FromServer)
SILENCE_SECONDS = 3 * HEARTBEAT_SECONDS
logger = logging.getLogger(__name__)


class Connection:
    def __init__(
        self, socket: ClientConnection, binding: Binding, runner: Runner, orders: OrderJournal, reports: ReportJournal
    ) -> None:
        self._socket, self._binding, self._runner = socket, binding, runner
        self._orders, self._reports = orders, reports
        self._backlog = reports.last
        self._unstored: dict[int, int] = {}  # the size of each frame of reports, by its last number
        self._leaving = False

    async def greet(self, *, restarted: bool) -> None:
        hello = link.Hello(
            protocol=VERSION,
            version=version("gonggong"),
            system=f"{platform.system().replace('Darwin', 'macOS')} {platform.machine()}",
            restarted=restarted,
            working=self._runner.live_runs(),
            taken=self._orders.latest(),
        )
        with suppress(ConnectionClosed):  # its reason may be waiting to be read
            await self._write(hello)
        await self._read()

    async def carry(self) -> None:
        """Ends by raising the reason."""
        try:
            async with asyncio.TaskGroup() as jobs:
                jobs.create_task(self._report())
                jobs.create_task(self._beat())
                while True:
                    match frame := await self._read():
                        case link.Orders() if not self._leaving:
                            await self._obey(frame)
                        case link.Stored():
                            self._unstored = {last: n for last, n in self._unstored.items() if last > frame.through}
                            self._reports.forget(frame.through)
                        case link.Asked():
                            jobs.create_task(self._answer(frame))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def leave(self) -> None:
        """From now on orders stay with the server, and reports still go."""
        self._leaving = True
        with suppress(ConnectionClosed):
            await self._write(link.Leaving())

    async def _obey(self, frame: link.Orders) -> None:
        keys = [key for key, _ in frame.orders]
        new = self._orders.note(keys)
        for key, order in frame.orders:
            if key in new:
                self._runner.accept(order)
        await self._write(link.Taken(keys=keys))

    async def _answer(self, asked: link.Asked) -> None:
        try:
            answered = link.Answered(id=asked.id, answer=(await self._runner.answer(asked.call)).model_dump())
        except Problem as problem:
            answered = link.Answered(id=asked.id, problem=problem.reason)
        except Exception as error:
            logger.exception("A call failed")
            answered = link.Answered(
                id=asked.id, problem=Reason(code="runner_error", params={"error": type(error).__name__})
            )
        await self._write(answered)

    async def _report(self) -> None:
        sent, caught_up = 0, False
        while True:
            self._reports.changed.clear()
            batch = self._reports.after(sent)
            if not caught_up and (not batch or min(batch) > self._backlog):
                caught_up = True
                await self._write(link.CaughtUp())
            if batch and sum(self._unstored.values()) < link.WINDOW:
                sent = max(batch)
                self._unstored[sent] = sum(map(len, batch.values()))
                await self._write(link.Reports(reports=list(batch.values()), through=sent))
            else:
                await self._reports.changed.wait()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._write(link.Heartbeat())

    async def _read(self) -> link.FromServer:
        async with asyncio.timeout(SILENCE_SECONDS):
            frame = FRAMES.validate_json(await self._socket.recv())
        if isinstance(frame, link.Parcel):
            frame = FRAMES.validate_python(
                await asyncio.to_thread(web.ask, self._binding, "GET", f"parcels/{frame.id}")
            )
        if isinstance(frame, link.Refused):
            raise web.Refusal(frame.code, frame.message)
        return frame

    async def _write(self, frame: Model) -> None:
        if len((text := frame.model_dump_json()).encode()) > link.MAX_FRAME:
            left = await asyncio.to_thread(web.ask, self._binding, "POST", "parcels", text)
            text = link.Parcel(id=left["id"]).model_dump_json()
        await self._socket.send(text)
