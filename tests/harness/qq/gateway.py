"""The WebSocket: greeting, heartbeats, sessions and their replay."""

import asyncio
import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.harness.qq.calls import require

ENDS_THE_SESSION = {4006, 4007, *range(4900, 4914)}


def address(qq, call):
    recent = [each for each in call.bot.calls_of("gateway") if time.monotonic() - each.at < 60]
    require(len(recent) <= call.bot.limits.gateway_lookups, "too many lookups", 100017, 429)
    return {"url": f"ws{qq.url.removeprefix('http')}/websocket?bot={call.bot.id}"}


@dataclass
class Session:
    intents: int
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    frames: list = field(default_factory=list)


class Socket:
    """Whatever is put goes out in order: a frame, a text, a close code, or None to cut the line."""

    def __init__(self, qq, request):
        self.qq, self.request, self.wire = qq, request, web.WebSocketResponse()
        self.queue, self.silent, self.session = asyncio.Queue(), False, None

    def put(self, item):
        if not self.silent:
            self.qq.loop.call_soon_threadsafe(self.queue.put_nowait, item)

    async def write(self):
        with suppress(ConnectionError):
            while isinstance(item := await self.queue.get(), dict | str):
                await self.wire.send_str(item if isinstance(item, str) else json.dumps(item))
            if item:
                await self.wire.close(code=item)
            elif self.request.transport:
                self.request.transport.close()


class Gateway:
    def __init__(self, bot):
        self.bot, self.qq = bot, bot.qq
        self.socket = self.session = None
        self.greetings, self.heartbeats, self.stall_resumes, self.deaf = [], [], False, False

    def wait_ready(self, greetings=1):
        self.qq.wait(
            lambda: len(self.greetings) >= greetings and self.socket and self.socket.session, about=self.greetings
        )

    def dispatch(self, frame):
        intent = 1 << 26 if frame["t"] == "INTERACTION_CREATE" else 1 << 25
        with self.qq.changing():
            if self.session and self.session.intents & intent:
                self._number(frame)

    def _number(self, frame):
        self.session.frames.append(frame := frame | {"s": len(self.session.frames) + 1})
        if self.socket and self.socket.session is self.session:
            self.socket.put(frame)

    def send(self, frame):
        self.socket.put(frame)

    def close(self, code):
        with self.qq.changing():
            self.socket.put(code)
            self.socket = None
            if code in ENDS_THE_SESSION:
                self.forget_sessions()

    def drop(self):
        self.close(None)

    def forget_sessions(self):
        self.session = None

    def take(self, socket, frame):
        op, data = frame.get("op"), frame.get("d")
        if op == 1 and socket.session:
            if data is not None and data > len(socket.session.frames):
                self.bot.violations.append(f"a heartbeat for {data}, which was not sent")
            self.heartbeats.append(data)
            if socket.session is self.session and not self.deaf:
                socket.put({"op": 11})
        elif op not in (2, 6) or socket.session:
            self.bot.violations.append(f"op {op} out of turn")
            socket.put(4001)
        else:
            self.greetings.append("identify" if op == 2 else "resume")
            if self.bot.tokens.get(data.get("token"), 0) < time.monotonic():
                socket.put(4004)
            else:
                (self._identify if op == 2 else self._resume)(socket, data)

    def _identify(self, socket, data):
        if data.get("shard") != [0, 1]:
            socket.put(4010)
        elif data["intents"] & ~self.bot.limits.intents:
            socket.put(4014)
        else:
            self.socket, self.session = socket, Session(data["intents"])
            socket.session, user = self.session, {"id": self.bot.openid, "username": self.bot.name, "bot": True}
            ready = {"version": 1, "session_id": self.session.id, "user": user, "shard": [0, 1]}
            self._number({"op": 0, "t": "READY", "d": ready})

    def _resume(self, socket, data):
        if self.stall_resumes:
            socket.silent = True
        elif not self.session or data.get("session_id") != self.session.id:
            socket.put({"op": 9, "d": False})
        elif data["seq"] > len(self.session.frames):
            socket.put(4007)
        else:
            self.socket, socket.session = socket, self.session
            for frame in self.session.frames[data["seq"] :]:
                if frame["t"] not in ("READY", "RESUMED"):
                    socket.put(frame)
            self._number({"op": 0, "t": "RESUMED", "d": ""})


async def serve(qq, request):
    """The address names the bot only so that the greeting can have its interval."""
    bot, socket = qq.bots[request.query["bot"]], Socket(qq, request)
    await socket.wire.prepare(request)
    writing = asyncio.create_task(socket.write())
    socket.put({"op": 10, "d": {"heartbeat_interval": round(bot.limits.heartbeat_seconds * 1000)}})
    try:
        async for message in socket.wire:
            with qq.changing():
                if message.type == WSMsgType.TEXT:
                    bot.gateway.take(socket, message.json())
                elif message.type == WSMsgType.BINARY:
                    bot.violations.append("a frame that is not text")
    finally:
        socket.queue.put_nowait(1000)
        await writing
        with qq.changing():
            if bot.gateway.socket is socket:
                bot.gateway.socket = None
    return socket.wire
