"""The runner works on whether or not the server can be reached, and the link keeps dialling."""

import asyncio
import logging
import random
import sqlite3
from contextlib import suppress
from pathlib import Path

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from gonggong.machine.binding import Binding
from gonggong.machine.connection import Connection
from gonggong.machine.journals import OrderJournal, ReportJournal
from gonggong.machine.web import UNBOUND, Refusal, RemoteServer
from gonggong.protocol import HEARTBEAT_SECONDS
from gonggong.protocol.addresses import is_loopback
from gonggong.protocol.calls import ListAgents
from gonggong.protocol.orders import StopRun
from gonggong.protocol.reports import Inventory
from gonggong.runner.masking import learn
from gonggong.runner.runner import Runner

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 10  # seconds between attempts
FAREWELL_SECONDS = 5
logger = logging.getLogger(__name__)


class MachineProcess:
    def __init__(self, data: Path, binding: Binding) -> None:
        learn([("MACHINE_TOKEN", binding.token)])
        self._binding = binding
        self._orders, self._reports = OrderJournal(data), ReportJournal(data)
        self._runner = Runner(data, self._reports.put, RemoteServer(binding))
        self._connection: Connection | None = None
        self._welcomed = self._stopping = False
        self._trouble = ""
        self._pause = FIRST_PAUSE

    async def run(self, stop: asyncio.Event) -> None:
        """Until it is told to stop, or raises the server's final Refusal. Either way every agent is ended."""
        await self._runner.start()
        dialling, watching, stopping = map(asyncio.create_task, (self._dial(), self._watch_agents(), stop.wait()))
        jobs = [dialling, watching, stopping]
        try:
            await next(asyncio.as_completed(jobs))
        finally:
            self._stopping = True
            if self._connection:
                await self._connection.leave()
            else:
                dialling.cancel()
            await self._runner.close()
            await self._hand_in()
            for job in jobs:
                job.cancel()
            await asyncio.wait(jobs)
            self._orders.close()
            self._reports.close()

    async def _hand_in(self) -> None:
        """What the server does not take now waits on disk for the next start."""
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                while self._connection and self._reports.count():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)

    async def _dial(self) -> None:
        while not self._stopping:
            try:
                await self._converse()
            except Refusal as refusal:
                self._heed(refusal)
            except (OSError, WebSocketException, ValueError, sqlite3.OperationalError) as error:
                self._complain(f"Not connected to {self._binding.url} ({str(error) or 'it is silent'}). Runs go on.")
            await asyncio.sleep(random.uniform(0.5, 1) * self._pause)  # so that machines do not all return at once
            self._pause = min(2 * self._pause, LONGEST_PAUSE)

    async def _converse(self) -> None:
        url = self._binding.url
        async with connect(
            f"ws{url.removeprefix('http')}/api/v1/machine/socket",
            additional_headers={"Authorization": f"Bearer {self._binding.token}"},
            proxy=None if is_loopback(url) else True,
            ping_interval=None,  # heartbeats prove more: that the application is there
            close_timeout=1,
        ) as socket:
            connection = Connection(socket, self._binding, self._runner, self._orders, self._reports)
            await connection.greet(restarted=not self._welcomed)
            logger.info("Connected to %s.", url)
            self._connection, self._welcomed, self._trouble = connection, True, ""
            # Only a connection that lasts resets the pause, or two copies of a machine would take turns without rest.
            lasted = asyncio.get_running_loop().call_later(1, setattr, self, "_pause", FIRST_PAUSE)
            try:
                await connection.carry()
            finally:
                self._connection = None
                lasted.cancel()

    def _heed(self, refusal: Refusal) -> None:
        # An old machine first lets its runs finish. Their reports wait for the upgrade.
        if refusal.code in UNBOUND or (refusal.code == "machine_too_old" and not self._runner.live_runs()):
            raise refusal
        if refusal.code == "machine_owner_disabled":
            for run in self._runner.live_runs():
                self._runner.accept(StopRun(run=run))
        self._complain(str(refusal))

    def _complain(self, trouble: str) -> None:
        if trouble != self._trouble:
            logger.warning("%s This machine keeps trying.", trouble)
        self._trouble = trouble

    async def _watch_agents(self) -> None:
        """They can be installed and set up by hand."""
        known = await self._runner.answer(ListAgents())
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS / 2)
            if (latest := await self._runner.answer(ListAgents())) != known and isinstance(latest, Inventory):
                self._reports.put(known := latest)
