"""Replaces one kind of secret in a text that arrives in pieces."""

import re
from abc import ABC, abstractmethod

MASK = "[secret]"
_LOOKBEHIND = 16


class Sieve(ABC):
    """However the text is cut into pieces, the output adds up to the same."""

    _rules_change = False  # whether a match can change what is looked for next

    def __init__(self, before: str) -> None:
        self._before = before
        self.held = ""

    def add(self, piece: str, *, last: bool) -> str:
        text = self._before + self.held + piece
        position, undecided = len(self._before), -1
        output = []
        while True:
            if undecided < position or self._rules_change:
                undecided = len(text) if last else self._undecided(text, position)
            found = self._find(text, position)
            if not found or found.start() >= undecided:
                break
            output += [text[position : found.start()], self._replace(found)]
            position = found.end()
        output.append(text[position:undecided])
        self._before, self.held = text[max(undecided - _LOOKBEHIND, 0) : undecided], text[undecided:]
        self._dropped(undecided - len(self._before))
        return "".join(output)

    @abstractmethod
    def _find(self, text: str, start: int) -> re.Match[str] | None: ...

    @abstractmethod
    def _undecided(self, text: str, start: int) -> int:
        """The first place where more text could change what `_find` sees. It lies a bounded way from the end."""

    def _replace(self, found: re.Match[str]) -> str:
        """A pattern's group, where it has one, is the secret part of the match."""
        start, end = found.span(found.lastindex or 0)
        return found.string[found.start() : start] + MASK + found.string[end : found.end()]

    def _dropped(self, count: int) -> None:  # noqa: B027
        """The next text begins `count` characters further on."""


def first(pattern: re.Pattern[str], text: str, start: int, reach: int) -> int:
    """Where `pattern` first matches within the last `reach` characters, or else the end."""
    found = pattern.search(text, max(start, len(text) - reach))
    return found.start() if found else len(text)
