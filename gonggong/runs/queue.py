"""Whose turn it is. One run is live per seat, and at most `max_runs` per bot; the oldest goes first."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Literal

from celery import current_app
from django.db import transaction

from gonggong.bots.models import Workspace
from gonggong.groups.log import emit
from gonggong.runs.models import ACTIVE, LIVE, WAITING, Run


@dataclass(frozen=True)
class Place:
    position: int
    waiting_for: Literal["seat", "bot", "workspace"] | None  # None: it may start now


def places(bot_id: str) -> dict[str, Place]:
    """The place of each of a bot's waiting runs."""
    active = Run.objects.filter(bot_id=bot_id, state__in=ACTIVE)
    columns = ("id", "seat_id", "state", "seat__workspace__state", "bot__max_runs")
    runs = list(active.order_by("-urgent", "id").values_list(*columns))
    busy = {seat for _, seat, state, _, _ in runs if state in LIVE}
    waiting: Counter[str] = Counter()
    found = {}
    for run_id, seat, state, workspace, max_runs in runs:
        if state in LIVE:
            continue
        waiting[seat] += 1
        if workspace == Workspace.State.PREPARING:
            found[run_id] = Place(waiting[seat], "workspace")
        elif seat in busy or waiting[seat] > 1:
            found[run_id] = Place(waiting[seat], "seat")
        elif len(busy) >= max_runs:
            found[run_id] = Place(1, "bot")
        else:
            found[run_id] = Place(1, None)
            busy.add(seat)
    return found


def dispatch(run_id: str) -> None:
    """Only a wake-up: should it be lost, the sweep sends another."""
    transaction.on_commit(partial(current_app.send_task, "execute_run", [run_id], ignore_result=True), robust=True)


def advance(bot_id: str) -> None:
    for run_id, place in places(bot_id).items():
        if not place.waiting_for:
            dispatch(run_id)


def announce_places(seat_id: str) -> None:
    """The caller holds the group's lock."""
    for run_id, group_id in Run.objects.filter(seat_id=seat_id, state__in=WAITING).values_list("id", "group_id"):
        emit(group_id, "run.updated", run_id)
