"""Whose turn it is. One run is live per seat, and at most `max_runs` per bot; the oldest goes first."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from celery import current_app

from gonggong.bots.models import Seat, Workspace
from gonggong.groups.log import emit
from gonggong.runs.models import LIVE, WAITING, Run
from gonggong.system.db import after_commit


@dataclass(frozen=True)
class Place:
    position: int
    waiting_for: Literal["seat", "bot", "workspace", "directory"] | None  # None: it may start now


def places(bot_id: str) -> dict[str, Place]:
    """The place of each of a bot's waiting runs."""
    active = Run.objects.filter(bot_id=bot_id, state__in=WAITING + LIVE)
    of_workspace = ("seat__workspace__state", "seat__workspace__kind", "seat__workspace__shared")
    columns = ("id", "seat_id", "state", "bot__max_runs", *of_workspace)
    runs = list(active.order_by("-urgent", "id").values_list(*columns))
    busy = {seat for _, seat, state, *_ in runs if state in LIVE}
    waiting: Counter[str] = Counter()
    found = {}
    for run_id, seat, state, max_runs, workspace, kind, shared in runs:
        if state in LIVE:
            continue
        waiting[seat] += 1
        if workspace == Workspace.State.PREPARING:
            found[run_id] = Place(waiting[seat], "workspace")
        elif seat in busy or waiting[seat] > 1:
            found[run_id] = Place(waiting[seat], "seat")
        elif (shared or kind == Workspace.Kind.DIRECTORY) and _directory_in_use(seat):
            found[run_id] = Place(1, "directory")
        elif len(busy) >= max_runs:
            found[run_id] = Place(1, "bot")
        else:
            found[run_id] = Place(1, None)
            busy.add(seat)
    return found


def _directory_in_use(seat_id: str) -> bool:
    """Seats on one directory, or one inside the other, take turns: a diff then belongs to one run."""
    machine_id, path = Seat.objects.values_list("bot__machine_id", "workspace__path").get(id=seat_id)
    live = Run.objects.filter(state__in=LIVE, machine_id=machine_id).values_list("workspace__path", flat=True)
    return any(
        PurePosixPath(path).is_relative_to(other) or PurePosixPath(other).is_relative_to(path)
        for other in live
        if other
    )


def dispatch(run_id: str) -> None:
    """Only a wake-up: should it be lost, the sweep sends another."""
    after_commit(partial(current_app.send_task, "execute_run", [run_id], ignore_result=True))


def advance(bot_id: str) -> None:
    """Looks after the commit: of two transactions in different groups, the later then sees what both did."""
    after_commit(_dispatch_due, bot_id)


def _dispatch_due(bot_id: str) -> None:
    for run_id, place in places(bot_id).items():
        if not place.waiting_for:
            dispatch(run_id)


def advance_after(run: Run) -> None:
    """Other bots that wait for its directory go first, so that no queue can keep it for ever."""
    if run.workspace and (run.workspace.shared or run.workspace.kind == Workspace.Kind.DIRECTORY):
        waiting = Run.objects.filter(state__in=WAITING, bot__machine_id=run.machine_id).exclude(bot_id=run.bot_id)
        for bot_id in dict.fromkeys(waiting.order_by("id").values_list("bot_id", flat=True)):
            advance(bot_id)
    advance(run.bot_id)


def announce_places(seat_id: str) -> None:
    """The caller holds the group's lock."""
    for run_id, group_id in Run.objects.filter(seat_id=seat_id, state__in=WAITING).values_list("id", "group_id"):
        emit(group_id, "run.updated", run_id)
