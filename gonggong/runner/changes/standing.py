"""How a workspace, as it stands, differs from its last commit or from its base branch."""

from pathlib import Path

from gonggong.protocol.base import MAX_TITLE
from gonggong.protocol.changes import Changes, DiffSummary
from gonggong.runner.changes.diff import Comparison
from gonggong.runner.changes.git import Git, Repository
from gonggong.runner.changes.snapshot import ScratchIndex
from gonggong.runner.clipping import clip_line

_BASES = ("remotes/origin/HEAD", "heads/main", "heads/master", "remotes/origin/main", "remotes/origin/master")


def read_changes(workspace: Path, against: str, scratch: Path) -> Changes:
    if not (repository := Repository.around(workspace)):
        return Changes(summary=DiffSummary(state="no_repository"))
    index = ScratchIndex(repository, scratch)
    index.start_from_users()
    index.catch_up()
    git = index.git
    if start := git.line("rev-parse", "--quiet", "--verify", "HEAD", accept=(0, 1)):
        base, start = _fork_point(git, start) if against == "base" else ("", start)
    else:
        base, start = "", git.line("hash-object", "-t", "tree", "--stdin")
    return Comparison(index, start, index.tree()).describe().model_copy(update={"base": clip_line(base, MAX_TITLE)})


def _fork_point(git: Git, head: str) -> tuple[str, str]:
    """The base branch and the commit at which `head` left it; no name and `head` itself when there is none."""
    for name in _BASES:
        if commit := git.line("merge-base", head, f"refs/{name}", accept=(0, 1, 128)):
            return git.line("rev-parse", "--abbrev-ref", f"refs/{name}"), commit
    return "", head
