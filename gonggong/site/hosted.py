"""The hosted machine: a runner on a loop of its own inside this process."""

import asyncio
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar, cast

from gonggong.bots import machines
from gonggong.protocol.calls import A, Call, ListAgents
from gonggong.protocol.orders import Order
from gonggong.runner.runner import Runner
from gonggong.runs.receiver import ReportReceiver
from gonggong.runs.reports import machine_restarted
from gonggong.system.errors import Refusal
from gonggong.tools.local import LocalServer

CALL_SECONDS = 30
T = TypeVar("T")


class HostedMachine:
    def __init__(self, data: Path) -> None:
        self._machine = machines.hosted_machine()
        self._receiver = ReportReceiver(self._machine.id)
        self._runner = Runner(data, self._receiver.put, LocalServer(self._machine.id))
        self._loop = asyncio.new_event_loop()

    def start(self) -> None:
        threading.Thread(target=self._loop.run_forever, name="runner", daemon=True).start()
        self._wait_for(self._runner.start())  # ends the agents of a server that was killed
        machine_restarted(self._machine.id)
        machines.record_inventory(self._machine, self.answer(ListAgents()))
        machines.connect(self._machine.id, self)

    def close(self) -> None:
        machines.disconnect(self._machine.id)
        self._wait_for(self._runner.close())
        self._receiver.close()

    def accept(self, order: Order) -> None:
        self._loop.call_soon_threadsafe(self._runner.accept, order)

    def answer(self, call: Call[A]) -> A:
        return cast(A, self._wait_for(self._runner.answer(call)))

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop).result(CALL_SECONDS)
        except TimeoutError:
            raise Refusal(503, "machine_offline") from None
