"""Runs git's plumbing so that neither settings nor the environment change its answers. Everything here blocks."""

import os
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

LARGEST_FILE = 32 * 2**20  # in bytes; the content of a larger one is neither kept nor compared
_SECONDS = 120
_SETTINGS = {
    "core.bigFileThreshold": LARGEST_FILE,
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.ignoreStat": "false",
    "core.quotePath": "false",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "diff.suppressBlankEmpty": "false",
}
_OPTIONS = [word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}")]


class GitFailed(OSError):
    pass


class Git:
    def __init__(self, folder: Path, **env: str | Path) -> None:
        self._command = ["git", "-C", str(folder), *_OPTIONS]
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_PATH"))
        }
        self._env = inherited | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"} | env

    def attempt(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = [*self._command, *arguments]
        try:
            return subprocess.run(command, input=given, capture_output=True, env=self._env, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git took more than {_SECONDS} seconds") from None

    def run(self, *arguments: str, given: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
        done = self.attempt(*arguments, given=given)
        if done.returncode not in accept:
            raise GitFailed(done.stderr.decode(errors="replace").strip())
        return done.stdout

    def line(self, *arguments: str, given: bytes = b"", accept: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, given=given, accept=accept)).removesuffix("\n")

    @contextmanager
    def stream(self, *arguments: str, seconds: float = _SECONDS) -> Iterator[IO[bytes]]:
        """For output of any size. The reader may leave early."""
        command, null = [*self._command, *arguments], subprocess.DEVNULL
        with subprocess.Popen(command, stdin=null, stdout=subprocess.PIPE, stderr=null, env=self._env) as git:
            deadline = threading.Timer(seconds, git.kill)
            deadline.start()
            try:
                yield cast(IO[bytes], git.stdout)
            finally:
                deadline.cancel()
                git.kill()


def joined(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


def split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


@dataclass(frozen=True)
class Repository:
    top: Path
    git_dir: Path  # of this worktree
    common_dir: Path  # that all worktrees share
    prefix: str  # the workspace's path from `top`, with a closing slash; empty if it is the top

    @classmethod
    def around(cls, workspace: Path) -> "Repository | None":
        """None also for a folder that the repository around it ignores."""
        git = Git(workspace)
        try:
            found = git.line("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
        except GitFailed as error:
            if is_no_repository(error):
                return None
            raise
        top, git_dir, common_dir, prefix = found.split("\n", 3)
        if prefix and git.run("check-ignore", ".", accept=(0, 1)):
            return None
        return cls(Path(top), Path(git_dir), (workspace / common_dir).resolve(), prefix)


def is_no_repository(error: GitFailed) -> bool:
    return "not a git repository (or any" in str(error)
