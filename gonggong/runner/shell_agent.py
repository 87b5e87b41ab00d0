"""The built-in `shell` agent: an ACP agent with no model, which asks permission and runs the request as a command."""

import asyncio
import codecs
import os
import re
import shutil
import signal
import sys
import uuid
from contextlib import suppress
from typing import Any

from gonggong.protocol.base import MAX_DETAIL
from gonggong.runner.clipping import Excerpt
from gonggong.runner.rpc import PROTOCOL_VERSION, Connection, RequestError
from gonggong.runner.wire import Json, objects_at, text_at

_UPDATE_SECONDS = 0.1
_DRAIN_SECONDS = 0.2
# A reply must hold the output and two fences that are longer than any run of backticks in it.
_MAX_OUTPUT = MAX_DETAIL * 3 // 5
_OPTIONS = [
    {"optionId": "allow", "name": "Allow once", "kind": "allow_once"},
    {"optionId": "deny", "name": "Deny", "kind": "reject_once"},
]


def command_in(request: str) -> str:
    """The request without the code fence or backticks around it."""
    text = request.strip()
    ticks = "`" * (len(text) - len(text.lstrip("`")))
    inner = text[len(ticks) : -len(ticks)]
    if not ticks or not text.endswith(ticks) or ticks in inner:
        return text
    return (re.sub(r"\A[\w-]*\r?\n", "", inner) if len(ticks) >= 3 else inner).strip()


def reply_for(output: str, exit_code: int) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", output)), default=0) + 1)
    shown = f"{fence}\n{output.rstrip()}\n{fence}" if output.strip() else "(no output)"
    return f"{shown}\n\nExit code {exit_code}" if exit_code else shown


class Command(asyncio.SubprocessProtocol):
    """Collects a command's output. It is over when its shell exits, whatever it left in the background."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        # The runner knows secrets that this process does not, and could not recognise half of one.
        self.output = Excerpt(_MAX_OUTPUT, whole_words=True)
        self.exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.drained: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output.add(self._decoder.decode(data))

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)


class ShellAgent:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.client = Connection(self._handle, writer, reader, listening=False)
        self._folders: dict[str, str] = {}
        self._turns: dict[str, asyncio.Task[None]] = {}

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        session = text_at(params, "sessionId")
        match method:
            case "initialize":
                abilities: Json = {"sessionCapabilities": {"resume": {}}}
                return {"protocolVersion": PROTOCOL_VERSION, "agentCapabilities": abilities}
            case "session/new" | "session/resume":
                # Commands share nothing but their folder, so any session can be resumed.
                session = session or uuid.uuid4().hex
                self._folders[session] = text_at(params, "cwd")
                await self._update(session, "available_commands_update", availableCommands=[])
                return {"sessionId": session}
            case "session/prompt":
                return await self._prompt(session, objects_at(params, "prompt"))
            case "session/cancel" if session in self._turns:
                self._turns[session].cancel()
        if is_notification:
            return None
        raise RequestError.method_not_found(method)

    async def _prompt(self, session: str, blocks: list[Json]) -> Json:
        if session not in self._folders or not blocks:
            raise RequestError.invalid_params()
        turn = self._turns[session] = asyncio.create_task(self._obey(session, command_in(text_at(blocks[-1], "text"))))
        try:
            await turn
        except asyncio.CancelledError:
            return {"stopReason": "cancelled"}
        return {"stopReason": "end_turn"}

    async def _obey(self, session: str, command: str) -> None:
        reply = await self._ask_and_run(session, command) if command else "Give me a command to run, such as `ls`."
        await self._update(session, "agent_message_chunk", content={"type": "text", "text": reply})

    async def _ask_and_run(self, session: str, command: str) -> str:
        call_id = uuid.uuid4().hex
        call = {"toolCallId": call_id, "kind": "execute", "title": command, "rawInput": {"command": command}}
        await self._update(session, "tool_call", **call, status="pending")
        question = {"sessionId": session, "toolCall": call, "options": _OPTIONS}
        answer = await self.client.send_request("session/request_permission", question)
        if text_at(answer, "outcome", "optionId") != "allow":
            await self._update(session, "tool_call_update", toolCallId=call_id, status="failed")
            return "The command was denied, so nothing was run."
        output, exit_code = await self._run(session, call_id, command)
        status = "failed" if exit_code else "completed"
        await self._show(session, call_id, output, status=status, rawOutput={"exit_code": exit_code})
        return reply_for(output, exit_code)

    async def _run(self, session: str, call_id: str, command: str) -> tuple[str, int]:
        process, running = await asyncio.get_running_loop().subprocess_exec(
            Command,
            *(shutil.which("bash") or "/bin/sh", "-c", command),
            cwd=self._folders[session],
            stdin=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.STDOUT,
            process_group=0,
        )
        try:
            shown = 0
            while not running.exited.done():
                if running.output.length > shown:
                    shown = running.output.length
                    await self._show(session, call_id, str(running.output), status="in_progress")
                await asyncio.wait([running.exited], timeout=_UPDATE_SECONDS)
        except BaseException:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
            raise
        await asyncio.wait([running.drained], timeout=_DRAIN_SECONDS)
        if running.drained.done():
            process.close()
        running.output.end()
        return str(running.output), process.get_returncode() or 0

    async def _show(self, session: str, call_id: str, output: str, **fields: Any) -> None:
        content = [{"type": "content", "content": {"type": "text", "text": output}}]
        await self._update(session, "tool_call_update", toolCallId=call_id, content=content, **fields)

    async def _update(self, session: str, update: str, /, **fields: Any) -> None:
        params = {"sessionId": session, "update": {"sessionUpdate": update, **fields}}
        await self.client.send_notification("session/update", params)


async def main() -> None:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    output = await loop.connect_write_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout)
    async with ShellAgent(reader, asyncio.StreamWriter(*output, None, loop)).client as client:
        await client.main_loop()


if __name__ == "__main__":
    asyncio.run(main())
