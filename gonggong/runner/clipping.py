"""Fits an agent's text into a report: bounded in length, and free of what a database cannot store."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MARKER_ROOM = 50


def scrub(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def clip_line(text: str, limit: int) -> str:
    return scrub(text if len(text) <= limit else text[: limit - 1] + "…")


def clip(text: str, limit: int) -> str:
    """Keeps the head and the tail, since a command's verdict comes last."""
    excerpt = Excerpt(limit)
    excerpt.add(text)
    return str(excerpt)


class Excerpt:
    """The head and tail of a growing text, in at most `limit` characters."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._head = ""
        self._tail = ""
        self.length = 0

    def add(self, text: str) -> None:
        if self.length < self._limit:
            self._head += text[: self._limit - self.length]
        self._tail += text[-self._limit :]
        # Trimming only now and then keeps many small additions linear.
        if len(self._tail) > 2 * self._limit:
            self._tail = self._tail[-self._limit :]
        self.length += len(text)

    def __str__(self) -> str:
        if self.length <= self._limit:
            return scrub(self._head)
        half = max((self._limit - _MARKER_ROOM) // 2, 1)
        return scrub(f"{self._head[:half]}\n[… {self.length - 2 * half:,} characters omitted …]\n{self._tail[-half:]}")
