"""A WebSocket to a platform."""

import logging
from collections.abc import Callable
from functools import cache
from ssl import SSLContext

import httpx
from websockets.asyncio.client import connect

MAX_FRAME = 4 * 1024 * 1024

# The library's debugging lines hold tickets and tokens.
wire_log = logging.getLogger(f"{__name__}.wire")
wire_log.setLevel(logging.WARNING)

tls: Callable[[], SSLContext] = cache(httpx.create_ssl_context)  # each holds a megabyte of certificates


class _WithoutRedirects(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc


def open_socket(url: str, *, ping_interval: float | None = 20) -> connect:
    return _WithoutRedirects(
        url,
        ssl=tls() if url.startswith("wss:") else None,
        compression=None,
        max_size=MAX_FRAME,
        ping_interval=ping_interval,
        close_timeout=1,
        logger=wire_log,
    )
