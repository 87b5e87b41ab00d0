"""Files that a bot sends. Each is copied aside and masked first, so that what was approved is what goes out."""

import asyncio
import hashlib
import os
import stat
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from gonggong.protocol.base import MAX_TITLE
from gonggong.runner.beneath import folder_beneath
from gonggong.runner.clipping import clip_line, scrub
from gonggong.runner.gate import Gate, Showing
from gonggong.runner.masking import mask, mask_file
from gonggong.runner.policy import Action
from gonggong.runner.tools.words import ToolError

_MAX_MEGABYTES = 50  # the most that any server takes


@dataclass(frozen=True)
class Copy:
    name: str
    source: Path  # with no symlink in it
    outside: bool
    content: BinaryIO


async def cleared(paths: list[str], workspace: Path, gate: Gate, stack: ExitStack) -> list[Copy]:
    """Copies of them all, which last as long as `stack`; or ToolError, so that no message goes out in part."""
    copies = []
    for given in paths:
        if await gate.forbids(Action("read", paths=(given,)), workspace):
            raise ToolError("file_refused", path=clip_line(given, MAX_TITLE))
        content = stack.enter_context(TemporaryFile())  # noqa: SIM115
        copies.append(await asyncio.to_thread(_copy, given, workspace, content))
    for copy in copies:
        if copy.outside:
            await _seek_approval(copy, workspace, gate)
        copy.content.seek(0)
    return copies


def _copy(given: str, workspace: Path, content: BinaryIO) -> Copy:
    shown = clip_line(given, MAX_TITLE)
    root, path = Path(os.path.realpath(workspace)), Path(os.path.realpath(workspace / given))
    if outside := not path.is_relative_to(root):
        root = path.parent
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ToolError("file_not_regular", path=shown)
        if status.st_size > _MAX_MEGABYTES * 2**20:
            raise ToolError("file_too_large", path=shown, limit=str(_MAX_MEGABYTES))
        # No symlink is left in the path, unless one has been slipped in since.
        with folder_beneath(root, path.parent.relative_to(root).parts) as folder:
            descriptor = os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        with os.fdopen(descriptor, "rb") as source:
            mask_file(source, content)
    except OSError as error:
        raise ToolError("file_unreadable", path=shown) from error
    return Copy(mask(Path(given).name), path, outside, content)


async def _seek_approval(copy: Copy, workspace: Path, gate: Gate) -> None:
    size = copy.content.seek(0, os.SEEK_END)
    copy.content.seek(0)
    digest = (await asyncio.to_thread(hashlib.file_digest, copy.content, "sha256")).hexdigest()  # type: ignore[arg-type]
    path = scrub(mask(str(copy.source)))
    # A line break in a name must not pass for the lines that follow it.
    facts = [path.replace("\n", "\\n"), f"{size:,} B", f"SHA-256 {digest}"]
    action = Action("send_file", paths=(str(copy.source),), detail=digest)
    if not await gate.permits(action, workspace, Showing(clip_line(copy.name, MAX_TITLE), "\n".join(facts))):
        raise ToolError("file_refused", path=clip_line(path, MAX_TITLE))
