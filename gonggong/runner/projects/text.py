"""Finds text in workspaces with `git grep`. Everything here blocks."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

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
    command = ("grep", *scope, *_PLAINLY, "--fixed-strings", "--ignore-case", "-e", query, "--", f":!{OUR_FOLDER}")
    with Git(folder).stream(*command, seconds=deadline - time.monotonic()) as output:
        for record in filter(None, map(_RECORD.fullmatch, _short_lines(output))):
            text = mask(record[3].decode(errors="replace")).strip()
            # Looked for again once masked, or a secret could be guessed letter by letter.
            if place := wanted.search(text):
                path = clip_line(record[1].decode(errors="replace"), MAX_PATH)
                yield Hit(workspace=workspace, path=path, line=int(record[2]), text=_around(text, place.start()))


def _short_lines(output: IO[bytes]) -> Iterator[bytes]:
    at_start = True
    while piece := output.readline(_LONGEST_LINE):
        if at_start:
            yield piece
        at_start = piece.endswith(b"\n")


def _around(text: str, place: int) -> str:
    start = max(0, min(place - _BEFORE, len(text) - _SHOWN))
    return scrub("…" * (start > 0) + text[start : start + _SHOWN] + "…" * (start + _SHOWN < len(text)))
