"""Listing a project, and moving a seat to another project or conversation."""

from django.db.models import Sum

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.actions import begin_afresh, change_seat
from gonggong.bots.models import Seat, Workspace
from gonggong.bots.workspaces import describe
from gonggong.groups.access import membership
from gonggong.groups.messages import post_notice
from gonggong.groups.models import Message
from gonggong.projects import index
from gonggong.projects.finding import Conversation
from gonggong.protocol.calls import LocateWorkspace
from gonggong.protocol.orders import ReleaseSeat
from gonggong.runs.models import ACTIVE, Run
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.usage.models import Baseline, Usage

DEFAULT = "default"


def add(seat: Seat, path: str) -> index.Project:
    """Asks the machine, so call it outside a transaction."""
    bot = seat.bot
    row = Workspace(kind=Workspace.Kind.DIRECTORY, path=path, owner=bot.owner, machine=bot.machine)
    found = machines.carrier(bot.machine_id).answer(LocateWorkspace(workspace=describe(row)))
    row.path, row.branch, row.state = found.path, found.branch, Workspace.State.READY
    with writing():
        if all(each.workspace.path != row.path for each in index.projects(seat)):
            row.save(force_insert=True)
            audit("project_added", bot.owner, project=row.path)
        return next(each for each in index.projects(seat) if each.workspace.path == row.path)


def forget(seat: Seat, project: index.Project) -> None:
    """Its files stay, and so do the seats that work in it."""
    bot, path = seat.bot, project.workspace.path
    with writing():
        Workspace.objects.filter(owner=bot.owner, machine=bot.machine, path=path).update(forgotten=True)
        audit("project_forgotten", bot.owner, project=path)


def use(seat: Seat, user: User, wanted: str, command: Message | None = None) -> None:
    """The caller holds the group's lock."""
    home = seat.default_workspace or seat.workspace
    workspace = home if wanted.lower() == DEFAULT else index.find(seat, wanted).workspace
    if not workspace:
        raise Refusal(409, "no_workspace", bot=seat.member.name, owner=seat.bot.owner.username)
    facts = {"bot": seat.member.name, "project": index.name_of(workspace), "name": user.username}
    if moved := _move(seat, workspace):
        audit("project_used", user, seat.group, **facts)
    post_notice(membership(user, seat.group_id), "project_used" if moved else "project_kept", command, **facts)


def attach(seat: Seat, user: User, conversation: Conversation, command: Message | None = None) -> None:
    """The caller holds the group's lock. The group is not told the conversation's title."""
    project = index.find(seat, conversation.project.id)  # as things stand now that the machine has answered
    holders = Seat.objects.filter(session=conversation.session, member__active=True, restart_pending=False)
    if holders.filter(bot__machine=seat.bot.machine_id).exclude(id=seat.id).exists():
        raise Refusal(409, "conversation_in_use")
    _check_idle(seat)
    earlier = Run.objects.filter(session=conversation.session, machine=seat.bot.machine_id)
    if earlier.filter(state__in=ACTIVE).exists():  # a scheduled run's, or one that outlasts a /new
        raise Refusal(409, "conversation_in_a_run")
    _count_as_charged(seat, conversation.session)
    heard = seat.background_seq
    _move(seat, project.workspace)
    begin_afresh(seat)
    change_seat(seat, session=conversation.session, restart_pending=False, background_seq=heard)
    # A warm agent would not know what has since been said in a terminal.
    machines.send_order(seat.bot.machine_id, ReleaseSeat(seat=seat.id))
    facts = {"bot": seat.member.name, "project": project.name, "id": conversation.id, "name": user.username}
    audit("conversation_attached", user, seat.group, **facts)
    post_notice(membership(user, seat.group_id), "conversation_attached", command, **facts)


def _count_as_charged(seat: Seat, session: str) -> None:
    """An agent may report a conversation's running totals, which hold what its earlier runs were charged."""
    used = Usage.objects.filter(run__session=session, run__machine=seat.bot.machine_id)
    tokens = used.aggregate(*(Sum(f"{kind}_tokens") for kind in ("input", "cached", "output")))
    costs = used.exclude(currency="").order_by().values_list("currency").annotate(Sum("cost_millionths"))
    totals = {"tokens": [count or 0 for count in tokens.values()]} | {f"cost {unit}": [cost] for unit, cost in costs}
    Baseline(seat=seat, session=session, totals=totals).save()


def _move(seat: Seat, workspace: Workspace) -> bool:
    """False if it is there already."""
    if seat.workspace and (seat.workspace.path, seat.workspace.state) == (workspace.path, workspace.state):
        return False
    _check_idle(seat)
    home = seat.default_workspace or seat.workspace
    if home and home.state == Workspace.State.PREPARING:
        raise Refusal(409, "project_while_preparing", bot=seat.member.name)
    Workspace.objects.filter(id=workspace.id).update(shared=True)
    change_seat(seat, workspace=workspace, default_workspace=None if home == workspace else home)
    begin_afresh(seat)
    return True


def _check_idle(seat: Seat) -> None:
    """A run that waits was meant for the project and the conversation of its time."""
    if seat.runs.filter(state__in=ACTIVE).exists():
        raise Refusal(409, "project_while_busy", bot=seat.member.name)
