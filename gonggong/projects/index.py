"""Which projects a bot can work in: the ready workspaces that its owner has on its machine."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Seat, Workspace
from gonggong.runs.rules import grounded
from gonggong.system.errors import Refusal
from gonggong.system.names import name_key


@dataclass(frozen=True)
class Project:
    id: str  # short, for people to type
    name: str
    workspace: Workspace
    current: bool
    default: bool


def may_browse(bot: Bot, user: User) -> bool:
    return user.id == bot.owner_id or bot.project_users.contains(user)


def check_may_browse(seat: Seat, user: User) -> None:
    if not may_browse(seat.bot, user):
        raise Refusal(403, "projects_not_yours", bot=seat.member.name, owner=seat.bot.owner.username)
    if code := grounded(seat.bot):
        raise Refusal(409, code, bot=seat.member.name, owner=seat.bot.owner.username)


def projects(seat: Seat, query: str = "") -> list[Project]:
    """One for each folder, the current one first and then the newest. No row is ever deleted, so ids last."""
    rows = Workspace.objects.filter(owner=seat.bot.owner_id, machine=seat.bot.machine_id).order_by("id")
    here, home = (row.path if row else None for row in (seat.workspace, seat.default_workspace or seat.workspace))
    found: dict[str, Project] = {}
    for number, row in enumerate(rows, 1):
        if row.state == Workspace.State.READY and not row.forgotten:
            found.setdefault(row.path, Project(f"p{number}", name_of(row), row, row.path == here, row.path == home))
    matching = [each for each in found.values() if matches(query, each.id, each.name, each.workspace.path)]
    return sorted(matching, key=lambda each: (each.current, each.workspace.id), reverse=True)


def name_of(workspace: Workspace) -> str:
    if workspace.kind == Workspace.Kind.CLONE:
        return re.split("[/:]", re.split("[?#]", workspace.url)[0].removesuffix(".git").rstrip("/"))[-1]
    return workspace.label if workspace.kind == Workspace.Kind.EMPTY else PurePosixPath(workspace.path).name


def matches(query: str, *texts: str) -> bool:
    return all(word in name_key(" ".join(texts)) for word in name_key(query).split())


def find(seat: Seat, wanted: str) -> Project:
    """By id or by name. Nothing here takes it for a path."""
    known, key = projects(seat), name_key(wanted)
    found = [each for each in known if each.id == key] or [each for each in known if name_key(each.name) == key]
    if len(found) > 1:
        raise Refusal(409, "project_ambiguous", ids=", ".join(each.id for each in found))
    if not found:
        raise Refusal(404, "no_such_project")
    return found[0]
