"""The WebSocket at /api/v1/machine/socket, which admits a bound machine or tells it why not."""

import logging
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.db import Error
from pydantic import ValidationError

from gonggong.bots.binding import find_machine, note_protocol
from gonggong.gateway.api import bearer
from gonggong.gateway.session import Session
from gonggong.gateway.wire import HungUp, Wire, off_loop
from gonggong.protocol import VERSION
from gonggong.protocol.link import Hello, Refused
from gonggong.system.errors import Refusal
from gonggong.system.parsing import parse_object
from gonggong.system.wording import word

logger = logging.getLogger(__name__)


async def machine_socket(scope: dict[str, Any], receive: Any, send: Any) -> None:
    token = bearer(ASGIRequest(scope | {"method": "GET"}, BytesIO()))
    await receive()
    await send({"type": "websocket.accept"})  # a refused handshake could not say why
    wire = Wire(receive, send)
    try:
        wire.machine_id = (await off_loop(find_machine, token)).id
        await Session(wire, token).serve(await _read_hello(wire))
    except Refusal as refusal:
        await wire.write(Refused(code=refusal.code, message=word(refusal.code, refusal.details, "en")))
    except ValidationError:
        await wire.write(Refused(code="bad_request", message=word("bad_request", {}, "en")))
    except Error as error:
        logger.error("Cannot reach the database (%s). The machine will connect again.", error)
    except HungUp:
        pass
    await send({"type": "websocket.close"})


async def _read_hello(wire: Wire) -> Hello:
    """The version comes first, since another one's Hello may have another shape."""
    said = parse_object(await wire.read_text())
    if isinstance(theirs := said.get("protocol"), int):
        await off_loop(note_protocol, wire.machine_id, theirs)
        if theirs != VERSION:
            code = "machine_too_old" if theirs < VERSION else "server_too_old"
            raise Refusal(409, code, machine=theirs, server=VERSION)
    return Hello.model_validate(said)
