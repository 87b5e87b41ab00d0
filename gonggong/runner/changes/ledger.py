"""Each run's two snapshots: a record in the data folder, and refs that keep its trees from `git gc`. All blocks."""

import hashlib
import json
import logging
import re
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gonggong.protocol.base import Problem
from gonggong.protocol.changes import Changes
from gonggong.runner.changes.diff import Comparison
from gonggong.runner.changes.git import Git, Repository
from gonggong.runner.changes.reversal import reverse, without
from gonggong.runner.changes.snapshot import ScratchIndex

logger = logging.getLogger(__name__)

KEPT_DAYS = 30
_PLAIN_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")


@dataclass
class Record:
    run: str
    workspace: str
    common_dir: str
    began: float
    # What the first snapshot left out. Were it in the second, it would pass for new, and an undo would delete it.
    unseen: list[str] = field(default_factory=list)
    before: str = ""
    after: str = ""
    undone: bool = False
    turn: int = 0
    earlier: list[str] = field(default_factory=list)  # the two trees of its turns before this one, until it has ended


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._records = folder / "records"
        self._open = folder / "open"  # a folder for each run whose diff is not reported yet, with its index

    def begin(self, run: str, workspace: Path, turn: int = 0) -> tuple[Record, ScratchIndex] | None:
        """Once this returns, the workspace may change. None for a plain directory."""
        if not (repository := Repository.around(workspace)):
            return None
        self.close(run)
        index = ScratchIndex(repository, self._open / _name(run))
        index.folder.mkdir(parents=True)
        index.start_from_users()
        record = Record(
            run, str(workspace), str(repository.common_dir), time.time(), unseen=index.catch_up()[1], turn=turn
        )
        if turn and (last := self._load(_name(run))) and last.after:
            record.earlier = [last.before, last.after]
        self._save(record)
        return record, index

    def keep_before(self, record: Record, index: ScratchIndex) -> None:
        if not record.before:
            record.before = _keep(index, record, "resumed" if record.earlier else "before", index.tree())
            self._save(record)

    def finish(self, record: Record, index: ScratchIndex) -> Changes:
        if not record.after:
            differs, _ = index.catch_up(record.unseen)
            after = index.tree() if differs else record.before
            if record.earlier:
                record.before = _keep(index, record, "before", without(index, record.before, *record.earlier))
            record.after = _keep(index, record, "after", after) if after != record.before else after
            record.unseen, record.earlier = [], []
            self._save(record)
        return Comparison(index, record.before, record.after).describe()

    def close(self, run: str) -> None:
        shutil.rmtree(self._open / _name(run), ignore_errors=True)

    def left_open(self) -> list[Record]:
        """The runs during which the machine was killed, oldest first."""
        records = []
        for folder in self._open.glob("*"):
            if record := self._load(folder.name):
                records.append(record)
            else:
                shutil.rmtree(folder, ignore_errors=True)
        return sorted(records, key=lambda record: record.began)

    def finish_late(self, record: Record) -> Changes:
        if not (repository := Repository.around(Path(record.workspace))):
            raise FileNotFoundError(f"{record.workspace} is no repository any more")
        index, late = ScratchIndex(repository, self._open / _name(record.run)), not record.after
        (index.folder / "index.lock").unlink(missing_ok=True)
        self.keep_before(record, index)
        # The index may be ahead of the first snapshot, had the second one begun.
        if late and index.tree() != record.before:
            index.git.run("read-tree", "--reset", record.before)
        changes = self.finish(record, index)
        return changes.model_copy(update={"summary": changes.summary.model_copy(update={"late": late})})

    def undo(self, run: str, workspace: Path, scratch: Path) -> list[str]:
        """Returns the paths in conflict."""
        record, repository = self._load(_name(run)), Repository.around(workspace)
        if not (record and record.after and record.workspace == str(workspace) and repository):
            raise Problem("snapshot_gone", days=str(KEPT_DAYS))
        if record.undone or record.before == record.after:
            return []
        index = ScratchIndex(repository, scratch)
        if any(index.git.attempt("cat-file", "-e", tree).returncode for tree in (record.before, record.after)):
            raise Problem("snapshot_gone", days=str(KEPT_DAYS))
        if not (conflicts := reverse(index, record.before, record.after)):
            record.undone = True
            self._save(record)
        return conflicts

    def prune(self) -> None:
        for file in self._records.glob("*.json"):
            record = self._load(file.stem)
            if record and record.began < time.time() - KEPT_DAYS * 86400 and not (self._open / file.stem).exists():
                deletions = "".join(f"delete {_ref(record, side)}\n" for side in ("before", "resumed", "after"))
                try:
                    if (git_dir := Path(record.common_dir)).exists():
                        Git(git_dir, GIT_DIR=git_dir).run("update-ref", "--stdin", given=deletions.encode())
                    file.unlink()
                except OSError as error:
                    logger.warning("The snapshots of run %s could not be pruned: %s", record.run, error)

    def _load(self, name: str) -> Record | None:
        with suppress(FileNotFoundError, ValueError):
            return Record(**json.loads((self._records / f"{name}.json").read_bytes()))
        return None

    def _save(self, record: Record) -> None:
        self._records.mkdir(exist_ok=True)
        draft = self._records / f"{_name(record.run)}.part"
        draft.write_text(json.dumps(asdict(record)))
        draft.replace(draft.with_suffix(".json"))


def _name(run: str) -> str:
    return run if _PLAIN_ID.fullmatch(run) else hashlib.sha256(ascii(run).encode()).hexdigest()


def _ref(record: Record, side: str) -> str:
    return f"refs/gonggong/{_name(record.run)}-{side}"


def _keep(index: ScratchIndex, record: Record, side: str, tree: str) -> str:
    # A ref to a tree, unlike one to a commit, stays out of `git log --all`.
    index.git.run("update-ref", _ref(record, side), tree)
    return tree
