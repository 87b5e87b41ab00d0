"""Turns a workspace into a git tree, through an index of our own. Paths are from the repository's top."""

import functools
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from gonggong.protocol.base import ATTACHMENTS
from gonggong.runner.changes.git import LARGEST_FILE, Git, GitFailed, Repository, joined, split

OUR_FOLDER = PurePosixPath(ATTACHMENTS).parts[0]
LINK = "120000"
# A file that is too large is kept as a link to this, its size and its time. Git then never reads it to compare.
STAND_IN = b"gonggong:too-large:"
MOST_UNCOMMITTED = 20_000  # files
_UNUSUAL_ENTRY = re.compile(rb"\0([^H]) ([^\0]+)")


class ScratchIndex:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository = repository
        self.folder = folder
        self._file = folder / "index"
        self.git = Git(repository.top, GIT_INDEX_FILE=self._file, GIT_LITERAL_PATHSPECS="1")

    def start_from_users(self) -> None:
        """Their index knows which files are unchanged, and which are tracked in spite of an ignore rule."""
        try:
            original = (self.repository.git_dir / "index").open("rb")
        except FileNotFoundError:
            return
        with original, self._file.open("wb") as copy:
            status = os.fstat(original.fileno())
            shutil.copyfileobj(original, copy)
        # Git distrusts entries as young as their index, so the copy must be no younger.
        os.utime(self._file, ns=(status.st_atime_ns, status.st_mtime_ns))
        version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if unusual := _unusual_entries(self.repository.top, version):
            # A file that a sparse checkout leaves out is not deleted.
            paths = [path for tag, path in unusual if tag not in "Ss" or os.path.lexists(self.repository.top / path)]
            self._forget(paths)
            self.record([path for path in paths if path.startswith(self.repository.prefix)])

    def catch_up(self, unseen: Collection[str] = ()) -> tuple[bool, list[str]]:
        """Brings the index level with the workspace, apart from new paths at or below those `unseen`.

        Returns whether any file differed, and what it left out: ignored, unreadable, or a repository of its own.
        """
        listing = ("--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
        scope = [self.repository.prefix] if self.repository.prefix else []
        differing, left_out, unseen = [], [], set(unseen)
        for entry in split(self.git.run("status", *listing, "--no-renames", "--", *scope)):
            state, path = entry[1], entry[3:]
            if state == "!" or path.endswith("/"):
                left_out.append(path.removesuffix("/"))
            elif state != " " and not is_ours(path) and (state != "?" or unseen.isdisjoint([path, *parents(path)])):
                differing.append(path)
        if len(differing) > MOST_UNCOMMITTED:
            raise GitFailed(f"more than {MOST_UNCOMMITTED} files are new or changed, and not ignored")
        return bool(differing), left_out + self.record(differing)

    def record(self, paths: Collection[str]) -> list[str]:
        """Stores these as they are on disk. Returns those that cannot be read."""
        gone, present, stand_ins, unreadable = [], [], [], []
        for path in paths:
            status = status_of(self.repository.top, path)
            if status is None or not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
                gone.append(path)
            elif status.st_size > LARGEST_FILE:
                stand_in = b"%b%d:%d" % (STAND_IN, status.st_size, status.st_mtime_ns)
                stand_ins.append(f"{LINK} {self.git.line('hash-object', '-w', '--stdin', given=stand_in)}\t{path}")
            elif stat.S_ISLNK(status.st_mode) or os.access(self.repository.top / path, os.R_OK):
                present.append(path)
            else:
                unreadable.append(path)
        self._forget(gone)
        if present:
            self.git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=joined(present))
        if stand_ins:
            self.git.run("update-index", "-z", "--index-info", given=joined(stand_ins))
        return unreadable

    def tree(self) -> str:
        return self.git.line("write-tree", "--missing-ok")  # a partial clone lacks what it has not checked out

    def _forget(self, paths: list[str]) -> None:
        if paths:
            self.git.run("update-index", "--force-remove", "-z", "--stdin", given=joined(paths))


def is_ours(path: str) -> bool:
    return OUR_FOLDER in path.split("/")[:-1]


def parents(path: str) -> Iterator[str]:
    """The nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def status_of(top: Path, path: str) -> os.stat_result | None:
    """None for what is missing, or lies beyond a symlink."""
    try:
        if any((top / parent).is_symlink() for parent in parents(path)):
            return None
        return (top / path).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


@functools.lru_cache(maxsize=64)
def _unusual_entries(top: Path, index_version: tuple[int, ...]) -> list[tuple[str, str]]:
    """The tag and path of entries in conflict, and of those whose edits git was told to overlook."""
    listed = b"\0" + Git(top).run("ls-files", "-v", "-z")
    return [(tag.decode(), os.fsdecode(path)) for tag, path in dict.fromkeys(_UNUSUAL_ENTRY.findall(listed))]
