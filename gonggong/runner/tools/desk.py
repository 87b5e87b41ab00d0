"""The runner's end of the tools: a private socket, and what an agent needs in order to reach it."""

import asyncio
import json
import os
import secrets
import shlex
import sys
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gonggong.protocol.tools import ToolAnswer
from gonggong.runner.tools import mcp_server, mcp_stdio
from gonggong.runner.tools.arguments import listing
from gonggong.runner.tools.client import LIST_TOOLS, MAX_REQUEST, SEAT_VARIABLE, SOCKET_VARIABLE
from gonggong.runner.tools.words import words
from gonggong.runner.wire import Json, dig, text_at

Handler = Callable[[str, Any], Awaitable[ToolAnswer]]

# -I keeps a workspace's own modules, and PYTHONPATH, from standing in for ours.
_PYTHON = [sys.executable, "-I", "-m"]


@dataclass(frozen=True)
class Access:
    """One seat's way to the tools."""

    programs: Path
    variables: dict[str, str] = field(repr=False)

    def added_to(self, env: dict[str, str]) -> dict[str, str]:
        return env | self.variables | {"PATH": f"{self.programs}{os.pathsep}{env.get('PATH') or os.defpath}"}

    @property
    def mcp_entry(self) -> Json:
        # Not every agent passes its own environment on.
        env = [{"name": name, "value": value} for name, value in self.variables.items()]
        program, *arguments = mcp_server.COMMAND
        return {"name": mcp_stdio.NAME, "command": program, "args": arguments, "env": env}


class Desk:
    def __init__(self, data: Path) -> None:
        self._folder = data / "tools"
        self._programs = self._folder / "bin"
        self._socket = self._folder / "socket"
        self._handlers: dict[str, Handler] = {}
        self._opened = ExitStack()
        self._callers: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        self._programs.mkdir(parents=True, exist_ok=True)
        self._folder.chmod(0o700)
        # A folder with this one script: our environment's own would bring its python and pip along.
        program = self._programs / "gonggong"
        program.write_text(f'#!/bin/sh\nexec {shlex.join(_PYTHON)} gonggong "$@"\n')
        program.chmod(0o700)
        try:
            await self._listen()
        except OSError:
            # A socket's address holds about 100 bytes, and some file systems hold no sockets. TMPDIR may be deep too.
            self._socket = Path(
                self._opened.enter_context(TemporaryDirectory(prefix="gonggong-", dir="/tmp")), "socket"
            )
            await self._listen()

    async def close(self) -> None:
        self._opened.close()
        for caller in self._callers:
            caller.cancel()
        await asyncio.gather(*self._callers, return_exceptions=True)

    def admit(self, handler: Handler) -> Access:
        secret = secrets.token_urlsafe(24)
        self._handlers[secret] = handler
        return Access(self._programs, {SOCKET_VARIABLE: str(self._socket), SEAT_VARIABLE: secret})

    async def _listen(self) -> None:
        # This replaces a socket that an earlier process left.
        listener = await asyncio.start_unix_server(self._accept, self._socket, limit=MAX_REQUEST)
        self._opened.callback(listener.close)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        caller = asyncio.create_task(self._serve(reader, writer))
        self._callers.add(caller)
        caller.add_done_callback(self._callers.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, ValueError, RecursionError):
            answer = asyncio.create_task(self._answer(json.loads(await reader.readline())))
            # A caller that has gone, as when its agent gave up on it, must leave no question on the card.
            gone = asyncio.create_task(reader.read(1))
            try:
                await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
            finally:
                answer.cancel()
                gone.cancel()
                await asyncio.gather(answer, gone, return_exceptions=True)
            if not answer.cancelled():
                writer.write(json.dumps(answer.result()).encode() + b"\n")
                await writer.drain()

    async def _answer(self, request: Any) -> Json:
        if not (handler := self._handlers.get(text_at(request, "seat"))):
            return {"ok": False, "text": words("no_live_run", "en")}
        if (tool := text_at(request, "tool")) == LIST_TOOLS:
            return {"ok": True, "tools": listing()}
        answer = await handler(tool, dig(request, "arguments"))
        return {"ok": answer.ok, "text": answer.text}
