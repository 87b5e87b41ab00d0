"""Finds and ends the processes that this data folder started, wherever they have wandered.

A process is known by a mark that it inherits, never by a remembered PID, so nothing needs to survive a crash.
The mark is a variable in the environment. On Linux it is also the soft limit on file locks, which the kernel does not
enforce and which outlasts `env -i` and daemons that overwrite their environment. Whatever descends from a marked
process, or shares its session, belongs with it.
"""

import hashlib
import os
import secrets
import signal
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_VARIABLE = "GONGGONG_PROCESS_MARK"
_DIGITS = 9  # of a folder's prefix, and again of a tree's suffix: together they fit a 63-bit limit
_TERM_SECONDS = 1.5
_KILL_SECONDS = 5


@dataclass(frozen=True)
class Mark:
    """Covers every process whose mark begins with these digits."""

    digits: str

    @classmethod
    def of_folder(cls, data: Path) -> "Mark":
        digest = int.from_bytes(hashlib.sha256(bytes(data)).digest())
        return cls(str(10 ** (_DIGITS - 1) + digest % (8 * 10 ** (_DIGITS - 1))))

    def branch(self) -> "Mark":
        """A mark for one new process tree, which this one also covers."""
        return Mark(f"{self.digits}{secrets.randbelow(10**_DIGITS):0{_DIGITS}}")

    @property
    def env(self) -> dict[str, str]:
        return {_VARIABLE: self.digits}

    def stamp(self, pid: int) -> None:
        """Call on a process just started with `env`, in a session of its own."""
        if sys.platform == "linux":
            with suppress(psutil.Error, OSError, ValueError):
                process = psutil.Process(pid)
                process.rlimit(psutil.RLIMIT_LOCKS, (int(self.digits), process.rlimit(psutil.RLIMIT_LOCKS)[1]))

    def find(self, known: frozenset[psutil.Process] = frozenset()) -> frozenset[psutil.Process]:
        """The live processes that are marked or `known`, and their kin. Blocks."""
        kin: defaultdict[int, list[psutil.Process]] = defaultdict(list)
        sessions: dict[psutil.Process, int] = {}
        queue = []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process, session = psutil.Process(pid), os.getsid(pid)
                if session == os.getsid(0) or process.status() == psutil.STATUS_ZOMBIE:
                    continue
                sessions[process] = session
                kin[session].append(process)
                kin[process.ppid()].append(process)
                if process in known or self._is_on(process):
                    queue.append(process)
        found = set()
        while queue:
            process = queue.pop()
            found.add(process)
            queue += kin.pop(process.pid, []) + kin.pop(sessions[process], [])
        return frozenset(found)

    def reap(self, known: frozenset[psutil.Process] = frozenset()) -> list[int]:
        """Terminates, then kills, until none is left. Blocks. Returns the PIDs that would not end."""
        began = time.monotonic()
        warned: frozenset[psutil.Process] = frozenset()
        while (known := self.find(known)) and (waited := time.monotonic() - began) < _KILL_SECONDS:
            patient = waited < _TERM_SECONDS
            for process in known - warned if patient else known:
                # psutil checks the start time first, so a reused PID is safe.
                with suppress(psutil.Error):
                    process.send_signal(signal.SIGTERM if patient else signal.SIGKILL)
            warned |= known
            time.sleep(0.03)
        return sorted(process.pid for process in known)

    def _is_on(self, process: psutil.Process) -> bool:
        marks = []
        if sys.platform == "linux":
            with suppress(psutil.Error, OSError):
                marks.append(str(process.rlimit(psutil.RLIMIT_LOCKS)[0]))
        with suppress(psutil.Error, OSError):
            marks.append(process.environ().get(_VARIABLE, ""))
        return any(len(mark) == 2 * _DIGITS and mark.startswith(self.digits) for mark in marks)
