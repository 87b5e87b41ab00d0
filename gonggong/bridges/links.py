"""Tying people to accounts and chats to groups."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from gonggong.accounts.actions import digest
from gonggong.accounts.models import User
from gonggong.bridges import people
from gonggong.bridges.codes import new_code, typed
from gonggong.bridges.models import Chat, Identity, Link, LinkCode
from gonggong.bridges.outbox.queue import tell
from gonggong.groups.access import memberships
from gonggong.groups.models import Group
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing

CODE_TIME = timedelta(minutes=30)
CODES_KEPT = 20  # for one person


def create_code(user: User, group: Group | None) -> tuple[LinkCode, str]:
    code = new_code()
    with writing():
        older = list(LinkCode.objects.filter(user=user).order_by("-id")[CODES_KEPT:])
        LinkCode.objects.filter(id__in=[each.id for each in older]).delete()
        row = LinkCode.objects.create(
            user=user, group=group, digest=digest(code), expires_at=timezone.now() + CODE_TIME
        )
    return row, code


def redeem(chat: Chat, identity: Identity, text: str) -> None:
    """A code is used up even if its link is refused, as others may have seen it. In a transaction that runs alone."""
    usable = LinkCode.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    if not (code := usable.filter(digest=digest(typed(text))).first()):
        tell(chat, "im_code_unusable")
        return
    user, group = code.user, code.group
    code.delete()
    people.tie(identity, user)
    audit("im_account_linked", user, name=people.display_name(identity), connection=chat.connection.name)
    broadcast.passing("identity.updated", {"id": identity.id}, user=user.id)
    if not group:
        tell(chat, "im_linked_person", language=user.language, name=user.username)
    elif refusal := _objection(chat, user, group):
        tell(chat, refusal, language=group.language, name=user.username)
    else:
        move(chat, group, user)
        tell(chat, "im_linked_chat", language=group.language, name=user.username, group=group_name(group, user))


def _objection(chat: Chat, user: User, group: Group) -> str | None:
    member = memberships(user).filter(group=group).first()
    if not member or (chat.kind == Chat.Kind.GROUP and not member.is_admin):
        return "im_link_needs_admin"
    twin = {"chat__remote_id": chat.remote_id, "chat__connection__platform": chat.connection.platform}
    if Link.objects.filter(**twin, group=group).exclude(chat=chat).exists():  # each app would repeat the other
        return "im_linked_elsewhere"
    if chat.kind == Chat.Kind.GROUP and (current := main_link(chat)) and current.group != group:
        may_leave = memberships(user).filter(group=current.group, is_admin=True).exists()
        return None if may_leave else "im_linked_already"
    return None


def group_name(group: Group, reader: User) -> str:
    return group.name or ", ".join(group.members.exclude(subject=reader.id).values_list("name", flat=True))


def main_link(chat: Chat) -> Link | None:
    """The one that a person chose."""
    return chat.links.select_related("group").filter(current=True, own=False).first()


def move(chat: Chat, group: Group, by: User) -> None:
    """In a transaction that runs alone."""
    for former in chat.links.filter(current=True, route=None).exclude(group=group):
        if chat.kind == Chat.Kind.DIRECT:
            change(former, current=False)
        else:
            unlink(former, by)
    change(add(chat, group), current=True, own=False)
    audit("chat_linked", by, group, chat=chat.name, connection=chat.connection.name)


def add(chat: Chat, group: Group, **fields: Any) -> Link:
    """What was said before is not sent. In a transaction that runs alone."""
    group.refresh_from_db(fields=["seq"])
    link, _ = chat.links.get_or_create(group=group, defaults={"seq": group.seq, **fields})
    _announce(link)
    return link


def change(link: Link, **changes: Any) -> None:
    with writing():
        Link.objects.filter(id=link.id).update(**changes)
        _announce(link)


def unlink(link: Link, by: User | None) -> None:
    with writing():
        link.chat.deliveries.filter(group=link.group).delete()
        audit("chat_unlinked", by, link.group, chat=link.chat.name, connection=link.chat.connection.name)
        _announce(link)
        link.delete()


def _announce(link: Link) -> None:
    broadcast.passing("link.updated", {"id": link.id}, group=link.group_id)
    broadcast.wake_bridge(link.chat.connection_id)
