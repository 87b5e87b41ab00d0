"""The WebSocket at /api/v1/events."""

from functools import partial
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.utils import translation

from gonggong.accounts.authentication import socket_user
from gonggong.chat.events import render_events
from gonggong.groups.hub import Hub
from gonggong.groups.listener import Listener
from gonggong.system.errors import Refusal
from gonggong.system.parsing import parse_object

hub = Hub(render_events)


async def events_socket(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """Plain ASGI: the hub writes straight to `send`, with no channel or thread for each socket."""
    handshake = ASGIRequest(scope | {"method": "GET"}, BytesIO())
    identify = partial(socket_user, handshake)
    await receive()
    if not (user := await hub.query(identify)):
        await send({"type": "websocket.close"})
        return
    await send({"type": "websocket.accept"})
    listener = Listener(
        user_id=user.id,
        language=user.language or translation.get_language_from_request(handshake)[:2],
        identify=identify,
        only=user.only_groups,
        write=lambda text: send({"type": "websocket.send", "text": text}),
        hang_up=lambda code: send({"type": "websocket.close", "code": code}),
    )
    try:
        await hub.attach(listener)
        while (message := await receive())["type"] == "websocket.receive":
            try:
                await _obey(listener, parse_object(message.get("text") or message.get("bytes") or ""))
            except Refusal as refusal:
                await listener.tell("error", {"code": refusal.code})
    finally:
        hub.detach(listener)


async def _obey(listener: Listener, frame: dict[str, Any]) -> None:
    match frame:
        case {"type": "pong", "n": int(n)}:
            listener.pong(n)
        case {"type": "resume", "after": dict(after)} if all(type(seq) is int and seq >= 0 for seq in after.values()):
            await hub.resume(listener, after)
        case _:
            raise Refusal(400, "bad_request")
