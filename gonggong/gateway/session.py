"""One connection of a bound machine, and its carrier. Nothing that must last is kept here."""

import asyncio
import logging
import threading
import time
from functools import partial
from typing import Any, cast

from django.db.models import QuerySet
from pydantic import ValidationError

from gonggong.bots import binding, machines
from gonggong.bots.models import Machine
from gonggong.gateway import parcels
from gonggong.gateway.wire import Wire, off_loop
from gonggong.protocol import HEARTBEAT_SECONDS, link
from gonggong.protocol.base import Model, Problem, Reason
from gonggong.protocol.calls import A, Call
from gonggong.protocol.limits import read_report
from gonggong.protocol.reports import Inventory
from gonggong.runs import presence
from gonggong.runs.models import Run
from gonggong.runs.receiver import ReportReceiver
from gonggong.runs.reports import note_dropped
from gonggong.system.db import new_id, writing
from gonggong.system.errors import Refusal

MAX_CALLS, TURN_SECONDS = 4, 2  # each call holds a web thread, and a silent machine must not take them all
MAX_UNTAKEN = 100  # orders
MAX_UNSTORED = link.WINDOW + link.MAX_PARCEL  # daphne cannot slow a sender, so one that goes beyond is dropped
logger = logging.getLogger(__name__)


class Session:
    def __init__(self, wire: Wire, token: str) -> None:
        self._wire, self._token, self._machine_id = wire, token, wire.machine_id
        self._loop = asyncio.get_running_loop()
        self._receiver = ReportReceiver(self._machine_id)
        self._connection = ""
        self._leaving = False
        self._woken = asyncio.Event()
        self._sent: set[str] = set()  # keys of orders
        self._calls: dict[str, asyncio.Future[link.Answered | None]] = {}
        self._callers = threading.Semaphore(MAX_CALLS)
        self._unstored = 0
        self._stored: asyncio.Queue[int] = asyncio.Queue()
        self._welcomed = asyncio.Event()

    async def serve(self, hello: link.Hello) -> None:
        """Ends by raising the reason."""
        jobs: list[asyncio.Task[None]] = []
        try:
            orphans = await off_loop(self._open, hello)
            await self._wire.write(link.Welcome())
            self._welcomed.set()
            jobs += map(asyncio.create_task, (self._listen(orphans), self._deliver(), self._acknowledge()))
            await next(asyncio.as_completed(jobs))
        except Exception:  # not when cancelled: it is then the server that is going, and no run's wait should begin
            await off_loop(self._close)
            raise
        finally:
            for job in jobs:
                job.cancel()
            for call in self._calls.values():
                if not call.done():
                    call.set_result(None)
            self._receiver.close(wait=False)

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(self._woken.set)

    def answer(self, call: Call[A]) -> A:
        if not self._callers.acquire(timeout=TURN_SECONDS):
            raise Refusal(503, "machine_offline")
        asking = asyncio.run_coroutine_threadsafe(self._ask(call), self._loop)
        try:
            answered = asking.result(machines.CALL_SECONDS)
        except TimeoutError:
            answered = None
        finally:
            asking.cancel()
            self._callers.release()
        if not answered:
            raise Refusal(503, "machine_offline")
        if answered.problem:
            raise Problem(answered.problem.code, **answered.problem.params)
        try:
            answer = call.answered_with().model_validate(answered.answer)
            return cast(A, read_report(answer.model_dump_json())) if isinstance(answer, Inventory) else answer
        except ValueError:
            raise Refusal(502, "machine_answer_unreadable") from None

    async def _ask(self, call: Any) -> link.Answered | None:
        self._calls[call_id := new_id()] = self._loop.create_future()
        try:
            await self._welcomed.wait()
            await self._wire.write(link.Asked(id=call_id, call=call))
            return await self._calls[call_id]
        finally:
            del self._calls[call_id]

    def _open(self, hello: link.Hello) -> QuerySet[Run]:
        with writing():
            binding.find_machine(self._token)  # again, now that it cannot be revoked meanwhile
            Machine.objects.filter(id=self._machine_id).update(version=hello.version, system=hello.system)
            parcels.discard(self._machine_id)
            machines.acknowledge(self._machine_id, hello.taken)
            orphans = presence.reconcile(self._machine_id, hello.working, restarted=hello.restarted)
            self._connection = machines.connect(self._machine_id, self)
        presence.show_reach()
        return orphans

    def _close(self) -> None:
        machines.disconnect(self._machine_id, self._connection)
        presence.show_reach()

    async def _listen(self, orphans: QuerySet[Run]) -> None:
        renew_at = 0.0
        while True:
            match frame := await self._wire.read():
                case link.Heartbeat():
                    await self._wire.write(frame)
                case link.Taken():
                    await off_loop(machines.acknowledge, self._machine_id, frame.keys)
                    self._woken.set()
                case link.Reports():
                    await self._take(frame)
                case link.CaughtUp():
                    self._receiver.then(partial(presence.give_up, orphans, Reason(code="machine_stopped")))
                case link.Leaving():
                    self._leaving = True
                    await off_loop(self._close)
                case link.Answered() if (call := self._calls.get(frame.id)) and not call.done():
                    call.set_result(frame)
            if time.monotonic() >= renew_at:  # on any frame, since a heartbeat may be stuck behind a backlog
                renew_at = time.monotonic() + HEARTBEAT_SECONDS / 2
                if not await off_loop(machines.renew, self._machine_id, self._connection):
                    self._woken.set()

    async def _take(self, frame: link.Reports) -> None:
        size = sum(map(len, frame.reports))
        self._unstored += size
        if self._unstored > MAX_UNSTORED:
            raise Refusal(429, "too_many_parcels")
        await off_loop(self._queue_reports, frame.reports)
        self._receiver.then(partial(self._loop.call_soon_threadsafe, self._note_stored, frame.through, size))

    def _queue_reports(self, reports: list[str]) -> None:
        for text in reports:
            try:
                self._receiver.put(read_report(text))
            except ValueError as error:
                cause = "malformed" if isinstance(error, ValidationError) else error
                logger.warning("A report from machine %s was dropped: %s", self._machine_id, cause)
                note_dropped(self._machine_id, text)

    def _note_stored(self, through: int, size: int) -> None:
        self._unstored -= size
        self._stored.put_nowait(through)

    async def _acknowledge(self) -> None:
        while True:
            through = await self._stored.get()
            if self._stored.empty():
                await self._wire.write(link.Stored(through=through))

    async def _deliver(self) -> None:
        while True:
            self._woken.clear()
            if frame := await off_loop(self._new_orders):
                await self._wire.write(frame)
            await self._woken.wait()

    def _new_orders(self) -> Model | None:
        if machines.holder(self._machine_id) != self._connection:
            binding.find_machine(self._token)  # which says so, if it is revoked or its owner is disabled
            if self._leaving:
                return None
            raise Refusal(409, "machine_replaced" if machines.is_online(self._machine_id) else "machine_offline")
        pending = list(machines.pending_orders(self._machine_id).items())
        self._sent &= {key for key, _ in pending}
        new = [(key, order) for key, order in pending if key not in self._sent][: MAX_UNTAKEN - len(self._sent)]
        self._sent.update(key for key, _ in new)
        return link.Orders(orders=new) if new else None
