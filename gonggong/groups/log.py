"""Each group's gapless log of events."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection

from gonggong.groups.models import Event, Group
from gonggong.system import broadcast
from gonggong.system.db import lock, writing


@contextmanager
def writing_group(group_id: str) -> Iterator[None]:
    """A transaction that holds the group's lock. To write to several groups, open `writing()` around them."""
    with writing(shared=True):
        lock_group(group_id)
        yield


def lock_group(group_id: str) -> None:
    lock(f"group {group_id}")


def emit(group_id: str, event: str, ref: str) -> int:
    """Log a change in the transaction that makes it. Returns the event's seq."""
    with connection.cursor() as cursor:  # every write comes through here, and the ORM would cost more than the SQL
        cursor.execute("UPDATE groups_group SET seq = seq + 1 WHERE id = %s", [group_id])
        cursor.execute("SELECT seq FROM groups_group WHERE id = %s", [group_id])
        seq: int = cursor.fetchone()[0]
        row = (group_id, seq, event, ref)
        cursor.execute("INSERT INTO groups_event (group_id, seq, type, ref) VALUES (%s, %s, %s, %s)", row)
    broadcast.log_grew(group_id, seq)
    return seq


def events_after(group_id: str, seq: int, limit: int) -> list[Event]:
    return list(Event.objects.filter(group_id=group_id, seq__gt=seq).order_by("seq")[:limit])


def heads(group_ids: Iterable[str]) -> dict[str, int]:
    return {group.id: group.seq for group in Group.objects.only("seq").in_bulk(list(group_ids)).values()}
