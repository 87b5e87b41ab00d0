"""Setting a seat's workspace, and following its preparation."""

from typing import Any

from gonggong.bots import machines
from gonggong.bots.actions import begin_afresh, change_seat
from gonggong.bots.models import Seat, Workspace
from gonggong.groups.log import emit, writing_group
from gonggong.protocol import base
from gonggong.protocol.calls import CheckWorkspace
from gonggong.protocol.orders import CancelWorkspace, PrepareWorkspace
from gonggong.protocol.reports import WorkspaceReport


def describe(workspace: Workspace) -> base.Workspace:
    """As its machine needs it. A managed workspace's path is the machine's own business."""
    path = workspace.path if workspace.kind == Workspace.Kind.DIRECTORY else ""
    return base.Workspace.model_validate(
        {"id": workspace.id, "kind": workspace.kind, "url": workspace.url, "path": path}
    )


def checked_workspace(machine_id: str | None, kind: str, url: str = "", path: str = "") -> Workspace:
    """Not yet saved. Asks the machine, so call it outside a transaction."""
    workspace = Workspace(
        kind=kind,
        url=url if kind == Workspace.Kind.CLONE else "",
        path=path if kind == Workspace.Kind.DIRECTORY else "",
    )
    machines.carrier(machine_id).answer(CheckWorkspace(workspace=describe(workspace)))
    return workspace


def set_workspace(seat: Seat, workspace: Workspace) -> None:
    """Asking again for what the seat already has keeps it, with the work in it. The caller holds the group's lock."""
    if (current := seat.workspace) and current.state != Workspace.State.FAILED:
        borrowed = seat.default_workspace_id and workspace.kind == Workspace.Kind.EMPTY  # alike, but another chat's
        same = describe(current).model_dump(exclude={"id"}) == describe(workspace).model_dump(exclude={"id"})
        if same and not borrowed:
            if seat.default_workspace_id:
                change_seat(seat, default_workspace=None)
            return
        cancel_workspace(seat)
    workspace.owner, workspace.machine = seat.bot.owner, seat.bot.machine
    workspace.label = " - ".join(filter(None, [seat.group.name, seat.member.name]))
    workspace.save(force_insert=True)
    change_seat(seat, workspace=workspace, default_workspace=None)
    begin_afresh(seat)
    order_preparation(seat.bot.machine_id, workspace)


def order_preparation(machine_id: str | None, workspace: Workspace) -> None:
    machines.send_order(machine_id, PrepareWorkspace(workspace=describe(workspace)))


def cancel_workspace(seat: Seat) -> None:
    """The caller holds the group's lock."""
    if seat.workspace and seat.workspace.state == Workspace.State.PREPARING:
        machines.send_order(seat.bot.machine_id, CancelWorkspace(workspace=seat.workspace.id))


def change_workspace(seat: Seat, **changes: Any) -> None:
    """The caller holds the group's lock."""
    if Workspace.objects.filter(seat=seat).exclude(**changes).update(**changes):
        emit(seat.group_id, "seat.updated", seat.id)


def apply_workspace_report(machine_id: str, report: WorkspaceReport) -> Seat | None:
    """Returns the seat, unless it has moved on to another workspace."""
    seats = Seat.objects.filter(
        workspace_id=report.workspace, workspace__state=Workspace.State.PREPARING, bot__machine_id=machine_id
    )
    if not (seat := seats.first()):
        return None
    with writing_group(seat.group_id):
        found = {"path": report.path} if report.path else {}
        reason = report.reason and report.reason.model_dump()
        if seats.exists():
            Workspace.objects.filter(id=report.workspace).update(
                state=report.state, progress=report.progress, branch=report.branch, reason=reason, **found
            )
            emit(seat.group_id, "seat.updated", seat.id)
    return seat
