"""A run's true diff, and taking it back."""

from django.db.models import Q
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Seat
from gonggong.bots.workspaces import describe
from gonggong.groups.log import writing_group
from gonggong.protocol.base import Problem, Reason
from gonggong.protocol.calls import UndoRun
from gonggong.protocol.changes import MAX_FILES
from gonggong.protocol.reports import DiffReport
from gonggong.runs.actions import add_notice, change_run
from gonggong.runs.models import ACTIVE, LIVE, ChangedFile, Run
from gonggong.runs.rules import grounded, may_direct
from gonggong.system.audit import audit
from gonggong.system.errors import Refusal

NAMED_FILES = 20  # in a sentence


def store_diff(machine_id: str, report: DiffReport) -> None:
    """Storing a part twice changes nothing."""
    news = Q(diff__isnull=True, diff_turn=report.turn) | Q(diff_turn__lt=report.turn, turn__gte=report.turn)
    if not (run := Run.objects.filter(news, id=report.run, machine_id=machine_id).first()):
        return
    with writing_group(run.group_id):
        if run.diff_turn < report.turn:
            run.changed_files.all().delete()
            change_run(run, diff=None, diff_turn=report.turn)
        stored = set(run.changed_files.values_list("path", flat=True))
        new = [file for file in report.files if file.path not in stored][: MAX_FILES - len(stored)]
        ChangedFile.objects.bulk_create(ChangedFile(run=run, **file.model_dump()) for file in new)
        if report.summary:
            change_run(run, diff=report.summary.model_dump())


def undo(run: Run, user: User) -> None:
    """A repeat changes nothing. Asks the machine, so call it outside a transaction."""
    if not may_direct(run, user):
        raise Refusal(403, "undo_not_allowed")
    if run.undone_by_id:
        return
    _check_can_undo(run, user)
    assert run.workspace, "a run that has a diff has started"
    try:
        undone = machines.carrier(run.machine_id).answer(UndoRun(workspace=describe(run.workspace), run=run.id))
    except Problem as problem:
        raise Refusal(409, problem.reason.code, **problem.reason.params) from None
    if files := undone.conflicts:
        raise Refusal(409, "undo_conflict", files=files, names=", ".join(files[:NAMED_FILES]))
    with writing_group(run.group_id):
        run.refresh_from_db()
        if not run.undone_by_id:
            _record_undo(run, user)


def _check_can_undo(run: Run, user: User) -> None:
    if run.state in ACTIVE:
        raise Refusal(409, "run_not_ended")
    if not run.diff or run.diff["state"] != "stored":
        raise Refusal(409, "nothing_to_undo")
    if code := grounded(run.bot):
        raise Refusal(403, code, owner=run.bot.owner.username)
    still_lent = run.seat.member.active and run.seat.workspace_id == run.workspace_id
    if not still_lent and user.id != run.bot.owner_id:
        raise Refusal(403, "undo_workspace_left")
    if run.seat.runs.filter(state__in=LIVE).exists():
        raise Refusal(409, "bot_busy")


def _record_undo(run: Run, user: User) -> None:
    assert run.diff
    change_run(run, undone_by=user)
    add_notice(run, Reason(code="undone_by", params={"name": user.username}))
    paths = list(run.changed_files.order_by("id").values_list("path", flat=True)[:NAMED_FILES])
    note = {"at": timezone.now().timestamp(), "by": user.username, "request": run.request[:200], "files": paths}
    Seat.objects.filter(id=run.seat_id, workspace=run.workspace_id).update(undone=[*run.seat.undone, note])
    about = {"bot": run.seat.member.name, "requester": run.requester.username, "files": run.diff["files"]}
    audit("run_undone", user, run.group, run=run.id, **about)
