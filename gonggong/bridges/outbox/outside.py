"""What an outside program sends to one chat. It is no message of a group, so its delivery holds the words."""

import hashlib
import json
import os
from dataclasses import dataclass
from datetime import timedelta
from typing import IO

from django.db.models import Q, QuerySet
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bridges import connections
from gonggong.bridges.models import Chat, Delivery, Link
from gonggong.bridges.outbox.queue import enqueue
from gonggong.bridges.outbox.rendering import shown_as_image
from gonggong.bridges.platforms import abilities_in
from gonggong.bridges.status import chat_label
from gonggong.groups import attachments
from gonggong.groups.access import membership, memberships
from gonggong.groups.messages import check_content
from gonggong.groups.models import Attachment, Member
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

MEDIA = ["image", "audio", "video", "file"]
KINDS = ["auto", "text", "markdown", *MEDIA]
MAX_WAITING = 100  # in one chat


@dataclass(frozen=True)
class Parcel:
    client_id: str
    kind: str = "auto"
    text: str = ""
    name: str = ""
    content: IO[bytes] | None = None

    def digest(self) -> str:
        digest = hashlib.sha256(json.dumps([self.kind, self.text, self.name]).encode())
        while self.content and (chunk := self.content.read(attachments.MEGABYTE)):
            digest.update(chunk)
        return digest.hexdigest()


def reachable(user: User) -> QuerySet[Link]:
    """The chats of their groups. A direct chat is also for its own person, or whoever manages its connection."""
    theirs = Q(chat__person__user=user) | Q(chat__connection__in=connections.managed_by(user))
    links = Link.objects.filter(current=True, group__in=memberships(user).values("group"))
    return links.filter(Q(chat__kind=Chat.Kind.GROUP) | theirs).select_related("group", "chat__connection")


def sent_by(user: User) -> QuerySet[Delivery]:
    own = Delivery.objects.filter(kind=Delivery.Kind.OUTSIDE, given__sender=user.id)
    return own.filter(group__in=memberships(user).values("group")).select_related("chat__connection")


def send(user: User, link: Link, parcel: Parcel) -> Delivery:
    """A repeat returns the first delivery. It is chatter, so it leaves a reply window's reserve to the runs."""
    check_content(parcel.text, has_files=bool(parcel.content))
    chat, digest = link.chat, parcel.digest()
    ref = hashlib.sha256(f"{user.id} {parcel.client_id}".encode()).hexdigest()[:32]
    if first := _admit(chat, ref, digest):  # before a file is stored for nothing
        return first
    member = membership(user, link.group_id)
    file = _store(member, chat, parcel)
    given = {"sender": user.id, "author": member.name, "kind": parcel.kind, "text": parcel.text, "digest": digest}
    with writing():
        if first := _admit(chat, ref, digest):
            return first
        if not reachable(user).filter(id=link.id).exists():
            raise Refusal(404, "target_unknown")
        audit("chat_sent_to", user, link.group, chat=chat_label(chat), connection=chat.connection.name)
        broadcast.wake_bridge(chat.connection_id)
        given |= {"file": file.id} if file else {}
        return enqueue(chat, Delivery.Kind.OUTSIDE, ref, group=link.group, given=given, essential=False)


def _admit(chat: Chat, ref: str, digest: str) -> Delivery | None:
    """The first delivery if this is a repeat; None if there is room for a new one."""
    earlier = chat.deliveries.filter(kind=Delivery.Kind.OUTSIDE)
    if first := earlier.filter(ref=ref).first():
        if (first.given or {})["digest"] != digest:
            raise Refusal(409, "client_id_reused")
        return first
    limit = parameters()["messages_per_minute"]
    if earlier.filter(created_at__gt=timezone.now() - timedelta(minutes=1)).count() >= limit:
        raise Refusal(429, "rate_limited", limit=limit, retry_after=60)
    if earlier.filter(state__in=[Delivery.State.PENDING, Delivery.State.HELD]).count() >= MAX_WAITING:
        raise Refusal(409, "target_backed_up", limit=MAX_WAITING)
    return None


def _store(member: Member, chat: Chat, parcel: Parcel) -> Attachment | None:
    """As an upload that no message has taken, which only its uploader can fetch."""
    if parcel.kind != "auto" and (parcel.kind in MEDIA) != bool(parcel.content):
        raise Refusal(400, "send_kind_mismatch", kind=parcel.kind)
    if not parcel.content:
        return None
    limit = abilities_in(chat).max_upload
    if not 0 < parcel.content.seek(0, os.SEEK_END) <= limit:
        raise Refusal(413, "send_file_size", limit=limit // attachments.MEGABYTE)
    file = attachments.store(member, parcel.name, parcel.content)
    if parcel.kind == "image" and not shown_as_image(file):
        raise Refusal(400, "send_no_image")
    return file


def forget_old() -> None:
    """Those that are done with, at the age at which their files go."""
    done = Delivery.objects.filter(kind=Delivery.Kind.OUTSIDE, due=None, digest_of__due=None)
    if (old := done.filter(created_at__lt=timezone.now() - attachments.KEEP_UNSENT)).exists():
        with writing():
            old.delete()
