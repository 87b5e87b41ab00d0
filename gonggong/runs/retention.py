"""Deletes what is older than the parameters allow, a little in each sweep so that no send waits long."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from gonggong.groups import messages
from gonggong.groups.log import writing_group
from gonggong.groups.models import Event, Group, Message
from gonggong.runs.models import Addition, ChangedFile, Handoff, Run, Step
from gonggong.system.db import first_id_at, writing
from gonggong.system.models import AuditEntry
from gonggong.system.parameters import parameters

# In one sweep.
RUNS = 50
MESSAGES = 100
ROWS = 2000  # of the audit log, or of one group's events
GROUPS = 10


def apply_retention(now: datetime) -> None:
    limits = parameters()
    _trim_events(limits["kept_events"])
    if days := limits["run_detail_days"]:
        _take(_ended_before(now - timedelta(days)).filter(pruned=False), RUNS, _delete_details)
    if days := limits["message_days"]:
        _delete_history(now - timedelta(days))
    if days := limits["audit_days"]:
        old = AuditEntry.objects.filter(id__lt=first_id_at(now - timedelta(days)))
        _take(old, ROWS, lambda ids: AuditEntry.objects.filter(id__in=ids).delete())


def _take(due: QuerySet[Any], most: int, delete: Callable[[list[str]], object]) -> None:
    """Oldest first. They are chosen under the lock, which a sweep with nothing to do never takes."""
    if due.exists():
        with writing():
            delete(list(due.order_by("id").values_list("id", flat=True)[:most]))


def _ended_before(cutoff: datetime) -> QuerySet[Run]:
    return Run.objects.filter(id__lt=first_id_at(cutoff), ended_at__lt=cutoff)


def _delete_details(run_ids: list[str]) -> None:
    Step.objects.filter(run__in=run_ids).delete()
    ChangedFile.objects.filter(run__in=run_ids).delete()
    Run.objects.filter(id__in=run_ids).update(pruned=True)


def _delete_history(cutoff: datetime) -> None:
    """Whatever a remaining run refers to waits for that run: its request, and the runs that led to it."""
    runs = _ended_before(cutoff).exclude(Exists(Run.objects.filter(trigger=OuterRef("card"))))
    for link in ("parent", "retry_of"):
        runs = runs.exclude(Exists(Run.objects.filter(**{link: OuterRef("id")})))
    _take(runs, RUNS, _delete_runs)

    old = Message.objects.filter(id__lt=first_id_at(cutoff))
    for referrers, link in ((Run.objects, "trigger"), (Run.objects, "card"), (Addition.objects, "message")):
        old = old.exclude(Exists(referrers.filter(**{link: OuterRef("id")})))
    _take(old, MESSAGES, messages.delete)


def _delete_runs(run_ids: list[str]) -> None:
    runs = Run.objects.filter(id__in=run_ids)
    cards = list(runs.values_list("card_id", flat=True))
    Handoff.objects.filter(started__in=run_ids).update(started=None)
    runs.delete()
    messages.delete(cards)


def _trim_events(kept: int) -> None:
    surplus = Event.objects.filter(group=OuterRef("id"), seq__lte=OuterRef("seq") - kept)
    groups = Group.objects.filter(Exists(surplus), seq__gt=kept).annotate(last=F("seq") - kept)
    for group_id, last in groups.order_by("?").values_list("id", "last")[:GROUPS]:
        with writing_group(group_id):
            events = Event.objects.filter(group_id=group_id)
            first = events.order_by("seq").values_list("seq", flat=True)[0]
            events.filter(seq__lte=min(last, first + ROWS - 1)).delete()
