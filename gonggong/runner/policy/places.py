"""Where a path really leads, and what it means to read, edit or delete there."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from gonggong.runner.policy.findings import UNKNOWN, Findings

STREAM = re.compile(r"/dev/(null|zero|u?random|tty|std(in|out|err)|fd/\d+)")
_DEVICE = re.compile(r"/(dev(?!/shm(/|$))|sys|proc/sys|proc/sysrq-trigger)(/|$)")
_GIT = {".git", ".gitconfig"}
# These can grant permissions, or start programs, without a request ever reaching us.
_AGENT_SETTINGS = {
    *(".claude", ".claude.json", ".codex", ".qwen", ".gemini", ".mcp.json"),
    *(".opencode", "opencode.json", "opencode.jsonc"),
}
_SETTINGS_ELSEWHERE = re.compile(r"/\.config/(opencode|git)(/|$)|/etc/(claude-code|codex|qwen-code)/|/machine\.toml$")
_MAX_PATH = 4096


@dataclass(frozen=True)
class Place:
    """A folder from which paths are named. None is one that is known only at run time."""

    found: Findings
    folder: Path | None

    def resolve(self, path: str, *, follow: bool = True) -> list[Path]:
        """Where `path` may lead, or nothing if that is unknown. Some tools drop `x/..` before following links."""
        if UNKNOWN in path or (self.folder is None and not path.startswith("/")):
            return []
        given = Path(self.folder or "/", path[:_MAX_PATH])
        self.found.spend(1 + len(given.parts) // 16)
        if len(path) > _MAX_PATH and ".." in path:
            return []
        follow = follow or path.endswith(("/", "/.")) or given.name == ".."
        spellings = dict.fromkeys([given, _tidy(given)])
        real = [_real(one) if follow else _real(one.parent) / one.name for one in spellings]
        if self.found.links and any(not self.found.links.isdisjoint([one, *one.parents]) for one in real):
            return []
        # What these lead to depends on the process that asks.
        return [] if str(_tidy(given)).startswith(("/proc/self/", "/dev/fd/")) else list(dict.fromkeys(real))

    def enter(self, path: str) -> "Place":
        return Place(self.found, next(iter(self.resolve(path)), None))

    def is_inside(self, path: str = ".") -> bool:
        real = self.resolve(path)
        return bool(real) and all(one.is_relative_to(self.found.workspace) for one in real)

    def exists(self, path: str) -> bool:
        return any(os.path.lexists(one) for one in self.resolve(path))

    def is_folder(self, path: str) -> bool:
        return any(os.path.lexists(f"{one}/.") for one in self.resolve(path))

    def mention(self, path: str) -> list[Path]:
        """Holds `path` against the rules on reading, and nothing more."""
        real = self.resolve(path)
        self.found.reads.update(self._names(path, real))
        return real

    def read(self, path: str) -> None:
        if STREAM.fullmatch(path):
            return
        real = self.mention(path)
        if not real:
            self.found.note("policy_read_unknown")
        for one in real:
            if not one.is_relative_to(self.found.workspace):
                self.found.note("policy_read_outside", str(one))

    def edit(self, path: str, *, follow: bool = True) -> None:
        if STREAM.fullmatch(path):
            return
        real = self.resolve(path, follow=follow)
        if not real:
            self.found.note("policy_device" if _DEVICE.match(path) else "policy_edit_unknown")
        self._guard(path, real)
        for one in real:
            if one.is_relative_to(self.found.workspace):
                self.found.note("policy_edit", self._shown(one))
            else:
                self.found.note("policy_device" if _DEVICE.match(str(one)) else "policy_edit_outside", str(one))

    def touch(self, path: str) -> None:
        """A program that we do not know was given this word, and may read or change a file of that name."""
        if not STREAM.fullmatch(path):
            self._guard(path, self.mention(path))

    def edit_tree(self, path: str, *, follow: bool = True) -> None:
        self.edit(path, follow=follow)
        for one in self.resolve(path, follow=follow):
            self.found.removed_trees.add(one)
            for name in guarded_names_in(one):
                self._guard(str(one / name), [one / name])

    def delete_tree(self, path: str) -> None:
        real = self.resolve(path, follow=False)
        if not real or any(self.found.workspace not in one.parents for one in real):
            self.found.note("policy_delete_outside")
        self.edit_tree(path, follow=False)

    def _names(self, path: str, real: list[Path]) -> list[Path | None]:
        """A rule may know a file by a link's name, or by where the link leads."""
        return [*real, _tidy(Path(self.folder or "/", path[:_MAX_PATH]))] if real else [None]

    def _guard(self, path: str, real: list[Path]) -> None:
        names = self._names(path, real)
        self.found.edits.update(names)
        for one in filter(None, names):
            shown = self._shown(one)
            parts = set(shown.lower().split("/"))  # macOS does not tell .GIT from .git
            if parts & _GIT:
                self.found.note("policy_git_folder", shown)
            elif parts & _AGENT_SETTINGS or (shown.startswith("/") and _SETTINGS_ELSEWHERE.search(shown.lower())):
                self.found.note("policy_agent_settings", shown)

    def _shown(self, path: Path) -> str:
        workspace = self.found.workspace
        return str(path.relative_to(workspace) if path.is_relative_to(workspace) else path)


def guarded_names_in(folder: Path) -> list[str]:
    if os.path.islink(folder):  # noqa: PTH114  (Path.is_symlink raises on a name that is too long)
        return []
    return sorted(name for name in _GIT | _AGENT_SETTINGS if os.path.lexists(folder / name))


def _tidy(path: Path) -> Path:
    return Path("/" + os.path.normpath(path).lstrip("/"))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, it takes a loop of links in every Python
