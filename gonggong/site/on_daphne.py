"""daphne, taught to stream. By itself it holds every request body, and every unread response, whole in memory."""

import asyncio
from collections.abc import Callable, Coroutine
from io import BytesIO
from typing import IO, Any

from daphne import http_protocol
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server
from twisted.internet.defer import Deferred

from gonggong.site.bodies import TOO_LARGE, Body

DRAIN_SECONDS = 5


def serve(application: Any, host: str, port: int, beside: Callable[[int], Coroutine[Any, Any, None]]) -> None:
    def listening() -> None:
        server.run_beside(beside(server.listening_addresses[0][1]))

    (endpoint,) = build_endpoint_description_strings(host=host, port=port)
    server = WebServer(application, [f"{endpoint}:backlog=1024"], ready_callable=listening, server_name="gonggong")
    server.run()
    if server.failure:
        raise ConnectionError(server.failure)


class StreamingRequest(http_protocol.WebRequest):  # type: ignore[misc]
    content: IO[bytes]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"parsePOSTFormSubmission": False})
        self.writable = asyncio.Event()
        self.writable.set()

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        """Django gets the file that Twisted opens, where daphne would read it into a queue."""
        super().gotLength(length)
        self.body, self.content = Body(self.content, length or 0), BytesIO()

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        self.body.add(data)
        if self.body.too_large:
            head = b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
            self.channel.write(head + TOO_LARGE)
            self.channel.loseConnection()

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
            protocol.body.hand_over(scope)
        return super().create_application(protocol, scope)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        streaming = message.get("more_body") and protocol.channel
        if streaming and not protocol.producer:
            protocol.registerProducer(protocol, streaming=True)
        await super().handle_reply(protocol, message)
        if streaming:
            await protocol.writable.wait()
