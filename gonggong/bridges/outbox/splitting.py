"""Cutting Markdown to a platform's size. A code block that is cut is closed, and opened again in the next part."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

FENCE = re.compile(r" {0,3}(?P<mark>`{3,}(?=[^`]*$)|~{3,})(?P<info>.*)")
TABLE_RULE = re.compile(r"\s*+\|?(?:\s*+:?-++:?\s*+\|)++(?:\s*+:?-++:?)?\s*+")
JOINS = re.compile("[\u200d\ufe0f\u0300-\u036f\U0001f3fb-\U0001f3ff]")  # these belong to the character before
MAX_FENCE = 40

Measure = Callable[[str], int]


def split(text: str, limit: int, measure: Measure, max_tables: int | None = None) -> Iterator[str]:
    """Cuts between lines where it can. `measure` of a text must not exceed the sum over its pieces."""
    part: list[str] = []
    size = tables = 0
    opening = closing = ""  # of the code block that we are in
    room = limit - 2 * measure(f"{'`' * MAX_FENCE}\n")
    for whole_line in text.splitlines(keepends=True):
        for line in _cut(whole_line, room, measure):
            table = not opening and bool(TABLE_RULE.fullmatch(line))
            fence = FENCE.fullmatch(line.rstrip()) if line is whole_line else None
            closes = bool(opening and fence and fence["mark"].startswith(closing) and not fence["info"])
            needed = measure(line)
            if (size + needed > room and not closes) or (table and tables == max_tables):
                # A table's heading, or a fence that has only just opened, moves on with what follows.
                moved = [part.pop()] if len(part) > 1 and table and measure(part[-1]) + needed <= room else []
                empty_block = bool(opening) and part[-1].strip() == opening
                if body := "".join(part[:-1] if empty_block else part).strip("\n"):
                    yield f"{body}\n{closing}" if opening and not empty_block else body
                part, size, tables = [f"{opening}\n"] if opening else moved, sum(map(measure, moved)), 0
            part.append(line)
            size, tables = size + needed, tables + table
            if closes:
                opening = closing = ""
            elif fence and not opening and len(fence["mark"]) <= MAX_FENCE:
                opening, closing = line.strip()[:MAX_FENCE], fence["mark"]
    if (body := "".join(part).strip("\n")).strip():
        yield f"{body}\n{closing}" if opening else body


def _cut(line: str, room: int, measure: Measure) -> Iterator[str]:
    """A line that is too long, at a space where there is one near."""
    if len(line) <= room and measure(line) <= room:
        yield line
        return
    start = 0
    while start < len(line):
        window = line[start : start + room]
        end = max(1, _longest_prefix(window, room, measure))
        if start + end < len(line):
            end = window.rfind(" ", end * 3 // 4, end) + 1 or end
            floor = max(1, end - 32)
            while end > floor and (JOINS.match(line[start + end]) or line[start + end - 1] == "\u200d"):
                end -= 1
        yield line[start : start + end]
        start += end


def _longest_prefix(text: str, room: int, measure: Measure) -> int:
    return bisect_right(range(len(text) + 1), room, key=lambda length: measure(text[:length])) - 1
