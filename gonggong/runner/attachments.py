"""Brings attachments from the server: into the workspace, and as images for the prompt."""

import asyncio
import base64
import io
import logging
import os
import re
import secrets
import stat
import threading
from contextlib import suppress
from pathlib import Path, PurePosixPath

from git import Git, GitError

from gonggong.protocol.base import ATTACHMENTS, MAX_TITLE, File, Problem, Reason
from gonggong.protocol.tools import Server
from gonggong.runner.beneath import folder_beneath
from gonggong.runner.clipping import clip_line
from gonggong.runner.wire import Json

logger = logging.getLogger(__name__)

_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_CONTROL = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_FOLDERS = PurePosixPath(ATTACHMENTS).parts
# Without a leading slash it holds at any depth, so also for a workspace that is a subfolder of its repository.
_EXCLUDED = f"{_FOLDERS[0]}/".encode()
_excluding = threading.Lock()


class Attachments:
    """Those of one run."""

    def __init__(self, server: Server, run: str, workspace: Path) -> None:
        self._server = server
        self._run = run
        self._workspace = workspace
        self._excluded = False

    async def place(self, file: File) -> Reason | None:
        """Returns why the file is not in the workspace, if it is not."""
        shown = clip_line(file.name, MAX_TITLE)
        if not _ID.fullmatch(file.id):
            return Reason(code="attachment_unavailable", params={"name": shown})
        if not self._excluded:
            await asyncio.to_thread(_keep_out_of_git, self._workspace)
            self._excluded = True
        try:
            with folder_beneath(self._workspace, [*_FOLDERS, file.id], create=True) as folder:
                await self._fetch(file.id, _safe_name(file.name), folder)
        except Problem:
            return Reason(code="attachment_unavailable", params={"name": shown})
        except OSError as error:
            return Reason(code="attachment_not_written", params={"name": shown, "detail": error.strerror or ""})
        return None

    async def image(self, file: File) -> Json | None:
        """An ACP image block of the reduced copy, unless that is gone."""
        content = io.BytesIO()
        try:
            await self._server.download(self._run, file.id, content, as_image=True)
        except (Problem, OSError):
            return None
        return {"type": "image", "mimeType": file.image_type, "data": base64.b64encode(content.getvalue()).decode()}

    async def _fetch(self, file: str, name: str, folder: int) -> None:
        with suppress(FileNotFoundError):
            if stat.S_ISREG(os.lstat(name, dir_fd=folder).st_mode):
                return
        draft = f".{secrets.token_hex(8)}.part"
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb") as target:
                await self._server.download(self._run, file, target)
            # This replaces a symlink of that name, and does not follow it.
            os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)


def _safe_name(name: str) -> str:
    base = _CONTROL.sub("_", re.split(r"[/\\]", name)[-1])
    return "file" if base in ("", ".", "..") else base


def _keep_out_of_git(workspace: Path) -> None:
    try:
        # In a linked worktree this names the file that all of them share.
        exclude = workspace / Git()(C=str(workspace)).rev_parse("--git-path", "info/exclude")
    except GitError:
        return  # not a repository
    try:
        exclude.parent.mkdir(exist_ok=True)
        with _excluding, exclude.open("a+b") as file:
            file.seek(0)
            listed = file.read()
            if _EXCLUDED not in listed.splitlines():
                file.write((b"\n" if listed and not listed.endswith(b"\n") else b"") + _EXCLUDED + b"\n")
    except OSError as error:
        logger.warning("Attachments could not be kept out of git: %s", error)
