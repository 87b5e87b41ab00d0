"""Reads a workspace's folders and files for a person. Everything here blocks."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from gonggong.protocol.base import Problem
from gonggong.protocol.changes import Entry, FileContent, Folder
from gonggong.runner.beneath import folder_beneath
from gonggong.runner.changes.excerpts import bytes_needed, excerpt
from gonggong.runner.changes.git import Git, GitFailed, is_no_repository, joined, split
from gonggong.runner.changes.snapshot import OUR_FOLDER
from gonggong.runner.clipping import scrub
from gonggong.runner.masking import mask

MAX_ENTRIES = 2000
MAX_TEXT = 150_000  # characters
_SNIFFED_BYTES = 8000  # as git does


class Browser:
    """For one call."""

    def __init__(self, workspace: Path, scratch: Path, *, for_owner: bool) -> None:
        self._root = workspace
        self._scratch = scratch
        self._for_owner = for_owner

    def list_folder(self, path: str) -> Folder:
        with _or_not_found():
            names = self._resolve(path)
            with folder_beneath(self._root, names) as folder, os.scandir(folder) as scan:
                found = {item.name: item.is_dir(follow_symlinks=False) for item in scan}
                ignored = set(found) if self._for_owner and self._is_hidden(names) else self._ignored(names, found)
                shown = [name for name in found if self._for_owner or name not in ignored]
                shown.sort(key=lambda name: (not found[name], name.casefold()))
                entries = [self._entry(names, name, ignored=name in ignored) for name in shown[:MAX_ENTRIES]]
        entries.sort(key=lambda entry: (entry.kind != "folder", entry.name.casefold(), entry.name))
        return Folder(entries=entries, omitted=len(shown) - len(entries))

    def read_file(self, path: str) -> FileContent:
        with _or_not_found():
            *folders, name = self._resolve(path)
            with folder_beneath(self._root, folders) as folder:
                if not stat.S_ISREG(os.lstat(name, dir_fd=folder).st_mode):
                    raise FileNotFoundError(path)
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with os.fdopen(os.open(name, flags, dir_fd=folder), "rb") as file:
                    size, content = os.fstat(file.fileno()).st_size, file.read(bytes_needed(MAX_TEXT)) or b""
        if b"\0" in content[:_SNIFFED_BYTES]:
            return FileContent(size=size, binary=True)
        text, truncated = excerpt(content, MAX_TEXT)
        return FileContent(size=size, text=text.removeprefix("\ufeff"), truncated=truncated)

    def _resolve(self, path: str) -> tuple[str, ...]:
        """The names that lead there without a symlink."""
        asked = Path(path)
        if asked.is_absolute() or ".." in asked.parts:
            raise FileNotFoundError(path)
        names: tuple[str, ...] = ()
        for name in asked.parts:
            step = (*names, name)
            names = Path(os.path.realpath(self._root.joinpath(*step), strict=True)).relative_to(self._root).parts
            if self._for_owner:
                continue
            if self._is_hidden(step, len(step) - 1) or (names != step and self._is_hidden(names)):
                raise FileNotFoundError(path)
        return names

    def _is_hidden(self, names: tuple[str, ...], known_visible: int = 0) -> bool:
        for depth in range(known_visible, len(names)):
            folders, name = names[:depth], names[depth]
            # A file system may take other spellings of a name, which an ignore rule would not match.
            spelled_so = any(item.name == name for item in self._root.joinpath(*folders).iterdir())
            if not spelled_so or self._ignored(folders, [name]):
                return True
        return False

    def _ignored(self, folders: tuple[str, ...], names: Collection[str]) -> set[str]:
        """Asks in the folder itself, so that a nested repository answers for its own files."""
        private = {name for name in names if name.casefold() in (".git", OUR_FOLDER)}
        folder, asked = self._root.joinpath(*folders), joined(f"./{name}" for name in names if name not in private)
        # With the index, git takes a name for a pattern, and one that matches a tracked file for tracked.
        command = ("check-ignore", "--no-index", "-z", "--stdin")
        tracked = b""
        try:
            if ignored := Git(folder).run(*command, given=asked, accept=(0, 1)):
                tracked = Git(folder).run("ls-files", "-z")
        except GitFailed as error:
            if not is_no_repository(error):
                return set(names)
            # A .gitignore says what is private even where there is no repository.
            if not (self._scratch / "HEAD").exists():
                Git(self._scratch).run("init", "--bare", "--template=")
            git = Git(folder, GIT_DIR=self._scratch, GIT_WORK_TREE=self._root)
            ignored = git.run(*command, given=asked, accept=(0, 1))
        shared = {path.partition("/")[0] for path in split(tracked)}
        return private | {path.removeprefix("./") for path in split(ignored)} - shared

    def _entry(self, folders: tuple[str, ...], name: str, *, ignored: bool) -> Entry:
        path = self._root.joinpath(*folders, name)
        try:
            if path.is_symlink():
                names = Path(os.path.realpath(path, strict=True)).relative_to(self._root).parts
                if not self._for_owner and self._is_hidden(names):
                    raise FileNotFoundError(name)
            status = path.stat()
        except (OSError, ValueError):
            return Entry(name=scrub(mask(name)), kind="link", ignored=ignored)
        if stat.S_ISDIR(status.st_mode):
            return Entry(name=scrub(mask(name)), kind="folder", ignored=ignored)
        return Entry(name=scrub(mask(name)), kind="file", size=status.st_size, ignored=ignored)


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError):
        raise Problem("file_not_found") from None
