"""The hosted machine: a runner on a loop of its own inside this process."""

import asyncio
import logging
import threading
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar, cast

from django.db import Error

from gonggong.bots import machines
from gonggong.bots.models import Machine
from gonggong.protocol import HEARTBEAT_SECONDS
from gonggong.protocol.calls import A, Call, ListAgents
from gonggong.protocol.orders import Order
from gonggong.runner.runner import Runner
from gonggong.runs.presence import machine_restarted
from gonggong.runs.receiver import ReportReceiver
from gonggong.system.errors import Refusal
from gonggong.tools.local import LocalServer

logger = logging.getLogger(__name__)
T = TypeVar("T")


class HostedMachine:
    def __init__(self, machine: Machine, data: Path) -> None:
        self._machine = machine
        self._receiver = ReportReceiver(self._machine.id)
        self._runner = Runner(data, self._receiver.put, LocalServer(self._machine.id))
        self._loop = asyncio.new_event_loop()
        self._courier = threading.Thread(target=self._carry, name="orders", daemon=True)
        self._woken = threading.Event()
        self._connection = ""
        self._taken: dict[str, Order] = {}  # kept, since an acknowledgement can fail on its way back from a commit
        self._closing = False

    def start(self) -> None:
        threading.Thread(target=self._loop.run_forever, name="runner", daemon=True).start()
        self._wait_for(self._runner.start())  # ends the agents of a server that was killed
        machine_restarted(self._machine.id)
        machines.record_inventory(self._machine, self.answer(ListAgents()))
        self._connection = machines.connect(self._machine.id, self)
        self._courier.start()

    def close(self) -> None:
        self._closing = True
        self.wake()
        self._courier.join()
        try:
            machines.disconnect(self._machine.id, self._connection)
        finally:  # the agents end even if the disk is full or the database is gone
            self._wait_for(self._runner.close())
            self._receiver.close()

    def wake(self) -> None:
        self._woken.set()

    def answer(self, call: Call[A]) -> A:
        return cast(A, self._wait_for(self._runner.answer(call)))

    def _carry(self) -> None:
        renew_at = time.monotonic() + HEARTBEAT_SECONDS
        while not self._closing:
            self._woken.clear()
            try:
                self._hand_over()
                if time.monotonic() >= renew_at:
                    renew_at = time.monotonic() + HEARTBEAT_SECONDS
                    self._renew()
            except Error as error:
                logger.error("Cannot reach the database (%s). Trying again.", error)
            if not self._closing:
                self._woken.wait(HEARTBEAT_SECONDS / 2)

    def _hand_over(self) -> None:
        """Acknowledged first: whatever is still pending after a crash has surely not been started."""
        self._taken |= machines.pending_orders(self._machine.id)
        if self._taken:
            machines.acknowledge(self._machine.id, list(self._taken))
            for order in self._taken.values():
                self._loop.call_soon_threadsafe(self._runner.accept, order)
            self._taken.clear()

    def _renew(self) -> None:
        if not machines.renew(self._machine.id, self._connection):  # the lease lapsed, as when the computer slept
            machines.disconnect(self._machine.id, self._connection)
            self._connection = machines.connect(self._machine.id, self)

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop).result(machines.CALL_SECONDS)
        except TimeoutError:
            raise Refusal(503, "machine_offline") from None
