"""The platform's end of the long connection."""

import asyncio
import base64
import json
import random
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.harness.feishu.frames import CONTROL, DATA, Frame
from tests.harness.feishu.ids import compact, new_id

SERVICE = 33554678


def client_config(limits):
    return {
        "PingInterval": limits.ping_seconds,
        "ReconnectInterval": limits.reconnect_seconds,
        "ReconnectNonce": limits.reconnect_nonce,
        "ReconnectCount": -1,
    }


def refusal(status, reason, code=0):
    headers = {"Handshake-Status": str(status), "Handshake-Msg": reason, "Handshake-Autherrcode": str(code)}
    return web.Response(status=400, headers=headers)


async def accept(feishu, request):
    app = feishu.tickets.pop(request.query.get("ticket"), None)
    if not app:
        return refusal(514, "this URL was used already: ask for the endpoint again", 1000040345)
    if app.handshake_status:
        return refusal(app.handshake_status, "refused")
    if len(app.sockets) >= app.limits.connections:
        return refusal(514, "too many connections", 1000040350)
    socket = Socket(app, request.transport)
    await socket.wire.prepare(request)
    with feishu.changing():
        app.sockets.append(socket)
        app.connections_made += 1
        app.connected.set()
    try:
        with suppress(ConnectionError):
            await socket.listen()
    finally:
        socket.drop()
    return socket.wire


class Socket:
    def __init__(self, app, transport):
        self.app, self.transport = app, transport
        self.wire = web.WebSocketResponse(autoping=False, compress=False)
        self.silent = False
        self.awaited = {}

    def drop(self):
        self.transport.abort()
        with self.app.feishu.changing():
            if self in self.app.sockets:
                self.app.sockets.remove(self)
            if not self.app.sockets:
                self.app.connected.clear()
        for ack in self.awaited.values():
            if not ack.done():
                ack.set_exception(ConnectionError("the socket closed"))

    async def listen(self):
        async for message in self.wire:
            if self.silent:
                continue
            if message.type is WSMsgType.PING:
                await self.wire.pong(message.data)
            elif message.type in (WSMsgType.BINARY, WSMsgType.TEXT):
                try:
                    await self.receive(Frame.decode(message.data))
                except (ValueError, KeyError, TypeError) as error:
                    self.app.violate(f"a bad frame: {error!r}")
                    return

    async def receive(self, frame):
        if frame.service != SERVICE:
            raise ValueError("service is not the URL's service_id")
        if (frame.method, frame.headers["type"]) == (CONTROL, "ping"):
            with self.app.feishu.changing():
                self.app.pings += 1
            config = compact(client_config(self.app.limits)).encode()
            await self.wire.send_bytes(Frame(0, 0, SERVICE, CONTROL, {"type": "pong"}, config).encode())
        elif frame.method == DATA and int(frame.headers["biz_rt"]) >= 0:
            body = json.loads(frame.payload)
            status = body["code"]
            answer = json.loads(base64.b64decode(body["data"], validate=True)) if body.get("data") else {}
            if (ack := self.awaited.get(frame.headers["message_id"])) and not ack.done():
                ack.set_result((status, answer))
        else:
            raise ValueError("neither a ping nor an acknowledgement")

    async def push(self, payload):
        """The status and the answer with which the client acknowledges it."""
        size, key = self.app.limits.frame_bytes, new_id("")
        parts = list(enumerate(payload[start : start + size] for start in range(0, len(payload), size)))
        headers = {"type": "event", "message_id": key, "trace_id": new_id(""), "sum": str(len(parts))}
        self.awaited[key] = ack = asyncio.get_running_loop().create_future()
        try:
            # Last part first, so that a client which joins them as they come is found out.
            for seq, part in [] if self.silent else reversed(parts):
                frame = Frame(
                    random.getrandbits(32), random.getrandbits(64), SERVICE, DATA, headers | {"seq": str(seq)}, part
                )
                await self.wire.send_bytes(frame.encode())
            return await ack
        finally:
            del self.awaited[key]
