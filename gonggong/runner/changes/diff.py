"""Compares two trees, within the workspace's part of them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Literal, NamedTuple

from gonggong.protocol.changes import MAX_FILES, MAX_PATCH, MAX_PATCHES, Changes, DiffSummary, FileChange
from gonggong.runner.changes.excerpts import bytes_needed, excerpt
from gonggong.runner.changes.git import Git, GitFailed, split
from gonggong.runner.changes.snapshot import LINK, OUR_FOLDER, STAND_IN, ScratchIndex
from gonggong.runner.clipping import scrub
from gonggong.runner.masking import mask

# Git cuts the line that it quotes in a hunk's header at 80 bytes, and half a secret cannot be masked.
_CUT_HEADING = re.compile(rb"^(@@ [-+,\d ]+ @@) .{76,}", re.MULTILINE)
_STATUSES: dict[str, Literal["added", "deleted", "renamed"]] = {"A": "added", "D": "deleted", "R": "renamed"}


class Version(NamedTuple):
    mode: str
    blob: str


@dataclass
class Difference:
    """Paths are from the repository's top. A version is None where there is no file."""

    letter: str
    old_path: str
    path: str
    old: Version | None
    new: Version | None


class Comparison:
    def __init__(self, index: ScratchIndex, old_tree: str, new_tree: str, *, renames: bool = True) -> None:
        self._prefix = index.repository.prefix
        self._same = old_tree == new_tree
        # Away from the work tree and its index, no .gitattributes can pass a text off as binary.
        away = {"GIT_WORK_TREE": index.folder, "GIT_INDEX_FILE": index.folder / "none"}
        self._git = Git(index.folder, GIT_DIR=index.repository.git_dir, **away)
        self._command = ["-c", f"core.attributesFile={os.devnull}", "diff-tree", "-r", "--ignore-submodules=all"]
        self._command += ["--no-ext-diff", "--no-textconv", "--no-color", *(["-M", "-l1000"] if renames else [])]
        self._scope = [old_tree, new_tree, "--", f":(literal){self._prefix or '.'}"]
        self._scope += [f":(exclude,glob)**/{OUR_FOLDER}/**"]

    def differences(self) -> list[Difference]:
        return self._listing()[0]

    def describe(self) -> Changes:
        differences, counts = self._listing("--numstat")
        files = []
        for difference, (added, removed) in zip(differences, counts, strict=True):
            file = FileChange(
                path=self._shown(difference.path),
                old_path=self._shown(difference.old_path) if difference.letter == "R" else "",
                status=_STATUSES.get(difference.letter, "modified"),
            )
            if self._is_too_large(difference.old) or self._is_too_large(difference.new):
                files.append(file.model_copy(update={"truncated": True}))
            elif added == "-":
                files.append(file.model_copy(update={"binary": True}))
            else:
                files.append(file.model_copy(update={"added": int(added), "removed": int(removed)}))
        summary = DiffSummary(
            state="stored",
            files=len(files),
            added=sum(file.added for file in files),
            removed=sum(file.removed for file in files),
        )
        return Changes(summary=summary, files=list(self._with_patches(files[:MAX_FILES])) if files else [])

    def _listing(self, *options: str) -> tuple[list[Difference], list[tuple[str, str]]]:
        output = b"" if self._same else self._git.run(*self._command, "-z", "--raw", *options, *self._scope)
        differences, counts, fields = [], [], iter(split(output))
        for field in fields:
            if field.startswith(":"):
                old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
                old_path = next(fields)
                path = next(fields) if status[0] == "R" else old_path
                old, new = _version(old_mode, old_blob), _version(new_mode, new_blob)
                differences.append(Difference(status[0], old_path, path, old, new))
            else:
                added, removed, path = field.split("\t", 2)
                if not path:  # a rename, whose two paths follow
                    next(fields), next(fields)
                counts.append((added, removed))
        return differences, counts

    def _with_patches(self, files: list[FileChange]) -> Iterator[FileChange]:
        room = MAX_PATCHES
        relative = [f"--relative={self._prefix}"] if self._prefix else []
        with self._git.stream(*self._command, "--patch", *relative, *self._scope) as output:
            patches = _patches(output)
            for file in files:
                content = next(patches, None) if room > 0 else b""
                if content is None:
                    raise GitFailed("git's patch ended early")
                if file.binary or file.truncated:
                    yield file
                elif room <= 0:
                    yield file.model_copy(update={"truncated": True})
                else:
                    patch, truncated = excerpt(_CUT_HEADING.sub(rb"\1", content), limit := min(MAX_PATCH, room))
                    room -= limit if truncated else len(patch)
                    yield file.model_copy(update={"patch": patch, "truncated": truncated})

    def _is_too_large(self, version: Version | None) -> bool:
        if version is None or version.mode != LINK:
            return False
        return self._git.run("cat-file", "blob", version.blob).startswith(STAND_IN)

    def _shown(self, path: str) -> str:
        return scrub(mask(path.removeprefix(self._prefix)))


def _version(mode: str, blob: str) -> Version | None:
    return Version(mode, blob) if int(mode) else None


def _patches(output: IO[bytes]) -> Iterator[bytes]:
    """The beginning of each file's patch. A file that changed its type has two, under equal headers."""
    most = bytes_needed(MAX_PATCH)
    header, patch, at_line_start = b"", bytearray(), True
    for piece in iter(lambda: output.readline(most), b""):
        if at_line_start and piece.startswith(b"diff --git ") and piece != header:
            if header:
                yield bytes(patch)
            header, patch = piece, bytearray()
        if len(patch) < most:
            patch += piece
        at_line_start = piece.endswith(b"\n")
    if header:
        yield bytes(patch)
