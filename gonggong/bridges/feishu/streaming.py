"""A live post is a CardKit card, which exists apart from its message and takes text as it grows."""

import hashlib
import time
from dataclasses import asdict, dataclass, replace
from typing import Self

from gonggong.bridges.contract.failures import Failure, caused_by
from gonggong.bridges.contract.posts import Post
from gonggong.bridges.contract.wire import path_to
from gonggong.bridges.feishu.cards import STREAMED, card_for
from gonggong.bridges.feishu.client import Client, Json
from gonggong.bridges.feishu.errors import ALREADY_DONE, STALE_SEQUENCE, STREAM_CLOSED
from gonggong.bridges.feishu.markup import compact, inert

STREAM_SECONDS = 9 * 60  # the platform stops at ten minutes, and may then drop updates without a word
CLOCK_STEP = 3_600_000  # how far to jump when our clock has been set back


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _as_request(post: Post, streaming: bool) -> Json:
    return {"type": "card_json", "data": compact(card_for(post, streaming))}


def _frame_of(post: Post) -> str:
    return _digest(compact(card_for(replace(post, text=""), streaming=True)))


@dataclass
class LiveCard:
    """The core keeps it between calls, as JSON."""

    id: str
    created: float
    sequence: int = 0
    streams: bool = True
    frame: str = ""  # a digest of all that it shows but its text
    text: str = ""  # a digest of that
    length: int = 0

    @classmethod
    async def create(cls, client: Client, post: Post) -> Self:
        created = await client.call("POST", "/cardkit/v1/cards", json=_as_request(post, streaming=True))
        return cls(created["card_id"], time.time())._showing(post)

    @property
    def stored(self) -> Json:
        return {"card": asdict(self)}

    async def show(self, client: Client, post: Post) -> Self:
        self.streams = self.streams and post.live and time.time() - self.created < STREAM_SECONDS
        if self.streams and self._only_grew(post):
            try:
                await self._update(client, {"content": inert(post.text)}, "elements", STREAMED, "content")
                return self._showing(post)
            except Failure as failure:
                if not caused_by(failure, STREAM_CLOSED):
                    raise
                self.streams = False
        await self._update(client, {"card": _as_request(post, self.streams)})
        return self._showing(post)

    def _showing(self, post: Post) -> Self:
        self.frame, self.text, self.length = _frame_of(post), _digest(post.text), len(post.text)
        return self

    def _only_grew(self, post: Post) -> bool:
        grew = len(post.text) > self.length and _digest(post.text[: self.length]) == self.text
        return grew and not post.literal and _frame_of(post) == self.frame

    async def _update(self, client: Client, body: Json, *part: str, again: bool = True) -> None:
        # The card's age in milliseconds rises even if a crash lost the last number, and its 14 days fit an int32.
        self.sequence = max(self.sequence + 1, round((time.time() - self.created) * 1000))
        path = path_to("cardkit", "v1", "cards", self.id, *part)
        try:
            await client.call("PUT", path, json=body | {"sequence": self.sequence})
        except Failure as failure:
            if again and caused_by(failure, STALE_SEQUENCE):
                self.sequence += CLOCK_STEP
                await self._update(client, body, *part, again=False)
            elif not caused_by(failure, ALREADY_DONE):
                raise
