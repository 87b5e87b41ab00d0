"""The WebSocket on which QQ pushes events, so that the server needs no public address."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException

from gonggong.bridges.contract.adapter import Host
from gonggong.bridges.contract.events import Clicked, Event
from gonggong.bridges.contract.failures import Failure, TryLater
from gonggong.bridges.contract.hosts import trusted
from gonggong.bridges.contract.sockets import open_socket
from gonggong.bridges.qq.account import DOMAINS
from gonggong.bridges.qq.client import Client
from gonggong.bridges.qq.events import events_in
from gonggong.bridges.qq.wire import Frame

log = logging.getLogger(__name__)

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 7, 9, 10, 11
INTENTS = 1 << 25 | 1 << 26  # groups and direct chats; buttons
BAD_TOKEN, TOO_FAST = 4004, 4008
SESSION_GONE = {4006, 4007, *range(4900, 4914)}
FATAL = {4914: "qq_delisted", 4915: "qq_banned", 4013: "qq_intents_refused", 4014: "qq_intents_refused"}
FATAL |= dict.fromkeys([4001, 4002, 4010, 4011, 4012], "qq_protocol_fault")

GREETING_SECONDS = 30
MAX_RESUMES = 3  # in a row that never got as far as an answered heartbeat
LOOKUP_PAUSE = 30  # QQ tells the address twice a minute
BACKLOG = 1000


class Gateway:
    """Outlives each socket. The session's id and place are in the host's memory, so they outlive a restart too."""

    def __init__(self, client: Client, acknowledge: Callable[[str], Awaitable[None]]) -> None:
        self._client, self._acknowledge = client, acknowledge
        self._url, self._looked_up_at, self._url_failed = "", 0.0, False
        self._resumes = 0

    async def listen(self, host: Host) -> None:
        token = await self._client.token()
        if self._resumes >= MAX_RESUMES:
            await host.store([], {})
        session = dict(host.memory)
        try:
            socket = await open_socket(await self._address(), ping_interval=None)
        except (WebSocketException, OSError) as error:
            self._url_failed = True
            raise TryLater("qq_unreachable", detail=type(error).__name__) from None
        self._resumes = self._resumes + 1 if session else 0
        line = Line(socket, token, session, self._acknowledge)
        try:
            async with socket:
                await line.serve(host)
        finally:
            self._resumes = 0 if line.answered else self._resumes
            if line.token_refused:
                self._client.distrust(token)

    async def _address(self) -> str:
        if not self._url or (self._url_failed and time.monotonic() > self._looked_up_at + LOOKUP_PAUSE):
            self._looked_up_at = time.monotonic()
            self._url = trusted("qq", str((await self._client.call("GET", "/gateway")).get("url")), DOMAINS)
            self._url_failed = False
        return self._url


class Line:
    """One socket. It is read apart from the storing, so that a slow database delays no heartbeat and no click."""

    def __init__(
        self,
        socket: ClientConnection,
        token: str,
        session: dict[str, Any],
        acknowledge: Callable[[str], Awaitable[None]],
    ) -> None:
        self._socket, self._token, self._session, self._acknowledge = socket, token, session, acknowledge
        self._arrived: asyncio.Queue[tuple[Frame, list[Event]] | Exception] = asyncio.Queue(BACKLOG)
        self._tasks: set[asyncio.Future[None]] = set()
        self._ready = self._beat_unanswered = self._session_gone = False
        self._interval = self._due = 0.0
        self.answered = self.token_refused = False

    async def serve(self, host: Host) -> None:
        """What arrived before the socket failed is stored first: its session may be gone."""
        self._start(self._read())
        try:
            while not isinstance(arrival := await self._arrived.get(), Exception):
                frame, events = arrival
                session = {"session_id": frame.d["session_id"], "seq": 0} if frame.t == "READY" else self._session
                if session and frame.s is not None:
                    session = session | {"seq": frame.s}
                await host.store(events, session)
                self._session = session  # a heartbeat claims no more than is stored
                if frame.t in ("READY", "RESUMED"):
                    await host.online()
            if self._session_gone:
                await host.store([], {})
            raise arrival
        finally:
            for task in self._tasks:
                task.cancel()

    def _start(self, work: Awaitable[None]) -> None:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._tasks.discard)

    async def _read(self) -> None:
        self._due = time.monotonic() + GREETING_SECONDS
        try:
            while True:
                if frame := await self._next():
                    await self._take(frame)
        except ConnectionClosed as closed:
            await self._arrived.put(self._closed_with(closed.rcvd.code if closed.rcvd else 1006))
        except Exception as error:
            await self._arrived.put(error)

    async def _next(self) -> Frame | None:
        try:
            async with asyncio.timeout(self._due - time.monotonic()):
                return Frame.model_validate(json.loads(await self._socket.recv()))
        except (ValueError, RecursionError):
            log.warning("Skipped an unreadable frame from QQ")
        except TimeoutError:
            if self._beat_unanswered or not self._ready:
                raise TryLater("qq_silent") from None
            await self._beat()
        return None

    async def _take(self, frame: Frame) -> None:
        if frame.op == HELLO:
            self._interval = max(float(frame.d["heartbeat_interval"]) / 1000, 0.1)
            fresh = {"intents": INTENTS, "shard": [0, 1]}
            await self._send(RESUME if self._session else IDENTIFY, {"token": self._token} | (self._session or fresh))
        elif frame.op == DISPATCH:
            events = events_in(frame)
            for click in (event for event in events if isinstance(event, Clicked)):
                self._start(self._confirm(click.receipt))
            await self._arrived.put((frame, events))
            if frame.t in ("READY", "RESUMED"):
                self._ready = True
                await self._beat()
        elif frame.op == HEARTBEAT:
            await self._beat()
        elif frame.op == HEARTBEAT_ACK:
            self._beat_unanswered, self.answered = False, self._ready
        elif frame.op == RECONNECT:
            raise TryLater("qq_reconnecting")
        elif frame.op == INVALID_SESSION:
            self._session_gone, self.token_refused = frame.d is not True, not self._session
            raise TryLater("qq_session_refused")

    async def _confirm(self, receipt: str) -> None:
        """Before the click is stored, which loses nothing: a resume brings it again."""
        with suppress(Failure):
            await self._acknowledge(receipt)

    async def _beat(self) -> None:
        if self._ready:
            self._beat_unanswered, self._due = True, time.monotonic() + self._interval
        await self._send(HEARTBEAT, self._session.get("seq"))

    async def _send(self, op: int, data: object) -> None:
        with suppress(ConnectionClosed):  # frames may still wait to be read, and the last read says why it closed
            await self._socket.send(json.dumps({"op": op, "d": data}))

    def _closed_with(self, code: int) -> Failure:
        self._session_gone, self.token_refused = code in SESSION_GONE, code == BAD_TOKEN
        if code in FATAL:
            return Failure(FATAL[code], error=str(code))
        return TryLater("qq_disconnected", error=str(code)).after(60 if code == TOO_FAST else 0)
