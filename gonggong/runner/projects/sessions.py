"""Asks an agent for its conversations, in a process of their own so that no turn is disturbed."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gonggong.protocol.base import MAX_TITLE
from gonggong.protocol.projects import MAX_SESSION_ID, MAX_SESSIONS, Session, Sessions
from gonggong.runner.agent_process import AgentProcess
from gonggong.runner.agents.launch import Launch
from gonggong.runner.clipping import clip_line
from gonggong.runner.processes import Mark
from gonggong.runner.rpc import PROTOCOL_VERSION, RequestError
from gonggong.runner.wire import Json, dig, objects_at, text_at

SECONDS = 22  # with the agent's ending, less than a server waits for a call
_PAGES = 20  # for one folder; Codex pages through every folder's, and filters each page


async def list_sessions(launch: Launch, mark: Mark, folders: dict[str, Path], room: asyncio.Semaphore) -> Sessions:
    """`folders` are by workspace id. Raises `sessions_not_listed` for an agent that cannot do it."""
    if not folders:
        return Sessions(sessions=[], whole=True)
    agent, whole = AgentProcess(launch, mark, _decline, on_log=lambda line: None, on_loss=lambda: None), True
    found: dict[str, Session] = {}
    try:
        async with asyncio.timeout(SECONDS), room:
            await agent.start(next(iter(folders.values())))
            hello = await agent.request("initialize", {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}})
            if dig(hello, "agentCapabilities", "sessionCapabilities", "list") is None:
                raise agent.problem("sessions_not_listed")
            for workspace, folder in folders.items():
                entries, all_of_them = await _entries(agent, folder)
                found |= {each.id: each for entry in entries if (each := _read(entry, workspace, folder))}
                whole &= all_of_them
    except TimeoutError:
        if not found:
            raise agent.problem("sessions_too_slow", seconds=str(SECONDS)) from None
        whole = False
    finally:
        await agent.end()
    newest = sorted(found.values(), key=lambda each: -each.updated_at.timestamp() if each.updated_at else 0)
    return Sessions(sessions=newest[:MAX_SESSIONS], whole=whole and len(newest) <= MAX_SESSIONS)


async def _entries(agent: AgentProcess, folder: Path) -> tuple[list[Json], bool]:
    """Also whether they are all that it has."""
    params, entries = {"cwd": str(folder)}, []
    for _ in range(_PAGES):
        answer = await agent.request("session/list", params)
        entries += objects_at(answer, "sessions")
        params["cursor"] = text_at(answer, "nextCursor")
        if not params["cursor"]:
            break
    return entries, not params["cursor"]


def _read(entry: Json, workspace: str, folder: Path) -> Session | None:
    """An agent may list other folders' too, such as those of the repository's worktrees."""
    session = text_at(entry, "sessionId")
    if Path(text_at(entry, "cwd")) != folder or not (session.isprintable() and 0 < len(session) <= MAX_SESSION_ID):
        return None
    title = " ".join(clip_line(text_at(entry, "title"), MAX_TITLE).split())
    return Session(id=session, workspace=workspace, title=title, updated_at=_moment(text_at(entry, "updatedAt")))


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


async def _decline(method: str, params: Any, is_notification: bool) -> None:
    if not is_notification:
        raise RequestError.method_not_found(method)
