"""Turns a machine's reports into rows and events."""

import re
from collections.abc import Mapping

from django.db import connection
from django.utils import timezone

from gonggong.bots import machines
from gonggong.bots.actions import change_seat
from gonggong.bots.models import Machine, Seat, Workspace
from gonggong.bots.workspaces import apply_workspace_report, change_workspace
from gonggong.groups.log import writing_group
from gonggong.protocol import reports
from gonggong.protocol.base import Reason
from gonggong.protocol.usage import Used
from gonggong.runs import approvals, asks, changes, pausing, questions, queue
from gonggong.runs.actions import add_notice, change_run
from gonggong.runs.ending import end_run, settle_addition
from gonggong.runs.models import LIVE, Addition, Run
from gonggong.runs.serializers import render_step
from gonggong.system import broadcast
from gonggong.system.db import ID_PATTERN
from gonggong.usage import recording

MAX_STEPS, MAX_NOTICES, MAX_OPEN_ASKS = 10_000, 50, 100  # in one run
DROPPED = Reason(code="report_dropped")


def apply_report(machine_id: str, report: reports.Report) -> None:
    match report:
        case reports.RunReport():
            apply_run_reports(machine_id, [report])
        case reports.DiffReport():
            changes.store_diff(machine_id, report)
        case reports.Inventory():
            machines.record_inventory(Machine.objects.get(id=machine_id), report)
        case reports.WorkspaceReport():
            seat = apply_workspace_report(machine_id, report)
            if seat and report.state != "preparing":
                with writing_group(seat.group_id):
                    queue.announce_places(seat.id)
                    queue.advance(seat.bot_id)


def apply_run_reports(machine_id: str, batch: list[reports.RunReport]) -> None:
    """Reports of one run, in order. Applying one twice changes nothing."""
    runs = Run.objects.filter(id=batch[0].run, machine_id=machine_id)
    if not (group_id := runs.values_list("group_id", flat=True).first()):
        return
    with writing_group(group_id):
        run = runs.get()
        for report in batch:
            if report.number <= run.last_report:
                continue
            run.last_report = report.number
            if run.state in LIVE:
                run.active_at = timezone.now()
                _apply(run, report)
            elif not isinstance(report.event, reports.Ended):
                machines.stop_stray(machine_id, run.id)
        run.save(update_fields=["last_report", "active_at", "reply", "reply_part", "session", "opened_session"])


def store_text(machine_id: str, streams: Mapping[str, list[reports.RunReport]]) -> None:
    """Text reports by run, in a few queries for them all: every send waits for this. The caller holds their locks."""
    live = Run.objects.filter(id__in=streams, machine_id=machine_id, state__in=LIVE)
    now, rows = connection.ops.adapt_datetimefield_value(timezone.now()), {}
    for run_id, reply, part, last in live.values_list("id", "reply", "reply_part", "last_report"):
        for report in streams[run_id]:
            if report.number > last and isinstance(text := report.event, reports.Text):
                reply, part, last = reply[: text.offset] + text.text, text.part, report.number
        rows[run_id] = (reply, part, last, now, run_id)
    with connection.cursor() as cursor:
        update = "UPDATE runs_run SET reply = %s, reply_part = %s, last_report = %s, active_at = %s WHERE id = %s"
        cursor.executemany(update, list(rows.values()))
    for run_id in streams.keys() - rows.keys():
        apply_run_reports(machine_id, streams[run_id])


def note_dropped(machine_id: str, text: str) -> None:
    """Says on its card that a report was refused, if it can be told whose it was."""
    if named := re.search(f'"run": ?"({ID_PATTERN})"', text[:200]):
        for run in Run.objects.filter(id=named[1], machine_id=machine_id, state__in=LIVE):
            with writing_group(run.group_id):
                run.refresh_from_db()
                add_notice(run, DROPPED)


def _apply(run: Run, report: reports.RunReport) -> None:
    match event := report.event:
        case _ if _beyond_limits(run, event):
            add_notice(run, DROPPED)
        case reports.Text():
            run.reply, run.reply_part = run.reply[: event.offset] + event.text, event.part
        case reports.StepChanged():
            _record_step(run, report.number, event.step)
        case reports.PlanChanged():
            change_run(run, plan=[entry.model_dump() for entry in event.entries])
        case reports.Noticed():
            add_notice(run, event.notice)
        case reports.SessionOpened():
            run.session, run.opened_session = event.session, True
            if not run.apart:
                Seat.objects.filter(id=run.seat_id).update(session=event.session)
        case reports.Abilities():
            commands = [command.model_dump() for command in event.commands]
            if (run.seat.commands, run.seat.steerable) != (commands, event.steering):
                change_seat(run.seat, commands=commands, steerable=event.steering)
        case reports.AppendSettled():
            for addition in run.additions.filter(id=event.key, state=Addition.State.PENDING):
                settle_addition(addition, Addition.State.TAKEN if event.taken else Addition.State.REQUEUED)
        case reports.ContextUsed() if not (run.apart or run.seat.restart_pending):
            if run.seat.context != (context := {"used": event.used, "size": event.size}):
                change_seat(run.seat, context=context)
        case Used():
            recording.record(run.id, None if run.apart else run.seat_id, event)
        case reports.PermissionAsked() if not run.stopping:
            approvals.ask(run, event)
        case reports.QuestionsAsked() if not run.stopping:
            questions.ask(run, event)
        case reports.PermissionWithdrawn():
            asks.withdraw(run, event.key)
            asks.show_whether_waiting(run)
        case reports.Ended():
            if event.reason and event.reason.code == "workspace_missing":
                change_workspace(run.seat, state=Workspace.State.FAILED, reason=event.reason.model_dump())
            elif event.branch:
                change_workspace(run.seat, branch=event.branch)
            Run.objects.filter(id=run.id).update(terminal=event.terminal)
            run.left_at = event.model_dump(include={"branch", "commit", "uncommitted"})
            run.left_at["path"] = run.seat.workspace.path if run.seat.workspace else ""
            if event.reason and event.reason.code == reports.LIMITED:
                pausing.meet_limit(run, event.reason, event.resets_at)
            else:
                end_run(run, event.state, event.reason)


def _beyond_limits(run: Run, event: reports.RunEvent) -> bool:
    """Each report is small, and so must their sum be."""
    match event:
        case reports.StepChanged() if run.last_report > MAX_STEPS:
            return not run.steps.filter(key=event.step.key).exists() and run.steps.count() >= MAX_STEPS
        case reports.Noticed():
            return len(run.notices) >= MAX_NOTICES
        case reports.PermissionAsked() | reports.QuestionsAsked():
            return len(asks.pending(run=run)) >= MAX_OPEN_ASKS
        case _:
            return False


def _record_step(run: Run, number: int, step: reports.Step) -> None:
    fields = step.model_dump()
    row, _ = run.steps.update_or_create(key=step.key, defaults=fields, create_defaults=fields | {"number": number})
    broadcast.passing("run.step", render_step(row), group=run.group_id)
    current = {"key": step.key, "kind": step.kind, "title": step.title}
    if step.status == "running" and run.step != current:
        change_run(run, step=current)
    elif step.status != "running" and run.step and run.step["key"] == step.key:
        change_run(run, step=None)
