"""The server by HTTP: binding, parcels, and a run's tools and files."""

import asyncio
import errno
import json
import os
import shutil
import time
from collections.abc import Callable
from http.client import HTTPException
from io import BytesIO
from typing import Any, BinaryIO, TypeVar
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from gonggong.machine.binding import Binding
from gonggong.protocol.addresses import is_loopback
from gonggong.protocol.base import Problem
from gonggong.protocol.tools import ToolAnswer, ToolCall

T = TypeVar("T")
UNBOUND = ("machine_revoked", "machine_unknown")  # refusals that no waiting will mend
SILENCE_SECONDS = 60
PATIENCE_SECONDS = 300  # how long a run waits for the server to come back, before it goes on without


class Refusal(Exception):
    """The server's own no, in its words."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def fetch(binding: Binding, method: str, route: str, body: BinaryIO | None, target: BinaryIO) -> None:
    """Blocks. Raises Refusal, or OSError when the server is out of reach. Neither body is held in memory."""
    request = Request(f"{binding.url}/api/v1/machine/{route}", body, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {binding.token}")
    if body:
        request.add_header("Content-Type", "application/json")
        request.add_header("Content-Length", str(body.seek(0, os.SEEK_END)))
        body.seek(0)
    opener = build_opener(ProxyHandler({} if is_loopback(binding.url) else None))
    try:
        with opener.open(request, timeout=SILENCE_SECONDS) as response:
            shutil.copyfileobj(response, target)
            if response.length:
                raise ConnectionError("the answer was cut short")
    except HTTPError as error:
        with error:
            if error.code >= 500 or error.headers.get_content_type() != "application/json":  # as a proxy's page
                raise
            said = json.load(error)
        raise Refusal(said.get("code", ""), said.get("message", str(error))) from None
    except HTTPException as error:
        raise ConnectionError(str(error)) from error


def ask(binding: Binding, method: str, route: str, body: str | BinaryIO | None = None) -> Any:
    answer = BytesIO()
    fetch(binding, method, route, BytesIO(body.encode()) if isinstance(body, str) else body, answer)
    return json.loads(answer.getvalue() or "null")


class RemoteServer:
    """Each of these can be repeated, so one that meets a restart of the server is."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding

    async def use_tool(self, run: str, call: ToolCall) -> ToolAnswer:
        return await self._post(f"runs/{run}/tools", call.model_dump_json())

    async def upload(self, run: str, name: str, content: BinaryIO) -> ToolAnswer:
        return await self._post(f"runs/{run}/files?{urlencode({'name': name}, errors='replace')}", content)

    async def download(self, run: str, file: str, target: BinaryIO, *, as_image: bool = False) -> None:
        def afresh() -> None:
            target.seek(0)
            target.truncate()
            fetch(self._binding, "GET", f"runs/{run}/files/{quote(file, safe='')}{'?image' * as_image}", None, target)

        await _patiently(afresh)

    async def _post(self, route: str, body: str | BinaryIO) -> ToolAnswer:
        return ToolAnswer.model_validate(await _patiently(lambda: ask(self._binding, "POST", route, body)))


async def _patiently(request: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await asyncio.to_thread(request)
        except Refusal as refusal:
            raise Problem(refusal.code) from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # ours, not the server's
                raise
            if time.monotonic() > deadline:
                raise Problem("server_unreachable") from error
        await asyncio.sleep(1)
