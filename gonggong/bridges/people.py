"""Who a sender is, and whether they are let in. Access is closed until a code, a list or an admin opens it."""

import unicodedata
from datetime import timedelta
from itertools import count

from django.db.models import QuerySet
from django.utils import timezone

from gonggong.accounts.actions import register
from gonggong.accounts.models import User
from gonggong.bridges.codes import new_code, typed
from gonggong.bridges.models import Chat, Connection, Identity, Link
from gonggong.bridges.outbox.queue import tell
from gonggong.groups.log import writing_group
from gonggong.groups.models import Member
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.names import MAX_NAME, name_key
from gonggong.system.wording import word

PAIRING_TIME = timedelta(hours=24)
MAX_PAIRINGS = 50  # waiting, on one connection
SUFFIX_ROOM = 16


def know(connection: Connection, remote_id: str, name: str = "") -> Identity:
    identity = connection.identities.select_related("user").filter(remote_id=remote_id).first()
    if identity and name in ("", identity.name):
        return identity
    with writing(shared=True):
        return connection.identities.update_or_create(remote_id=remote_id, defaults={"name": name})[0]


def tie(identity: Identity, user: User | None) -> None:
    """What the former account could read in this person's direct chat, the next must not. In a transaction."""
    if identity.user and identity.user != user:
        for chat in identity.chats.all():
            for link in chat.links.all():
                broadcast.passing("link.updated", {"id": link.id}, group=link.group_id)
            chat.links.all().delete()
            chat.deliveries.exclude(group=None).delete()
    identity.user, identity.pairing_code, identity.pairing_until = user, "", None
    identity.save()


def admitted(identity: Identity) -> User | None:
    """Their account, if they may act. Someone who is let in and has none becomes a guest."""
    connection, user = identity.connection, identity.user
    listed = identity.remote_id in [*connection.users, *connection.admins, *connection.approvers]
    if user and not user.is_guest:
        return user if user.is_active else None
    if not (listed or connection.allow_all):
        return None
    user = user or _new_guest(identity)
    return user if user.is_active else None


def is_open(chat: Chat) -> bool:
    """Whether people who are let in may act in it without being members of its group already."""
    return chat.kind == Chat.Kind.DIRECT or chat.connection.allow_all or chat.remote_id in chat.connection.groups


def display_name(identity: Identity) -> str:
    visible = "".join(c for c in identity.name if c not in "@＠`" and unicodedata.category(c) not in ("Cc", "Cf"))
    name = " ".join(visible.split())[: MAX_NAME - SUFFIX_ROOM].strip()
    return name or word("im_nameless", {"tail": identity.id[-4:]}, identity.connection.language)


def _new_guest(identity: Identity) -> User:
    with writing():
        identity.refresh_from_db()
        if identity.user:
            return identity.user
        wanted = display_name(identity)
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        name = next(name for name in names if not User.objects.filter(username_key=name_key(name)).exists())
        guest = User(username=name, username_key=name_key(name), language=identity.connection.language)
        guest.set_unusable_password()
        tie(identity, register(guest))
        return guest


def visitor(link: Link, identity: Identity) -> Member:
    """The author of what someone who may not act says in a linked chat. The platform's name keeps them apart."""
    platform = word(f"platform_{identity.connection.platform}", {}, link.group.language)
    name = f"{display_name(identity)} ({platform})"
    with writing_group(link.group_id):
        fields = {"kind": Member.Kind.USER, "name": name, "name_key": name_key(name), "active": False}
        return link.group.members.update_or_create(subject=identity.id, defaults=fields)[0]


def offer_pairing(identity: Identity, chat: Chat) -> None:
    """To an unknown sender in a direct chat. In a transaction."""
    waiting = identity.pairing_until and identity.pairing_until > timezone.now()
    if waiting and not identity.pairing_code:
        return
    if not waiting:
        crowded = pairings().filter(connection=chat.connection).count() >= MAX_PAIRINGS
        if crowded or not chat.connection.pairing or (identity.user and not identity.user.is_active):
            tell(chat, "im_no_access", once=True)
            return
        identity.pairing_code, identity.pairing_until = new_code(), timezone.now() + PAIRING_TIME
        identity.save()
        broadcast.passing("connection.updated", {"id": chat.connection_id})
    tell(chat, "im_pairing_code", once=True, code=identity.pairing_code)


def pairings() -> QuerySet[Identity]:
    return Identity.objects.exclude(pairing_code="").filter(pairing_until__gt=timezone.now())


def settle_pairing(waiting: QuerySet[Identity], code: str, by: User | None, *, approve: bool) -> Identity:
    with writing():
        if not (identity := waiting.filter(pairing_code=typed(code)).first()):
            raise Refusal(404, "im_no_such_pairing")
        connection = identity.connection
        identity.pairing_code, identity.pairing_until = "", None if approve else timezone.now() + PAIRING_TIME
        identity.save()
        if approve:
            connection.users = list(dict.fromkeys([*connection.users, identity.remote_id]))
            connection.save(update_fields=["users"])
            admitted(identity)
        for chat in identity.chats.all():
            tell(chat, "im_pairing_approved" if approve else "im_pairing_rejected")
        action = "pairing_approved" if approve else "pairing_rejected"
        audit(action, by, name=display_name(identity), connection=connection.name)
        broadcast.passing("connection.updated", {"id": connection.id})
    return identity
