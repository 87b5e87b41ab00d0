"""Which of a chat's waiting deliveries go as one message, where sends are few."""

from collections.abc import Iterator
from itertools import accumulate, chain, takewhile, tee
from typing import NamedTuple

from django.db.models import QuerySet

from gonggong.bridges.models import Delivery
from gonggong.bridges.outbox.budget import RESERVED, Budget
from gonggong.bridges.outbox.content import Content, content_of, entry, screen_for
from gonggong.bridges.outbox.parts import unsent

MAX_ENTRIES, MAX_CHARACTERS = 500, 2_000_000


class Waiting(NamedTuple):
    delivery: Delivery
    content: Content

    @property
    def can_merge(self) -> bool:
        return bool(self.content.whole) and unsent(self.delivery.parts)

    @property
    def is_notice(self) -> bool:
        return bool(self.content.whole and not self.content.whole.author)

    @property
    def text(self) -> str:
        return entry(self.content.whole) if self.content.whole else ""


def companions(head: Waiting, queue: QuerySet[Delivery], budget: Budget) -> list[Delivery]:
    """Chatter after chatter, and notices after a notice; or all it can, when one by one they would eat the reserve."""
    if not head.can_merge:
        return []
    first = head.delivery
    others = queue.filter(group=first.group).exclude(id=first.id).exclude(kind=Delivery.Kind.REACTIONS)
    unrationed = budget.takes_unprompted is not False and first.reason is None
    counted, rest = tee(_read(others))
    sends_so_far = accumulate(len(each.content.posts) for each in chain([head], counted))
    if unrationed or all(sends <= budget.left - RESERVED for sends in sends_so_far):
        chosen = list(takewhile(lambda each: each.can_merge and _alike(head, each), rest))
    else:
        chosen = [each for each in rest if each.can_merge]
        if not screen_for(first).fits("\n\n".join(each.text for each in [head, *chosen])):
            # An answer must not wait behind talk, or end up in a file because of it.
            chosen = [each for each in _read(others.filter(essential=first.essential)) if each.can_merge]
    return [each.delivery for each in chosen]


def _alike(one: Waiting, other: Waiting) -> bool:
    if one.delivery.essential or other.delivery.essential:
        return all(each.delivery.essential and each.is_notice for each in (one, other))
    return True


def _read(deliveries: QuerySet[Delivery]) -> Iterator[Waiting]:
    """Rendering takes queries, so callers read no further than they must."""
    room = MAX_CHARACTERS
    for delivery in deliveries[:MAX_ENTRIES]:
        yield (waiting := Waiting(delivery, content_of(delivery)))
        if (room := room - len(waiting.text)) < 0:
            return
