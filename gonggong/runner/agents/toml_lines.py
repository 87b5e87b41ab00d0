"""Finds the line of a key in valid TOML, which no parser at hand reports."""

import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


def line_of(text: str, path: Sequence[str]) -> int:
    """The first line of the statement that brings `path` into being."""
    lines = text.split("\n")

    def whole(count: int) -> tuple[int, Any]:
        """Read as many of the first `count` lines as make whole statements."""
        for end in range(count, 0, -1):
            with suppress(tomllib.TOMLDecodeError):
                return end, tomllib.loads("\n".join(lines[:end]))
        return 0, {}

    def holds(count: int) -> bool:
        table = whole(count)[1]
        for key in path:
            if key not in table:
                return False
            table = table[key]
        return True

    last = bisect_left(range(len(lines)), True, key=holds)
    return whole(last - 1)[0] + 1
