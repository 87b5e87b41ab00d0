"""Conversations and text in a bot's projects. These ask its machine, so call them outside a transaction."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from gonggong.bots import machines
from gonggong.bots.models import Seat
from gonggong.bots.workspaces import describe
from gonggong.projects.index import Project, matches, projects
from gonggong.protocol.base import MAX_TITLE
from gonggong.protocol.calls import ListSessions, SearchFiles
from gonggong.protocol.projects import MAX_PROJECTS
from gonggong.runs.models import Run
from gonggong.system.errors import Refusal

MIN_QUERY, MAX_QUERY = 2, 200
T = TypeVar("T")


@dataclass(frozen=True)
class Found(Generic[T]):
    results: list[T]
    whole: bool


@dataclass(frozen=True)
class Conversation:
    id: str  # short, for people to type
    session: str  # the agent's id for it
    title: str
    project: Project
    updated_at: datetime | None
    current: bool


@dataclass(frozen=True)
class Hit:
    project: Project
    path: str
    line: int
    text: str


def conversations(seat: Seat, query: str = "") -> Found[Conversation]:
    """Newest first. A query that is an id finds that one alone."""
    known, all_asked = _projects(seat)
    places = [describe(each.workspace) for each in known.values()]
    listed = machines.carrier(seat.bot.machine_id).answer(
        ListSessions(agent=seat.bot.agent, model=seat.bot.model, workspaces=places)
    )
    # An agent may take our briefing for the title of one that was begun in a chat.
    openers = Run.objects.filter(opened_session=True, workspace__owner=seat.bot.owner_id)
    asked = openers.filter(session__in=[each.id for each in listed.sessions]).values_list("session", "request")
    requests = {session: " ".join(text.split())[:MAX_TITLE] for session, text in asked}
    found = [
        Conversation(
            id=f"s{hashlib.sha256(each.id.encode()).hexdigest()[:6]}",
            session=each.id,
            title=requests.get(each.id, each.title),  # none if the request was recalled
            project=known[each.workspace],
            updated_at=each.updated_at,
            current=each.id == seat.session and not seat.restart_pending,
        )
        for each in listed.sessions
        if each.workspace in known
    ]
    named = [each for each in found if query.lower() in (each.id, each.session.lower())]
    matching = named or [each for each in found if matches(query, each.title, each.project.name)]
    return Found(matching, bool(named) or (listed.whole and all_asked))


def checked_query(text: str) -> str:
    if not (MIN_QUERY <= len(text) <= MAX_QUERY) or any(sign in text for sign in "\r\n\0"):
        raise Refusal(400, "search_query_unusable", least=MIN_QUERY, most=MAX_QUERY)
    return text


def hits(seat: Seat, query: str) -> Found[Hit]:
    known, all_asked = _projects(seat)
    places = [describe(each.workspace) for each in known.values()]
    found = machines.carrier(seat.bot.machine_id).answer(SearchFiles(query=checked_query(query), workspaces=places))
    results = [Hit(known[hit.workspace], hit.path, hit.line, hit.text) for hit in found.hits if hit.workspace in known]
    return Found(results, found.whole and all_asked)


def _projects(seat: Seat) -> tuple[dict[str, Project], bool]:
    known = projects(seat)
    return {each.workspace.id: each for each in known[:MAX_PROJECTS]}, len(known) <= MAX_PROJECTS
