"""The WebSocket on which the platform pushes events, so that the server needs no public address."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import httpx
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import InvalidStatus, WebSocketException

from gonggong.bridges.contract.failures import Failure, TryLater
from gonggong.bridges.contract.hosts import trusted
from gonggong.bridges.contract.sockets import open_socket
from gonggong.bridges.feishu.account import DOMAINS
from gonggong.bridges.feishu.client import Client, Json
from gonggong.bridges.feishu.frames import Frame, Joiner

log = logging.getLogger(__name__)

TOO_MANY_CONNECTIONS = "1000040350"
PONG_SECONDS = 15


def refusal(error: InvalidStatus) -> Failure:
    headers = dict(error.response.headers.items())
    status = headers.get("handshake-status", str(error.response.status_code))
    if headers.get("handshake-autherrcode") == TOO_MANY_CONNECTIONS:
        return Failure("feishu_too_many_connections")
    if headers.get("handshake-status") == "403":
        return Failure("feishu_socket_forbidden")
    return TryLater("feishu_unreachable", detail=f"HTTP {status}")


class LongConnection:
    def __init__(self, socket: ClientConnection, service: int, config: Json) -> None:
        self.socket, self.service, self.ping_seconds = socket, service, 120.0
        self.configure(config)

    def configure(self, config: Json) -> None:
        self.ping_seconds = max(1.0, float(config.get("PingInterval") or self.ping_seconds))

    async def ping(self) -> None:
        while True:
            await self.socket.send(Frame.ping(self.service).encode())
            await asyncio.sleep(self.ping_seconds)

    async def read(self, take: Callable[[bytes], Awaitable[None]]) -> None:
        """Acknowledges each event once `take` has returned."""
        joiner = Joiner()
        while True:
            data, began = await self._next(), time.monotonic()
            try:
                frame = Frame.decode(data)
                if frame.headers.get("type") == "pong" and frame.payload:
                    self.configure(json.loads(frame.payload))
                payload = joiner.add(frame) if frame.headers.get("type") == "event" else None
            except ValueError as error:
                log.warning("Skipped an unreadable frame: %s", error)
                continue
            if payload is not None:
                frame.payload = b'{"code":%d}' % await self._status_of(take(payload))
                frame.headers["biz_rt"] = str(round((time.monotonic() - began) * 1000))
                await self.socket.send(frame.encode())

    async def _next(self) -> bytes:
        try:
            async with asyncio.timeout(self.ping_seconds + min(3 * self.ping_seconds, PONG_SECONDS)):
                return await self.socket.recv(decode=False)
        except TimeoutError:
            raise TryLater("feishu_silent") from None

    async def _status_of(self, taking: Awaitable[None]) -> int:
        try:
            await taking
        except Failure:
            raise
        except Exception:
            log.exception("An event was not stored, so the platform will push it again")
            return 500
        return 200


@asynccontextmanager
async def connected(client: Client) -> AsyncIterator[LongConnection]:
    credentials = {"AppID": client.app.app_id, "AppSecret": client.app.app_secret}
    endpoint = (await client.sign_in("/callback/ws/endpoint", credentials))["data"]
    url = trusted(client.platform, endpoint["URL"], DOMAINS.values())
    service = int(httpx.URL(url).params.get("service_id", 0))
    try:
        async with open_socket(url) as socket:
            yield LongConnection(socket, service, endpoint.get("ClientConfig") or {})
    except InvalidStatus as error:
        raise refusal(error) from None
    except (WebSocketException, OSError) as error:
        raise TryLater("feishu_unreachable", detail=type(error).__name__) from None
