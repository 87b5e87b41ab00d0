"""Small things asked of a workspace's git repository."""

import asyncio
from pathlib import Path

from git import Git, GitError

from gonggong.protocol.base import MAX_TITLE
from gonggong.runner.clipping import clip_line

_HEAD_SECONDS = 3
_STATUS_SECONDS = 15
_STAND_IN = {"user.name": "gonggong", "user.email": "gonggong@localhost"}


def create_empty(path: Path) -> None:
    path.mkdir()
    Git(path).init("--initial-branch=main")


def ensure_identity(path: Path) -> None:
    """Writes the machine's identity, or a stand-in, into the repository: an agent may run with another HOME."""
    git = Git(path)
    for name, stand_in in _STAND_IN.items():
        git.config("--local", name, git.config("--get", name, with_exceptions=False) or stand_in)


async def current_branch(path: Path) -> str:
    """Empty outside a repository and on a detached HEAD."""
    return clip_line(await _ask(path, _HEAD_SECONDS, "branch", "--show-current"), MAX_TITLE)


async def current_head(path: Path) -> tuple[str, str]:
    """The branch and the commit, each empty where there is none."""
    answer = await _ask(path, _HEAD_SECONDS, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
    if not answer:  # no commit yet, or no repository
        return await current_branch(path), ""
    commit, name = answer.split("\n")[:2]
    return clip_line("" if name == "HEAD" else name.removeprefix("refs/heads/"), MAX_TITLE), commit


async def has_changes(path: Path) -> bool:
    """Untracked files count, whatever the repository's settings say."""
    status = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=normal", "--", ".")
    return bool(await _ask(path, _STATUS_SECONDS, *status))


async def _ask(path: Path, seconds: float, *arguments: str) -> str:
    """Empty if git fails or takes too long."""
    try:
        async with asyncio.timeout(seconds):
            # With -C a vanished folder is an error; GitPython would fall back on our own directory.
            return str(await asyncio.to_thread(lambda: Git().execute(["git", "-C", str(path), *arguments])))
    except (GitError, OSError):
        return ""
