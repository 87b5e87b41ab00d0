"""How much room the workspaces that gonggong made take. Everything here blocks."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from gonggong.protocol.calls import Disk, FolderSize

_SECONDS = 8  # in all; a call must be answered


def measure(workspaces: Path) -> Disk:
    folders = [path for path in workspaces.glob("[!.]*") if path.is_dir()]
    deadline, sizes = time.monotonic() + _SECONDS, []
    for done, folder in enumerate(folders):
        # Each has its share of the time left, so that one huge folder cannot hide the others.
        now = time.monotonic()
        sizes.append(_size(folder, now + (deadline - now) / min(4, len(folders) - done)))
    usage = shutil.disk_usage(workspaces.parent)
    return Disk(free=usage.free, total=usage.total, workspaces=sizes)


def _size(folder: Path, deadline: float) -> FolderSize:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            if time.monotonic() > deadline:
                return FolderSize(path=str(folder), size=size, whole=False)
            with suppress(OSError):  # an agent may be deleting it
                size += Path(parent, name).lstat().st_size
    return FolderSize(path=str(folder), size=size, whole=True)
