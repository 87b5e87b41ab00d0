"""Takes a run's changes out of the files as they are now: all of them, or none."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gonggong.runner.changes.diff import Comparison, Difference, Version
from gonggong.runner.changes.git import Git
from gonggong.runner.changes.snapshot import LINK, STAND_IN, ScratchIndex, parents, status_of

_EXECUTABLE = "100755"


class _Conflict(Exception):
    pass


class _Content(NamedTuple):
    mode: str
    data: bytes


def reverse(index: ScratchIndex, before: str, after: str) -> list[str]:
    """Returns the paths in conflict, from the workspace. `index` must be a new one."""
    reversal = _Reversal(index, before, after)
    if not reversal.conflicts:
        reversal.carry_out()
    return sorted(path.removeprefix(index.repository.prefix) for path in reversal.conflicts)


def without(index: ScratchIndex, tree: str, before: str, after: str) -> str:
    """`tree` as it would be, had `before` never become `after`. A file whose change was since overwritten stays."""
    since = {change.path: change.new for change in Comparison(index, after, tree, renames=False).differences()}
    entries = []
    for change in Comparison(index, before, after, renames=False).differences():
        path, now = change.path, since.get(change.path, change.new)
        with suppress(_Conflict):
            old = change.old if now in (change.old, change.new) else _merge(index, path, change.old, change.new, now)
            entries.append(f"{old.mode} {old.blob}\t{path}\0" if old else f"0 {'0' * len(tree)}\t{path}\0")
    git = Git(index.repository.top, GIT_INDEX_FILE=index.folder / "without")
    git.run("read-tree", tree)
    git.run("update-index", "-z", "--index-info", given=os.fsencode("".join(entries)))
    return git.line("write-tree", "--missing-ok")


class _Reversal:
    """Making one only plans."""

    def __init__(self, index: ScratchIndex, before: str, after: str) -> None:
        self._index, self._git, self._top = index, index.git, index.repository.top
        self._removals: set[str] = set()
        self._writes: dict[str, _Content] = {}

        differences = Comparison(index, before, after).differences()
        self._now: dict[str, Version | None] = {change.old_path: None for change in differences}
        self._now |= {change.path: change.new for change in differences}
        self._git.run("read-tree", after)
        self.conflicts = set(index.record(self._now))
        since = Comparison(index, after, index.tree(), renames=False).differences()
        self._now |= {change.path: change.new for change in since}

        for change in differences:
            try:
                self._plan(change)
            except _Conflict as conflict:
                self.conflicts.add(conflict.args[0])
        self.conflicts |= {path for path in self._writes if self._is_obstructed(path)}
        self.conflicts |= {path for path in [*self._writes, *self._removals] if not self._may_change(path)}

    def carry_out(self) -> None:
        # Whatever can fail for want of space happens before the first file is touched.
        drafts: dict[str, Path] = {}
        try:
            for path, content in self._writes.items():
                drafts[path] = self._nearest_folder(path) / f".{secrets.token_hex(8)}.part"
                _write(drafts[path], content, status_of(self._top, path))
            for path in self._removals:
                (self._top / path).unlink()
            for path, draft in drafts.items():
                target = self._top / path
                if _is_folder(status_of(self._top, path)):
                    for folder, _, _ in os.walk(target, topdown=False):
                        Path(folder).rmdir()
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
        for path in self._removals:
            with suppress(OSError):  # the first folder that is not empty
                for parent in parents(path.removeprefix(prefix := self._index.repository.prefix)):
                    (self._top / prefix / parent).rmdir()

    def _plan(self, change: Difference) -> None:
        if change.letter != "R":
            self._revert(change.path, change.path, change.old, change.new)
        elif self._now[change.path] and not self._now[change.old_path]:
            self._revert(change.path, change.old_path, change.old, change.new)
            self._removals.add(change.path)
        else:
            self._revert(change.old_path, change.old_path, change.old, None)
            self._revert(change.path, change.path, None, change.new)

    def _revert(self, path: str, target: str, before: Version | None, after: Version | None) -> None:
        now = self._now[path]
        wanted = before if now in (before, after) else _merge(self._index, path, before, after, now)
        if wanted == now and path == target:
            return
        if wanted is None:
            self._removals.add(path)
        else:
            self._writes[target] = _Content(wanted.mode, self._as_on_disk(wanted, path, target))

    def _as_on_disk(self, wanted: Version, path: str, target: str) -> bytes:
        """Git may store a file with other line endings than it has. It keeps those that it has now."""
        stored = self._blob(wanted)
        if wanted.mode == LINK:
            if stored.startswith(STAND_IN):
                raise _Conflict(target)
            return stored
        if (now := self._now[path]) and now.mode != LINK:
            on_disk, now_stored = (self._top / path).read_bytes(), self._blob(now)
            if on_disk == now_stored and b"\n" in on_disk:
                return stored
            if on_disk != now_stored and on_disk.replace(b"\r\n", b"\n") == now_stored:
                return stored.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        return self._git.run("cat-file", "--filters", f"--path={target}", wanted.blob)

    def _blob(self, version: Version) -> bytes:
        return self._git.run("cat-file", "blob", version.blob)

    def _is_obstructed(self, path: str) -> bool:
        """By something that stays: a file where a folder must be, or the other way round."""
        for parent in parents(path):
            if (status := status_of(self._top, parent)) and not _is_folder(status) and parent not in self._removals:
                return True
        status = status_of(self._top, path)
        if not _is_folder(status):
            return bool(status and not self._now[path])
        held = (item for item in (self._top / path).rglob("*") if not _is_folder(item.lstat()))
        return any(str(item.relative_to(self._top)) not in self._removals for item in held)

    def _may_change(self, path: str) -> bool:
        return os.access(self._nearest_folder(path), os.W_OK)

    def _nearest_folder(self, path: str) -> Path:
        return self._top / next((parent for parent in parents(path) if _is_folder(status_of(self._top, parent))), "")


def _merge(
    index: ScratchIndex, path: str, before: Version | None, after: Version | None, now: Version | None
) -> Version:
    if not (before and after and now) or LINK in (before.mode, after.mode, now.mode):
        raise _Conflict(path)
    mode = before.mode if now.mode == after.mode else now.mode
    if now.blob in (before.blob, after.blob):
        return Version(mode, before.blob)
    if before.blob == after.blob:
        return Version(mode, now.blob)
    sides = {index.folder / "now": now, index.folder / "after": after}
    sides[index.folder / "before"] = before
    for file, version in sides.items():
        file.write_bytes(index.git.run("cat-file", "blob", version.blob))
    merged = index.git.attempt("merge-file", "--stdout", *map(str, sides))
    if merged.returncode:  # also for binary files
        raise _Conflict(path)
    return Version(mode, index.git.line("hash-object", "-w", "--stdin", given=merged.stdout))


def _is_folder(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode)


def _write(draft: Path, content: _Content, replaced: os.stat_result | None) -> None:
    if content.mode == LINK:
        draft.symlink_to(os.fsdecode(content.data))
        return
    draft.touch(exist_ok=False)
    # Git knows only whether a file is executable. The other permissions stay as they are.
    permissions = stat.S_IMODE((replaced if replaced and stat.S_ISREG(replaced.st_mode) else draft.stat()).st_mode)
    if (content.mode == _EXECUTABLE) != bool(permissions & stat.S_IXUSR):
        permissions = permissions | (permissions & 0o444) >> 2 if content.mode == _EXECUTABLE else permissions & ~0o111
    with draft.open("wb") as file:
        draft.chmod(permissions)
        file.write(content.data)
