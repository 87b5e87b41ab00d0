"""A chat's reply budget, where the platform limits when and how often a bot may speak. Call these in a transaction."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from gonggong.bridges.contract.adapter import ReplyWindow
from gonggong.bridges.models import Chat, Delivery, ReplyToken
from gonggong.bridges.vault import seal
from gonggong.runs import asks
from gonggong.runs.models import Run
from gonggong.system import db

RESERVED = 3  # for an approval, a question and an answer that are still to come
GAVE_WAY = ["im_held_chatter", "im_held_for_own"]  # the reasons for holding something while sends are left


@dataclass(frozen=True)
class Budget:
    tokens: list[ReplyToken]  # those that still pay for a send; the first to expire first
    unprompted: bool  # worth a try
    newest: int | None  # the id of the last token granted
    takes_unprompted: bool | None = False  # None until the chat has taken or refused one

    @property
    def left(self) -> int:
        return sum(token.left for token in self.tokens)

    def token_for(self, *, essential: bool, essentials_waiting: int) -> ReplyToken | None:
        spare = self.left if essential else self.left - RESERVED - essentials_waiting
        return self.tokens[0] if spare > 0 else None


def newest(chat: Chat, *, lock: bool = False) -> int | None:
    if lock:
        db.lock(f"chat {chat.id}")
    return chat.tokens.order_by("id").values_list("id", flat=True).last()


def budget_of(chat: Chat, window: ReplyWindow) -> Budget:
    last = newest(chat)
    tokens = chat.tokens.filter(left__gt=0, expires_at__gt=timezone.now()).order_by("expires_at", "id")
    unprompted = window.unprompted and not chat.prompted_only
    return Budget(list(tokens), unprompted, last, unprompted and chat.takes_unprompted)


def grant(chat: Chat, window: ReplyWindow, token: str, at: datetime) -> None:
    """What was held goes out next, and so does what was put off."""
    newest(chat, lock=True)
    (chat.tokens if window.newest_only else chat.tokens.filter(expires_at__lte=timezone.now())).all().delete()
    chat.tokens.create(token=seal(token), left=window.count, expires_at=at + timedelta(seconds=window.seconds))
    Chat.objects.filter(id=chat.id).update(prompted_only=False)
    held = chat.deliveries.filter(due__isnull=False, state=Delivery.State.HELD)
    for rows in (Delivery.objects.filter(digest_of__in=held), held):
        rows.update(state=Delivery.State.PENDING)
    chat.deliveries.filter(due__isnull=False, retry_at__isnull=False).update(retry_at=timezone.now())


def kept_from(delivery: Delivery) -> bool:
    """While a direct chat's person waits for an answer, other people's runs must leave the reserve to it."""
    chat = delivery.chat
    user_id = chat.person and chat.person.user_id
    if not user_id or not Run.objects.filter(card=delivery.message_id).exclude(requester=user_id).exists():
        return False
    if any(asks.may_settle(asked, user_id) for asked in asks.pending(id=delivery.ref)):
        return False
    unanswered = [Delivery.State.SKIPPED, Delivery.State.PENDING, Delivery.State.HELD]
    own = {"message__run__requester": user_id, "message__recalled": False}
    return chat.deliveries.filter(kind=Delivery.Kind.RUN, state__in=unanswered, **own).exists()


def spend(token: ReplyToken) -> None:
    ReplyToken.objects.filter(id=token.id).update(left=F("left") - 1, numbered=F("numbered") + 1)


def refund(token_id: int) -> None:
    """Its number stays used."""
    ReplyToken.objects.filter(id=token_id).update(left=F("left") + 1)


def close(chat: Chat, token_id: int | None) -> None:
    """The platform knows better than our count."""
    if token_id:
        ReplyToken.objects.filter(id=token_id).update(left=0)
    else:
        Chat.objects.filter(id=chat.id).update(prompted_only=True, takes_unprompted=False)


def note_unprompted(chat: Chat) -> None:
    """One has arrived."""
    if not chat.takes_unprompted:
        Chat.objects.filter(id=chat.id).update(takes_unprompted=True)
