"""Small things asked of a workspace's git repository."""

import asyncio
from pathlib import Path

from git import Git, GitError

from gonggong.protocol.base import MAX_TITLE
from gonggong.runner.clipping import clip_line

_BRANCH_SECONDS = 3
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
    try:
        async with asyncio.timeout(_BRANCH_SECONDS):
            # With -C a vanished folder is an error; GitPython would fall back on our own directory.
            name = await asyncio.to_thread(Git()(C=str(path)).branch, "--show-current")
    except (GitError, OSError):
        return ""
    return clip_line(name, MAX_TITLE)
