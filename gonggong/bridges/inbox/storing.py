"""Events wait here between being acknowledged and being dealt with."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone
from pydantic import TypeAdapter

from gonggong.bridges import connections
from gonggong.bridges.contract.events import Clicked, Event, Opened, Place, Recalled, Said, Switched
from gonggong.bridges.models import Chat, Connection, Inbound
from gonggong.bridges.outbox import budget
from gonggong.bridges.platforms import abilities_in, place_of
from gonggong.bridges.vault import seal, unseal
from gonggong.system.db import writing

EVENTS: TypeAdapter[Event] = TypeAdapter(Event)
KEYS_KEPT = timedelta(days=7)
MAX_GAP = timedelta(days=1)  # of history that is read after an outage
MAX_KEY = 500


@dataclass(frozen=True)
class Waiting:
    row: Inbound
    event: Event


def store(connection: Connection, events: Sequence[Event], memory: Mapping[str, Any] | None = None) -> set[str]:
    """Returns the lanes that have something new."""
    lanes = set()
    with writing(shared=True):
        for event in events:
            if _store_one(connection, event):
                lanes.add(_lane(event))
        if memory is not None:
            Connection.objects.filter(id=connection.id, revision=connection.revision).update(memory=seal(memory))
    return lanes


def _lane(event: Event) -> str:
    if isinstance(event, Said | Opened | Switched):
        return event.place.id
    return event.chat if isinstance(event, Clicked | Recalled) else ""


def _store_one(connection: Connection, event: Event) -> bool:
    sender = getattr(event, "sender", None)
    if sender and sender.is_bot:  # answering one could start a loop
        return False
    fields = {"lane": _lane(event), "body": None if isinstance(event, Switched) else seal(event.model_dump())}
    if not Inbound.objects.get_or_create(connection=connection, key=event.key[:MAX_KEY], defaults=fields)[1]:
        return False
    connections.count(connection.id, "received", last_event_at=timezone.now())
    if isinstance(event, Said | Opened | Switched):
        connection.chats.get_or_create(remote_id=event.place.id, defaults={"kind": event.place.kind})
    chats, now = connection.chats.filter(remote_id=_lane(event)), time.time()
    at = min(event.at or now, now) if isinstance(event, Said) else now
    if isinstance(event, Said):
        chats.filter(heard_at__lt=at).update(heard_at=at)
    if isinstance(event, Switched):
        chats.update(takes_unprompted=event.unprompted, prompted_only=not event.unprompted)
    if (
        (token := getattr(event, "reply_token", ""))
        and (chat := chats.first())
        and (window := abilities_in(chat).window)
    ):
        budget.grant(chat, window, token, datetime.fromtimestamp(at, UTC))
    return True


def untaken(connection_id: str) -> Any:
    return Inbound.objects.filter(connection_id=connection_id, body__isnull=False)


def first_in(connection_id: str, lane: str, most: int) -> list[Waiting]:
    rows = untaken(connection_id).filter(lane=lane).order_by("id")[:most]
    return [Waiting(row, EVENTS.validate_python(unseal(row.body))) for row in rows]


def claim(rows: Sequence[Inbound]) -> bool:
    """In the transaction that acts on them, so that they are acted on once."""
    return bool(Inbound.objects.filter(id__in=[row.id for row in rows], body__isnull=False).update(body=None))


def last_heard(connection_id: str) -> dict[Place, float]:
    oldest = (timezone.now() - MAX_GAP).timestamp()
    chats = Chat.objects.filter(connection_id=connection_id, links__current=True).distinct()
    return {place_of(chat): max(chat.heard_at, oldest) for chat in chats}


def forget_old() -> None:
    old = Inbound.objects.filter(body=None, created_at__lt=timezone.now() - KEYS_KEPT)
    if old.exists():
        with writing(shared=True):
            old.delete()
