"""Finding the words that a partial quote means. It gives their first and last characters, and a checksum."""

import hashlib
import re
from collections.abc import Iterator
from itertools import islice

from gonggong.bridges.wechat.markdown import MAX_MESSAGE
from gonggong.bridges.wechat.wire import Selection

MAX_GUESSES = 64  # for each end


def excerpt(selection: Selection, whole: str) -> str:
    if not (selection.start and selection.end):
        return ""
    for first, last in _candidates(selection, whole):
        words = whole[first : last + len(selection.end)] if first <= last < first + MAX_MESSAGE else ""
        if words and selection.quotemd5.lower() in ("", hashlib.md5(words.encode(), usedforsecurity=False).hexdigest()):
            return words
    return ""


def _candidates(selection: Selection, whole: str) -> Iterator[tuple[int, int]]:
    def places(marker: str, start: int = 0, skip: int = 0, most: int = 1) -> list[int]:
        skip = min(max(skip, 0), len(whole))
        return [
            found.start() for found in islice(re.compile(re.escape(marker)).finditer(whole, start), skip, skip + most)
        ]

    for first in places(selection.start, skip=selection.startindex):
        for counted_from in (0, first + len(selection.start)):  # phones differ
            yield from ((first, last) for last in places(selection.end, counted_from, selection.endindex))
    if selection.quotemd5:  # the phone counted in what we sent, which also has the author's name
        for first in places(selection.start, skip=selection.startindex - MAX_GUESSES // 2, most=MAX_GUESSES):
            yield from ((first, last) for last in places(selection.end, first, most=MAX_GUESSES))
