"""uvicorn, held to the same limits as daphne. It writes to many sockets faster."""

import asyncio
import socket
from collections.abc import Callable, Coroutine
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from uvicorn import Config, Server
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from gonggong.site.bodies import MEGABYTE, TOO_LARGE, Body

DRAIN_SECONDS = 5
STUCK_SECONDS = 60


def serve(application: Any, host: str, port: int, beside: Callable[[int], Coroutine[Any, Any, None]]) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConnectionError(f"Couldn't listen on {host}:{port}: {error.strerror}.") from None
    config = Config(
        partial(_with_body, application),
        interface="asgi3",
        lifespan="off",
        loop="uvloop",
        http="h11",  # which, unlike httptools, bounds the headers
        ws=Socket,
        ws_max_size=MEGABYTE,
        ws_per_message_deflate=False,  # it would compress each event again for every socket
        proxy_headers=False,  # `proxy` knows whom to believe
        headers=[("server", "gonggong")],
        log_config=None,
        log_level="error",
        timeout_keep_alive=STUCK_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    WebServer(config, partial(beside, listener.getsockname()[1])).run([listener])


async def _with_body(application: Any, scope: dict[str, Any], receive: Any, send: Any) -> None:
    if scope["type"] != "http":
        await application(scope, receive, send)
        return
    with SpooledTemporaryFile(MEGABYTE // 10) as file:
        body, more = Body(file, int(dict(scope["headers"]).get(b"content-length", 0))), True
        while more and not body.too_large:
            if (message := await receive())["type"] == "http.disconnect":
                return
            body.add(message["body"])
            more = message["more_body"]
        if body.too_large:
            headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": TOO_LARGE})
        else:
            body.hand_over(scope)
            await application(scope, receive, send)


class Socket(WebSocketsSansIOProtocol):
    """Never makes a writer wait, since the hub writes to every socket in turn. A `Listener` bounds what is unread."""

    def pause_writing(self) -> None:
        self._giving_up = self.loop.call_later(STUCK_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        self._giving_up.cancel()


class WebServer(Server):
    def __init__(self, config: Config, beside: Callable[[], Coroutine[Any, Any, None]]) -> None:
        super().__init__(config)
        self._beside = beside

    async def main_loop(self) -> None:
        work = asyncio.create_task(self._beside())
        await super().main_loop()
        work.cancel()
        await asyncio.wait([work], timeout=DRAIN_SECONDS)

    def handle_exit(self, *signal: Any) -> None:
        """uvicorn would raise the signal again, before the agents have been ended."""
        self.should_exit = True
