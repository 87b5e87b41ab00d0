"""Finds text in workspaces with `git grep`. Everything here blocks."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from gonggong.protocol.projects import MAX_HITS, MAX_PATH, Hit, Hits
from gonggong.runner.changes.git import Git, GitFailed, Repository
from gonggong.runner.changes.snapshot import OUR_FOLDER
from gonggong.runner.clipping import clip_line, scrub
from gonggong.runner.masking import mask

SECONDS = 10
_LONGEST_LINE = 16_384  # bytes; a longer one is generated, and slow to mask
_BEFORE, _SHOWN = 40, 160  # characters
_RECORD = re.compile(rb"([^\0]+)\0(\d+)\0(.*)\n")
_PLAINLY = ("--null", "--line-number", "--no-color", "--no-column", "--no-full-name", "--no-recurse-submodules", "-I")


class _Line(NamedTuple):
    path: bytes = b""
    number: int = 0
    text: str = ""


def search(folders: dict[str, Path], query: str) -> Hits:
    """`folders` are by workspace id."""
    deadline, whole = time.monotonic() + SECONDS, True
    hits: list[Hit] = []
    for workspace, folder in folders.items():
        try:
            with closing(_hits(workspace, folder, query, deadline)) as found:
                for hit in found:
                    if len(hits) == MAX_HITS:
                        return Hits(hits=hits, whole=False)
                    hits.append(hit)
        except GitFailed:
            whole = False
        if time.monotonic() >= deadline:
            return Hits(hits=hits, whole=False)
    return Hits(hits=hits, whole=whole)


def _hits(workspace: str, folder: Path, query: str, deadline: float) -> Generator[Hit, None, None]:
    wanted = re.compile(re.escape(query), re.IGNORECASE)
    # Either way it leaves out what git ignores, which is where secrets are kept.
    scope = ("--untracked",) if Repository.around(folder) else ("--no-index", "--exclude-standard")
    asked = ("--context=1", "--fixed-strings", "--ignore-case", "-e", query, "--", f":!{OUR_FOLDER}")
    git = Git(folder, LC_ALL="C" if query.isascii() else "C.UTF-8")  # in C, only ASCII letters have a case
    with git.stream("grep", *scope, *_PLAINLY, *asked, seconds=deadline - time.monotonic()) as output:
        before = line = _Line()
        for after in chain(_lines(output), [_Line()]):
            # Looked for again once masked, or a secret could be guessed letter by letter.
            if wanted.search(line.text) and (place := wanted.search(text := _masked(before, line, after))):
                path = clip_line(line.path.decode(errors="replace"), MAX_PATH)
                yield Hit(workspace=workspace, path=path, line=line.number, text=_around(text, place.start()))
            before, line = line, after


def _masked(before: _Line, line: _Line, after: _Line) -> str:
    """Only its neighbours show that a short line is the end of a private key."""
    texts = [
        each.text if (each.path, each.number) == (line.path, line.number + offset) else ""
        for offset, each in enumerate((before, line, after), -1)
    ]
    masked = mask("\n".join(texts)).split("\n")
    return masked[1].strip() if len(masked) == len(texts) else ""  # or else one secret spans them


def _lines(output: IO[bytes]) -> Iterator[_Line]:
    for record in filter(None, map(_RECORD.fullmatch, _short_lines(output))):
        yield _Line(record[1], int(record[2]), record[3].decode(errors="replace"))


def _short_lines(output: IO[bytes]) -> Iterator[bytes]:
    at_start = True
    while piece := output.readline(_LONGEST_LINE):
        if at_start:
            yield piece
        at_start = piece.endswith(b"\n")


def _around(text: str, place: int) -> str:
    start = max(0, min(place - _BEFORE, len(text) - _SHOWN))
    return scrub("…" * (start > 0) + text[start : start + _SHOWN] + "…" * (start + _SHOWN < len(text)))
