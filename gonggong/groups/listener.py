"""One client of the hub: frames going out, and how far behind it is in reading them."""

import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gonggong.accounts.models import User

KIB = 1024
FRAME_BYTES = 256 * KIB  # daphne, and many clients, refuse a message over 1 MiB
PING_EVERY_BYTES = 1024 * KIB
MAX_UNREAD_BYTES = 8192 * KIB
SIGNED_OUT, TOO_SLOW = 4401, 4408

Json = dict[str, Any]


@dataclass(frozen=True)
class Frame:
    text: str
    size: int


def encode(events: Iterable[Json]) -> list[Frame]:
    batches: list[list[bytes]] = []
    room = 0
    for event in events:
        piece = json.dumps(event, ensure_ascii=False, separators=(",", ":")).encode()
        if len(piece) > room:
            batches.append([])
            room = FRAME_BYTES
        batches[-1].append(piece)
        room -= len(piece)
    arrays = (b"[" + b",".join(batch) + b"]" for batch in batches)
    return [Frame(array.decode(), len(array)) for array in arrays]


@dataclass(eq=False)
class Listener:
    """daphne buffers without bound, so pongs are our only sign that a client reads what it is sent."""

    user_id: str
    language: str
    identify: Callable[[], User | None]  # checks its credentials again; blocks
    write: Callable[[str], Awaitable[None]]
    hang_up: Callable[[int], Awaitable[None]]
    only: list[str] | None = None  # the groups to which its token is limited
    groups: set[str] = field(default_factory=set)
    closed: bool = False
    sent: int = 0  # in bytes, like the next two
    pinged: int = 0
    read: int = 0

    def may_hear(self, group: str | None) -> bool:
        return self.only is None or group in self.only

    async def send(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            if self.sent - self.read > MAX_UNREAD_BYTES:
                await self.close(TOO_SLOW)
            if self.closed:
                return
            self.sent += frame.size
            try:
                await self.write(frame.text)
            except Exception:  # it is closing, which each ASGI server says in its own way; the others must go on
                self.closed = True

    async def tell(self, event: str, data: Json, group: str | None = None) -> None:
        await self.send(encode([{"type": event, "group": group, "data": data}]))

    @property
    def ping_due(self) -> bool:
        return self.sent - self.pinged > PING_EVERY_BYTES

    async def ping(self, heads: dict[str, int]) -> None:
        """Its number is the count of bytes before it, so the pong says how much has been read."""
        self.pinged = self.sent
        await self.tell("ping", {"n": self.pinged, "heads": heads})

    def pong(self, n: int) -> None:
        self.read = max(self.read, min(n, self.pinged))

    async def close(self, code: int) -> None:
        if not self.closed:
            self.closed = True
            with suppress(Exception):
                await self.hang_up(code)
