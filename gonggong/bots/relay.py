"""Reaches a machine that another process holds. Nothing of it is stored, since a call may carry a key."""

import asyncio
import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from gonggong.protocol.base import Problem
from gonggong.protocol.calls import A, AnyCall, Call
from gonggong.system import bus
from gonggong.system.db import new_id
from gonggong.system.errors import Refusal

if TYPE_CHECKING:
    from gonggong.bots.machines import Carrier

HOLDERS = "holders"
THIS_CALLER = f"caller.{new_id()}"
PICK_UP_SECONDS = 3  # a holder that was killed looks alive until its lease ends, and must not keep a request that long
CALLS: TypeAdapter[Call[Any]] = TypeAdapter(AnyCall)
logger = logging.getLogger(__name__)

_waiting: dict[str, queue.SimpleQueue[bus.Json]] = {}
_answering = ThreadPoolExecutor(16, "relay")


@dataclass(frozen=True)
class RemoteCarrier:
    connection: str
    answer_seconds: float

    def wake(self) -> None:
        bus.publish(HOLDERS, {"connection": self.connection})

    def answer(self, call: Call[A]) -> A:
        """A call is sent once: it may have effects."""
        replies = _waiting[call_id := new_id()] = queue.SimpleQueue()
        try:
            asked = {"connection": self.connection, "id": call_id, "caller": THIS_CALLER}
            bus.publish(HOLDERS, asked | {"call": call.model_dump(mode="json")})
            replies.get(timeout=PICK_UP_SECONDS)
            reply = replies.get(timeout=self.answer_seconds + PICK_UP_SECONDS)
        except queue.Empty:
            raise Refusal(503, "machine_offline") from None
        finally:
            del _waiting[call_id]
        if "answer" in reply:
            return call.answered_with().model_validate(reply["answer"])
        if "status" in reply:
            raise Refusal(reply["status"], reply["code"], **reply["details"])
        raise Problem(reply["code"], **reply["params"])


def start(local_carrier: Callable[[str], "Carrier | None"]) -> None:
    """Returns once this process can be reached."""
    listening = threading.Event()

    async def listen() -> None:
        requests, replies = await bus.subscribe(HOLDERS), await bus.subscribe(THIS_CALLER)
        listening.set()

        async def take_replies() -> None:
            async for reply in replies:
                if waiter := _waiting.get(reply["id"]):
                    waiter.put(reply)

        async def take_requests() -> None:
            async for request in requests:
                if carrier := local_carrier(request["connection"]):
                    _take(carrier, request)

        await asyncio.gather(take_replies(), take_requests())

    bus.spawn(listen())
    listening.wait()


def _take(carrier: "Carrier", request: bus.Json) -> None:
    def reply(body: bus.Json) -> None:
        bus.publish(request["caller"], {"id": request["id"], **body})

    if "call" in request:
        reply({})
        _answering.submit(lambda: reply(_outcome(carrier, request["call"])))
    else:
        carrier.wake()


def _outcome(carrier: "Carrier", call: bus.Json) -> bus.Json:
    try:
        return {"answer": carrier.answer(CALLS.validate_python(call)).model_dump(mode="json")}
    except Problem as problem:
        return problem.reason.model_dump()
    except Refusal as refusal:
        return {"status": refusal.status, "code": refusal.code, "details": refusal.details}
    except Exception:
        logger.exception("A relayed call failed")
        return {"status": 500, "code": "server_error", "details": {}}
