"""Turns a file's text before and after an edit into a unified diff."""

import io
from collections.abc import Iterator
from difflib import SequenceMatcher

_CONTEXT = 3
# Matching lines takes quadratic time, so a longer stretch of changes is shown as replaced whole.
_MAX_MATCHED_LINES = 2000


def unified_patch(path: str, before: str | None, after: str) -> str:
    """`before` is None for a new file."""
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before or "", after))
    name = path.lstrip("/")
    header = f"--- {'/dev/null' if before is None else f'a/{name}'}\n+++ b/{name}\n"
    return header + "".join(_hunks(old, new))


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    same_head = _shared_lines(old, new)
    same_tail = _shared_lines(old[same_head:][::-1], new[same_head:][::-1])
    skipped, dropped = max(same_head - _CONTEXT, 0), max(same_tail - _CONTEXT, 0)
    old, new = old[skipped : len(old) - dropped], new[skipped : len(new) - dropped]
    if max(len(old), len(new)) > _MAX_MATCHED_LINES:
        yield f"@@ -{_span(skipped, len(old))} +{_span(skipped, len(new))} @@\n"
        yield from _marked("-", old)
        yield from _marked("+", new)
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        old_span = _span(skipped + old_start, old_end - old_start)
        yield f"@@ -{old_span} +{_span(skipped + new_start, new_end - new_start)} @@\n"
        for change, old_from, old_to, new_from, new_to in group:
            if change == "equal":
                yield from _marked(" ", old[old_from:old_to])
            else:
                yield from _marked("-", old[old_from:old_to])
                yield from _marked("+", new[new_from:new_to])


def _shared_lines(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _span(start: int, count: int) -> str:
    return f"{start + 1 if count else start},{count}"


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
