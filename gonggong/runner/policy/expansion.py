"""What a shell does to a word after its substitutions: braces, `~`, splitting and wildcards."""

import os
import re
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from gonggong.runner.policy.findings import UNKNOWN

MAX_BRACES = 256
MAX_ENTRIES = 20_000
MAX_MATCHES = 2000

# Unquoted, these characters mean something. They travel as lone surrogates, which no command can contain.
_SPECIAL = "*?[]{},~ "
_MARK = {char: chr(0xD800 + ord(char)) for char in _SPECIAL}
_UNMARK = str.maketrans({mark: char for char, mark in _MARK.items()})
_IN_WORD = str.maketrans({char: _MARK[char] for char in "*?[]{},~"})
_IN_VALUE = str.maketrans({char: _MARK[char] for char in "*?[]"} | dict.fromkeys(" \t\n", _MARK[" "]))
_TO_FNMATCH = _UNMARK | str.maketrans({char: f"[{char}]" for char in "*?["})
_OPEN, _CLOSE, _COMMA = _MARK["{"], _MARK["}"], _MARK[","]
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*+){_CLOSE}")
_WILD = re.compile(f"[{_MARK['*']}{_MARK['?']}{_MARK['[']}]")


def unquoted(text: str) -> str:
    pieces = re.split(r"\\(.)", text, flags=re.DOTALL)
    return "".join(piece.strip("\n") if at % 2 else piece.translate(_IN_WORD) for at, piece in enumerate(pieces))


def unquoted_value(text: str) -> str:
    return text.translate(_IN_VALUE)


def as_one(word: str, home: str) -> str:
    """For the value in an assignment, which is neither split nor matched."""
    return _with_home(word, home).translate(_UNMARK)


class Expander:
    def __init__(self) -> None:
        self._listings: dict[Path, list[str]] = {}
        self._entries = 0

    def expand(self, word: str, folder: Path | None, home: str) -> list[str]:
        fields = [field for one in _braces(word) for field in _split(_with_home(one, home))]
        return [match for field in fields for match in self._matches(field, folder)]

    def _matches(self, word: str, folder: Path | None) -> list[str]:
        plain = word.translate(_UNMARK)
        if UNKNOWN in word or not _WILD.search(word):
            return [plain]
        if (folder is None and not word.startswith("/")) or "[:" in plain:
            return [UNKNOWN]
        paths = [""]
        parts = word.split("/")
        for at, part in enumerate(parts, 1):
            slash = "/" if at < len(parts) else ""
            if not _WILD.search(part):
                paths = [path + part.translate(_UNMARK) + slash for path in paths]
                continue
            pattern = part.translate(_TO_FNMATCH).replace("[^", "[!")
            paths = [
                path + name + slash
                for path in paths
                for name in self._names(Path(folder or "/", path)) + [".."] * bool(slash)
                if (part.startswith(".") or not name.startswith(".")) and fnmatchcase(name, pattern)
            ]
            if self._entries > MAX_ENTRIES or len(paths) > MAX_MATCHES:
                return [UNKNOWN]
        return [path for path in paths if os.path.lexists(os.path.join(folder or "/", path))] or [plain]  # noqa: PTH118

    def _names(self, folder: Path) -> list[str]:
        if self._entries > MAX_ENTRIES:
            return []
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    self._listings[folder] = sorted(entry.name for entry in islice(entries, MAX_ENTRIES + 1))
            except OSError:
                self._listings[folder] = []
        self._entries += len(self._listings[folder]) + 1
        return self._listings[folder]


def _braces(word: str) -> list[str]:
    done: list[str] = []
    waiting = [word]
    for _ in range(2 * MAX_BRACES):
        if not waiting:
            return done
        one = waiting.pop()
        if not (match := _BRACES.search(one)):
            done.append(one)
            continue
        choices = _choices(match[1])
        if len(choices) > MAX_BRACES:
            break
        waiting += [one[: match.start()] + choice + one[match.end() :] for choice in reversed(choices)]
    return [UNKNOWN]


def _choices(inner: str) -> list[str]:
    if _COMMA in inner:
        return inner.split(_COMMA)
    if ends := re.fullmatch(r"(0|[1-9][0-9]{0,2})\.\.([1-9][0-9]{0,2})", inner):
        low, high = sorted(map(int, ends.groups()))
        return [str(number) for number in range(low, high + 1)]
    return [UNKNOWN] if ".." in inner else ["{" + inner + "}"]


def _split(word: str) -> list[str]:
    return [field for field in word.split(_MARK[" "]) if field] if _MARK[" "] in word else [word]


def _with_home(word: str, home: str) -> str:
    # Also after `name=`, as in `dd of=~/x`.
    match = re.match(f"(\\w+=)?{_MARK['~']}([^/]*)", word)
    return word if not match else (match[1] or "") + (UNKNOWN if match[2] else home) + word[match.end() :]
