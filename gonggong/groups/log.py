"""Each group's gapless log of events."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.models import F

from gonggong.groups.models import Event, Group
from gonggong.system import broadcast
from gonggong.system.db import writing


@contextmanager
def writing_group(group_id: str) -> Iterator[None]:
    """A transaction that holds the group's lock. Lock a group before any bot."""
    with writing():
        if connection.features.has_select_for_update:  # SQLite's transaction already locks everything
            Group.objects.select_for_update().filter(id=group_id).exists()
        yield


def emit(group_id: str, event: str, ref: str) -> int:
    """Log a change in the transaction that makes it. Returns the event's seq."""
    group = Group.objects.filter(id=group_id)
    group.update(seq=F("seq") + 1)
    seq = group.values_list("seq", flat=True).get()
    Event.objects.create(group_id=group_id, seq=seq, type=event, ref=ref)
    broadcast.log_grew(group_id, seq)
    return seq


def events_after(group_id: str, seq: int, limit: int) -> list[Event]:
    return list(Event.objects.filter(group_id=group_id, seq__gt=seq).order_by("seq")[:limit])


def heads(group_ids: Iterable[str]) -> dict[str, int]:
    return {group.id: group.seq for group in Group.objects.only("seq").in_bulk(list(group_ids)).values()}
