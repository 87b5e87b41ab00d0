"""daphne, taught to stream. By itself it holds every request body, and every unread response, whole in memory."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from io import BytesIO
from typing import IO, Any

from daphne import http_protocol
from daphne.server import Server
from twisted.internet.defer import Deferred

MEGABYTE = 1024 * 1024
MAX_STORED = 51 * MEGABYTE  # the largest attachment with its envelope; a view refuses more by its Content-Length
MAX_READ = 256 * MEGABYTE  # up to here a refused body is read, since many clients listen only once they have sent
DRAIN_SECONDS = 5
TOO_LARGE = b'{"code": "body_too_large", "message": "The request is far too large.", "details": {}}'


class StreamingRequest(http_protocol.WebRequest):  # type: ignore[misc]
    content: IO[bytes]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"parsePOSTFormSubmission": False})
        self.received = 0
        self.unstored = False
        self.writable = asyncio.Event()
        self.writable.set()

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        first = not self.received
        self.received += len(data)
        if self.received <= MAX_STORED and not self.unstored:
            self._spool(data)
        declared = int(self.getHeader("content-length") or 0) if first else 0
        if max(self.received, declared) > MAX_READ:
            head = b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
            self.channel.write(head + TOO_LARGE)
            self.channel.loseConnection()

    def _spool(self, data: bytes) -> None:
        try:
            self.content.write(data)
            self.content.flush()
        except OSError:  # the temporary folder is full, which the answer will say
            with suppress(OSError):
                self.content.close()
            self.content, self.unstored = BytesIO(), True

    def process(self) -> Any:
        """Twisted has spooled the body to a file. Django gets that file, where daphne would read it into a queue."""
        self.spooled_body, self.content = self.content, BytesIO()
        if self.received:  # Django reads no body without it, and a chunked request has none
            self.requestHeaders.setRawHeaders("content-length", [str(self.received)])
        return super().process()

    # Twisted calls these three as the socket's buffer fills and drains.
    def pauseProducing(self) -> None:  # noqa: N802
        self.writable.clear()

    def resumeProducing(self) -> None:  # noqa: N802
        self.writable.set()

    stopProducing = resumeProducing  # noqa: N815

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        super().finish()


http_protocol.WebRequest = StreamingRequest  # daphne has no setting for it


class WebServer(Server):  # type: ignore[misc]
    failure = ""
    _beside: asyncio.Task[None] | None = None

    def run_beside(self, work: Coroutine[Any, Any, None]) -> None:
        """On the server's own loop, until it stops."""
        self._beside = asyncio.get_event_loop().create_task(work)

    def listen_success(self, port: Any) -> None:
        self._port = port
        super().listen_success(port)

    def kill_all_applications(self) -> Any:
        """daphne calls this on SIGTERM, and would cut off the requests that are being answered."""
        drained = Deferred.fromFuture(asyncio.ensure_future(self._drain()))
        return drained.addBoth(lambda _: Server.kill_all_applications(self))

    async def _drain(self) -> None:
        self._port.stopListening()
        answers = [
            details["application_instance"]
            for protocol, details in self.connections.items()
            if isinstance(protocol, StreamingRequest) and "application_instance" in details
        ]
        if self._beside:
            self._beside.cancel()
            await asyncio.wait([self._beside], timeout=DRAIN_SECONDS)
        if answers:
            await asyncio.wait(answers, timeout=DRAIN_SECONDS)
            await asyncio.sleep(0.1)  # Twisted sends what they wrote on its next turns

    def listen_error(self, failure: Any) -> None:
        self.failure = failure.getErrorMessage()
        self.stop()

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if isinstance(protocol, StreamingRequest):
            scope.update(spooled_body=protocol.spooled_body, unstored=protocol.unstored)
        return super().create_application(protocol, scope)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        streaming = message.get("more_body") and protocol.channel
        if streaming and not protocol.producer:
            protocol.registerProducer(protocol, streaming=True)
        await super().handle_reply(protocol, message)
        if streaming:
            await protocol.writable.wait()
