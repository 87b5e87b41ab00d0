"""Carries out one run's tool calls. Files, questions and guides are the runner's business; the rest, the server's."""

import logging
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gonggong.protocol.base import MAX_TITLE, Problem
from gonggong.protocol.orders import StartRun
from gonggong.protocol.reports import Question
from gonggong.protocol.tools import Bots, HandOff, History, Quoted, Scheduling, Send, Server, ToolAnswer, ToolCall
from gonggong.runner.attachments import Attachments
from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.gate import Gate
from gonggong.runner.tools import arguments, outgoing, skills
from gonggong.runner.tools.words import ToolError, words

logger = logging.getLogger(__name__)

# In characters.
_MAX_MISTAKES = 2000


class Toolbox:
    def __init__(self, server: Server, order: StartRun, workspace: Path, attachments: Attachments, gate: Gate) -> None:
        self._gate = gate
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
            case arguments.AskArguments():
                return await self._ask([asked.question() for asked in call.questions])
            case arguments.HistoryArguments():
                return await self._forward(History(limit=call.limit, before=call.before))
            case arguments.QuotedArguments():
                return await self._forward(Quoted(message=call.message))
            case arguments.HandOffArguments():
                answer = await self._forward(HandOff(bot=call.bot, task=call.task))
                self.handed_off |= answer.ok
                return answer
            case arguments.ScheduleArguments():
                return await self._forward(Scheduling(**call.model_dump()))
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
        uploaded = []
        with ExitStack() as stack:
            for copy in await outgoing.cleared(call.files, self._workspace, self._gate, stack):
                answer = await self._server.upload(self._run, copy.name, copy.content)
                if not answer.ok:
                    return answer
                uploaded.append(answer.id)
        rest = call.model_dump(exclude={"files"})
        return await self._forward(Send(files=uploaded, key=uuid.uuid4().hex, **rest))

    async def _ask(self, questions: list[Question]) -> ToolAnswer:
        if (answers := await self._gate.waits.answers(questions)) is None:
            raise ToolError("questions_withdrawn")
        unanswered = words("unanswered", self._language)
        pairs = (
            words("answered", self._language, question=question.text, answer="; ".join(answer or [unanswered]))
            for question, answer in zip(questions, answers, strict=True)
        )
        return ToolAnswer(text="\n\n".join(pairs))


def _parsed(tool: str, given: Any) -> arguments.Arguments:
    if tool not in arguments.TOOLS:
        raise ToolError("unknown_tool", tool=clip_line(tool, MAX_TITLE), known=", ".join(arguments.TOOLS))
    try:
        return arguments.TOOLS[tool].model_validate(given)
    except ValidationError as error:
        mistakes = (f"{'.'.join(map(str, found['loc']))}: {found['msg']}" for found in error.errors())
        raise ToolError("bad_arguments", detail=clip("; ".join(mistakes), _MAX_MISTAKES)) from error
