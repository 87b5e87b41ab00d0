"""The channel layer, for any thread of any process. It keeps nothing, so a message may be lost."""

import asyncio
import atexit
import logging
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from functools import cache
from typing import Any

from channels.layers import BaseChannelLayer, channel_layers
from django.conf import settings

Json = dict[str, Any]
RETRY_SECONDS = 1
logger = logging.getLogger(__name__)

# The in-memory layer wakes its reader only when written to from the reader's own loop.
_reader_loop: asyncio.AbstractEventLoop | None = None
_starting = threading.Lock()


@cache
def _layer() -> BaseChannelLayer:
    return channel_layers["default"]


class _Publisher:
    """A loop of its own, which a worker would otherwise lack. One connection keeps a process's messages in order."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.outbox: asyncio.Queue[tuple[str, Json]] = asyncio.Queue()
        self.tasks = [asyncio.run_coroutine_threadsafe(self._send_all(), self.loop)]
        threading.Thread(target=self.loop.run_forever, name="bus", daemon=True).start()
        atexit.register(self._flush)

    async def _send_all(self) -> None:
        failing = False
        while True:
            topic, message = await self.outbox.get()
            try:
                await _layer().group_send(topic, message)
                failing = False
            except Exception as error:
                if not failing:
                    logger.error("Cannot publish to Redis (%s). The other processes will catch up later.", error)
                failing = True
                while not self.outbox.empty():  # each would wait out a timeout of its own
                    self.outbox.get_nowait()
                    self.outbox.task_done()
            self.outbox.task_done()

    def _flush(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self.outbox.join(), self.loop).result(2)


_the_publisher = cache(_Publisher)


def _publisher() -> _Publisher:
    with _starting:
        return _the_publisher()


def publish(topic: str, message: Json) -> None:
    """Returns at once."""
    if settings.SCALED:
        publisher = _publisher()
        publisher.loop.call_soon_threadsafe(publisher.outbox.put_nowait, (topic, message))
    elif _reader_loop and _reader_loop.is_running():
        asyncio.run_coroutine_threadsafe(_layer().group_send(topic, message), _reader_loop)


def spawn(work: Coroutine[Any, Any, None]) -> None:
    """For work that lasts as long as a scaled-out process does."""
    publisher = _publisher()
    publisher.tasks.append(asyncio.run_coroutine_threadsafe(work, publisher.loop))


async def subscribe(topic: str) -> AsyncIterator[Json]:
    """It does not wait for a Redis that is away. Once subscribed, the layer subscribes again by itself."""
    global _reader_loop
    _reader_loop = asyncio.get_running_loop()

    async def messages(channel: str | None) -> AsyncIterator[Json]:
        while not channel:
            await asyncio.sleep(RETRY_SECONDS)
            channel = await _join(topic)
        while True:
            yield await _layer().receive(channel)

    return messages(await _join(topic))


async def _join(topic: str) -> str | None:
    with suppress(Exception):  # a RedisError, which a lone server should not have to import
        channel = await _layer().new_channel()
        await _layer().group_add(topic, channel)
        return channel
    return None
