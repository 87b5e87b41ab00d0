"""An agent's standard streams, as a transport for the ACP SDK."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from gonggong.runner.wire import Json

_MAX_LINE = 64 * 2**20
_STDERR_BYTES = 32_000


class Pipes(asyncio.SubprocessProtocol):
    """Unlike asyncio's Process, this sees an exit while a child of the agent still holds the pipes open."""

    def __init__(
        self, on_exit: Callable[[], object], on_log: Callable[[str], None], on_loss: Callable[[], None]
    ) -> None:
        self._on_loss = on_loss
        self._on_log = on_log
        self._on_exit = on_exit
        self._stdout = asyncio.StreamReader(_MAX_LINE)
        self._stdin: asyncio.WriteTransport | None = None
        self.stderr = b""
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.process = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self.process.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self._stdout.feed_data(data)
        else:
            *lines, _ = (self.stderr.rpartition(b"\n")[2] + data).split(b"\n")
            self.stderr = (self.stderr + data)[-_STDERR_BYTES:]
            for line in lines:
                self._on_log(line.decode(errors="replace"))

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._stdout.feed_eof()

    def process_exited(self) -> None:
        self.exited.set()
        self._on_exit()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()

    async def send(self, message: Json) -> None:
        if self._stdin is None or self._stdin.is_closing():
            raise ConnectionError("The agent's input is closed")
        self._stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json | None:
        while not self._stdout.at_eof():
            try:
                line = await self._stdout.readline()
            except ValueError:  # past the limit
                self._on_loss()
                continue
            with suppress(ValueError, RecursionError):  # banners and stray logging are skipped
                message = json.loads(line.decode(errors="replace"))
                if isinstance(message, dict):
                    return message
        return None

    async def close(self) -> None:
        if self._stdin:
            self._stdin.close()
