"""Fits an agent's text into a report: masked, bounded in length, and free of what a database cannot store.

Masking comes first, since half a secret can no longer be recognised.
"""

import re

from gonggong.runner.masking import Masker, mask

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MARKER_ROOM = 50
_WORD_PART = re.compile("[!-~]{0,200}")


def scrub(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def clip_line(text: str, limit: int) -> str:
    text = mask(text)
    return scrub(text if len(text) <= limit else text[: limit - 1] + "…")


def clip(text: str, limit: int) -> str:
    """Keeps the head and the tail, since a command's verdict comes last."""
    excerpt = Excerpt(limit)
    excerpt.add(text)
    excerpt.end()
    return str(excerpt)


class Excerpt:
    """The head and tail of a growing text, in at most `limit` characters."""

    def __init__(self, limit: int, *, whole_words: bool = False) -> None:
        self._limit = limit
        self._whole_words = whole_words
        self._masker = Masker()
        self._head = ""
        self._tail = ""
        self.length = 0
        self.begun = False

    def add(self, text: str) -> None:
        """What could be the beginning of a secret shows only with more text, or after `end`."""
        if text:
            self.begun = True
            self._keep(self._masker.add(text))

    def end(self) -> None:
        self._keep(self._masker.end())

    def _keep(self, text: str) -> None:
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
        head, tail = self._head[:half], self._tail[-half:]
        if self._whole_words:
            head, tail = _WORD_PART.sub("", head[::-1], count=1)[::-1], _WORD_PART.sub("", tail, count=1)
        return scrub(f"{head}\n[… {self.length - len(head) - len(tail):,} characters omitted …]\n{tail}")
