"""The ASGI application: the web bundle's files, the event socket, and Django for the rest."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import IO, Any

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.base import BaseHandler
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from servestatic import ServeStaticASGI

from gonggong.chat.socket import events_socket
from gonggong.gateway.socket import machine_socket
from gonggong.system.errors import error_response


class PooledHandler(ASGIHandler):
    """Runs middleware and view together on a pooled thread.

    Django's own handler crosses threads for every middleware, and opens a database connection for every request.
    """

    def __init__(self) -> None:
        BaseHandler.__init__(self)
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(8, "http")

    async def read_body(self, receive: Any) -> IO[bytes]:
        """The web server has stored it already: see `bodies`."""
        return BytesIO()

    async def listen_for_disconnect(self, receive: Any) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        raise RequestAborted

    def create_request(self, scope: Any, body_file: IO[bytes]) -> Any:
        if scope["body"].unstored:
            return None, error_response(507, "disk_full")
        try:
            return super().create_request(scope, scope["body"].file)
        except (ValueError, LookupError):  # a Content-Type that Django cannot parse
            return None, error_response(400, "bad_request")

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self.get_response, request)


async def sockets(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if scope["path"] == "/api/v1/events":
        await events_socket(scope, receive, send)
    elif scope["path"] == "/api/v1/machine/socket":
        await machine_socket(scope, receive, send)
    else:
        await send({"type": "websocket.close"})


files = ServeStaticASGI(PooledHandler(), root=settings.WEB_BUNDLE, immutable_file_test=r"^/assets/")
files.files.pop("/index.html", None)  # `page` serves it, with its security headers
application = ProtocolTypeRouter({"http": files, "websocket": sockets})
