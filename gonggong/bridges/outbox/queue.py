"""Putting things in a chat's queue. Call these in a transaction."""

import time
from datetime import timedelta
from itertools import count
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from gonggong.bridges.models import Chat, Delivery
from gonggong.protocol.base import Reason
from gonggong.system import broadcast
from gonggong.system.db import new_id
from gonggong.system.language import Language
from gonggong.system.wording import word

NOTICES_A_MINUTE = 30
_ties = count()


def next_place() -> int:
    """Microseconds, and then a count for a clock that is coarser."""
    return time.time_ns() // 1000 * 1000 + next(_ties) % 1000


def enqueue(chat: Chat, kind: str, ref: str, **fields: Any) -> Delivery:
    delivery, created = chat.deliveries.get_or_create(kind=kind, ref=ref, defaults={"due": next_place(), **fields})
    if created:
        announce(delivery)
    else:
        touch(chat.deliveries.filter(id=delivery.id))
    return delivery


def touch(deliveries: QuerySet[Delivery], *, to_the_back: bool = False) -> None:
    """What they refer to has changed. One that is held is looked at again, as it may no longer need a send."""
    due = next_place() if to_the_back else Coalesce("due", next_place())
    state = Case(When(state=Delivery.State.HELD, then=Value(Delivery.State.PENDING)), default=F("state"))
    deliveries.filter(digest_of=None).update(due=due, state=state, revision=F("revision") + 1)


def tell(chat: Chat, notice: str, /, *, language: str = "", once: bool = False, **params: object) -> Delivery | None:
    """A word for this chat alone. `once`: not if it was said within the last minute."""
    recent = chat.deliveries.filter(kind=Delivery.Kind.NOTICE, created_at__gt=timezone.now() - timedelta(minutes=1))
    stored = {"code": notice, "params": {name: str(value) for name, value in params.items()}}
    stored["language"] = language or _language(chat)
    said = list(recent.values_list("notice", flat=True))
    if len(said) >= NOTICES_A_MINUTE or (once and stored in said):
        return None
    broadcast.wake_bridge(chat.connection_id)
    return enqueue(chat, Delivery.Kind.NOTICE, new_id(), notice=stored)


def _language(chat: Chat) -> str:
    linked = chat.links.filter(current=True).values_list("group__language", flat=True).first()
    return linked or chat.connection.language


def announce(delivery: Delivery, state: str = Delivery.State.PENDING, reason: Reason | None = None) -> None:
    """It says all that a page shows, in each language, so that no page need fetch it."""
    if delivery.group_id and delivery.kind != Delivery.Kind.REACTIONS:
        texts = reason and {language: word(reason.code, reason.params, language) for language in Language.values}
        data = {"id": delivery.id, "message": delivery.message_id, "chat": delivery.chat_id, "state": state}
        broadcast.passing("delivery.updated", {**data, "reason_texts": texts}, group=delivery.group_id)
