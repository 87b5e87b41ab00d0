"""Finds the line of a key in valid TOML, which no parser at hand reports."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Sequence

# Strings and comments are matched so that the scan steps over them.
_TOKEN = re.compile(
    r""""{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[\[\]{}\n]""", re.DOTALL
)


def line_of(text: str, path: Sequence[str]) -> int:
    """The first line of the statement that brings `path` into being."""

    def holds(end: int) -> bool:
        table = tomllib.loads(text[:end])
        for key in path:
            if key not in table:
                return False
            table = table[key]
        return True

    starts = [0, *_statement_ends(text)]
    return text.count("\n", 0, starts[bisect_left(starts, True, key=holds) - 1]) + 1


def _statement_ends(text: str) -> Iterator[int]:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and not depth:
            yield token.end()
