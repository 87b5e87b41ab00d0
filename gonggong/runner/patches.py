"""Turns a file's text before and after an edit into a unified diff."""

import io
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

_Opcode = tuple[Literal["replace", "delete", "insert", "equal"], int, int, int, int]

# Matching lines takes quadratic time, so a longer stretch of changes is shown as replaced whole.
_MAX_MATCHED_LINES = 2000


def unified_patch(path: str, before: str | None, after: str) -> str:
    """`before` is None for a new file."""
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before or "", after))
    name = path.lstrip("/")
    header = f"--- {'/dev/null' if before is None else f'a/{name}'}\n+++ b/{name}\n"
    return header + "".join(_hunks(old, new))


class _BoundedMatcher(SequenceMatcher[str]):
    """Matches only what lies between the lines that both files begin and end with."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_opcodes(self) -> list[_Opcode]:
        old, new = self._old, self._new
        head = _shared_lines(old, new)
        tail = _shared_lines(old[head:][::-1], new[head:][::-1])
        old_end, new_end = len(old) - tail, len(new) - tail
        middle: list[_Opcode] = [("replace", head, old_end, head, new_end)]
        if max(old_end, new_end) - head <= _MAX_MATCHED_LINES:
            found = SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
            middle = [(change, a + head, b + head, c + head, d + head) for change, a, b, c, d in found]
        return [("equal", 0, head, 0, head), *middle, ("equal", old_end, len(old), new_end, len(new))]


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    if old == new:
        return
    for group in _BoundedMatcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@\n"
        for change, old_from, old_to, new_from, new_to in group:
            if change == "equal":
                yield from _marked(" ", old[old_from:old_to])
            else:
                yield from _marked("-", old[old_from:old_to])
                yield from _marked("+", new[new_from:new_to])


def _shared_lines(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _span(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
