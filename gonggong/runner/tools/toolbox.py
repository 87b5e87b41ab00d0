"""Carries out one run's tool calls. Only files and guides are the runner's business: the rest is the server's."""

import logging
import os
import stat
import uuid
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from gonggong.protocol.base import MAX_TITLE, Problem
from gonggong.protocol.orders import StartRun
from gonggong.protocol.tools import Bots, HandOff, History, Quoted, Send, Server, ToolAnswer, ToolCall
from gonggong.runner.attachments import Attachments
from gonggong.runner.beneath import folder_beneath
from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.tools import arguments, skills
from gonggong.runner.tools.words import ToolError, words

logger = logging.getLogger(__name__)

# In characters.
_MAX_MISTAKES = 2000


class Toolbox:
    def __init__(self, server: Server, order: StartRun, workspace: Path, attachments: Attachments) -> None:
        self._server = server
        self._run = order.run
        self._language = order.language
        self._workspace = workspace
        self._attachments = attachments
        self.handed_off = False

    async def use(self, tool: str, given: Any) -> ToolAnswer:
        try:
            return await self._carry_out(_parsed(tool, given))
        except ToolError as error:
            return ToolAnswer(ok=False, text=words(error.name, self._language, **error.params))
        except Exception as error:
            logger.exception("A tool call of run %s failed", self._run)
            kind = error.reason.code if isinstance(error, Problem) else type(error).__name__
            return ToolAnswer(ok=False, text=words("server_failed", self._language, error=kind))

    async def _carry_out(self, call: arguments.Arguments) -> ToolAnswer:
        match call:
            case arguments.SendArguments():
                return await self._send(call)
            case arguments.HistoryArguments():
                return await self._forward(History(limit=call.limit, before=call.before))
            case arguments.QuotedArguments():
                return await self._forward(Quoted(message=call.message))
            case arguments.HandOffArguments():
                answer = await self._forward(HandOff(bot=call.bot, task=call.task))
                self.handed_off |= answer.ok
                return answer
            case arguments.SkillArguments(name=name):
                language = self._language
                return ToolAnswer(text=skills.full_text(name, language) if name else skills.catalogue(language))
            case arguments.BotsArguments():
                return await self._forward(Bots())
        raise NotImplementedError(call)

    async def _forward(self, call: ToolCall) -> ToolAnswer:
        answer = await self._server.use_tool(self._run, call)
        if missing := [file.path for file in answer.files if await self._attachments.place(file)]:
            warning = words("files_missing", self._language, paths=", ".join(missing))
            return answer.model_copy(update={"text": f"{answer.text}\n\n{warning}"})
        return answer

    async def _send(self, call: arguments.SendArguments) -> ToolAnswer:
        for path in call.files:  # a bad last one must not leave the first uploaded
            self._open(path).close()
        uploaded = []
        for path in call.files:
            with self._open(path) as content:
                answer = await self._server.upload(self._run, Path(path).name, content)
            if not answer.ok:
                return answer
            uploaded.append(answer.id)
        rest = call.model_dump(exclude={"files"})
        return await self._forward(Send(files=uploaded, key=uuid.uuid4().hex, **rest))

    def _open(self, given: str) -> BinaryIO:
        shown = clip_line(given, MAX_TITLE)
        workspace, path = Path(os.path.realpath(self._workspace)), Path(os.path.realpath(self._workspace / given))
        if not path.is_relative_to(workspace):
            raise ToolError("file_outside", path=shown, workspace=str(workspace))
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise ToolError("file_not_regular", path=shown)
            # No symlink is left in the path, unless one has been slipped in since.
            with folder_beneath(workspace, path.parent.relative_to(workspace).parts) as folder:
                return os.fdopen(os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb")
        except OSError as error:
            raise ToolError("file_unreadable", path=shown) from error


def _parsed(tool: str, given: Any) -> arguments.Arguments:
    if tool not in arguments.TOOLS:
        raise ToolError("unknown_tool", tool=clip_line(tool, MAX_TITLE), known=", ".join(arguments.TOOLS))
    try:
        return arguments.TOOLS[tool].model_validate(given)
    except ValidationError as error:
        mistakes = (f"{'.'.join(map(str, found['loc']))}: {found['msg']}" for found in error.errors())
        raise ToolError("bad_arguments", detail=clip("; ".join(mistakes), _MAX_MISTAKES)) from error
