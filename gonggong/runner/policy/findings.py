"""What an action turns out to do. Its parts only add to this, so the whole is as grave as its gravest part."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from time import thread_time

from gonggong.protocol.base import Problem

# These stand in a word for text that exists only at run time. No command can hold a NUL of its own.
UNKNOWN = "\0"
DOWNLOADED = UNKNOWN + "\1"

MAX_DEPTH = 32
MAX_STEPS = 20_000


class Level(IntEnum):
    READ = 0  # passes in every mode
    WORK = 1  # passes in auto
    ORDINARY = 2  # passes in yolo, or by a grant
    GUARDED = 3  # always asks
    DANGEROUS = 4


LEVELS = {
    "policy_read_only": Level.READ,
    "policy_edit": Level.WORK,
    "policy_local_git": Level.WORK,
    "policy_build": Level.WORK,
    "policy_command": Level.ORDINARY,
    "policy_variable": Level.ORDINARY,
    "policy_read_unknown": Level.ORDINARY,
    "policy_read_outside": Level.ORDINARY,
    "policy_edit_outside": Level.ORDINARY,
    "policy_run_outside": Level.ORDINARY,
    "policy_loses_work": Level.ORDINARY,
    "policy_fetch": Level.ORDINARY,
    "policy_tool": Level.ORDINARY,
    "policy_unclear": Level.GUARDED,
    "policy_unreadable": Level.GUARDED,
    "policy_hidden": Level.GUARDED,
    "policy_edit_unknown": Level.GUARDED,
    "policy_maybe_denied": Level.GUARDED,
    "policy_git_folder": Level.GUARDED,
    "policy_agent_settings": Level.GUARDED,
    "policy_plan": Level.GUARDED,
    "policy_send_file": Level.GUARDED,
    "policy_privilege": Level.DANGEROUS,
    "policy_forced_push": Level.DANGEROUS,
    "policy_hard_reset": Level.DANGEROUS,
    "policy_forced_clean": Level.DANGEROUS,
    "policy_delete_outside": Level.DANGEROUS,
    "policy_runs_download": Level.DANGEROUS,
    "policy_device": Level.DANGEROUS,
}


class Findings:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.level = Level.READ
        self.code = "policy_read_only"
        self.subject = ""
        self.part = ""  # the simple command that is being looked at, as it was written
        self.downloads = 0
        self.links: set[Path] = set()  # that the command itself makes, so the disk cannot say where they lead
        # What deny rules are held against. None is a path known only at run time.
        self.commands: list[list[str]] = []
        self.reads: set[Path | None] = set()
        self.edits: set[Path | None] = set()
        self.removed_trees: set[Path] = set()
        self.steps = 0
        self.started = thread_time()
        self._depth = 0

    def note(self, code: str, subject: str = "") -> None:
        if LEVELS[code] > self.level:
            self.level, self.code, self.subject = LEVELS[code], code, subject or self.part

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Problem("policy_too_many_parts", limit=str(MAX_STEPS))

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.spend()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Problem("policy_too_deep", limit=str(MAX_DEPTH))
        part = self.part
        yield
        self.part = part
        self._depth -= 1
