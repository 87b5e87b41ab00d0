"""Every write to groups and their members."""

from itertools import count
from typing import Any

from django.db.models import QuerySet

from gonggong.accounts.models import User
from gonggong.groups import alerts
from gonggong.groups.log import emit, writing_group
from gonggong.groups.models import Alert, Group, Member
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.language import current_language
from gonggong.system.names import name_key
from gonggong.system.parameters import DEFAULTS, set_overrides


def create_group(creator: User, name: str) -> Group:
    with writing():
        group = Group.objects.create(name=name, language=creator.language or current_language())
        add_person(group, creator, creator, is_admin=True)
    return group


def open_direct_chat(user: User, peer_id: str) -> Group:
    """The pair's one chat, with `user` in it. The caller adds the other side."""
    with writing():
        group, _ = Group.objects.get_or_create(
            pair=" ".join(sorted([user.id, peer_id])),
            defaults={"kind": Group.Kind.DIRECT, "language": user.language or current_language()},
        )
        add_person(group, user, user)
    return group


def change_group(group: Group, by: User, **changes: Any) -> None:
    """`changes` are its own fields, and parameters that it overrides."""
    with writing_group(group.id):
        set_overrides(group, {name: changes.pop(name) for name in DEFAULTS if name in changes}, by)
        Group.objects.filter(id=group.id).update(**changes)
        emit(group.id, "group.updated", group.id)


def add_person(group: Group, user: User, by: User, *, is_admin: bool = False) -> Member:
    return add_member(group, user.id, user.username, by, kind=Member.Kind.USER, user=user, is_admin=is_admin)


def add_member(group: Group, subject: str, name: str, by: User, **fields: Any) -> Member:
    """Adding a member twice changes nothing. What was said before joining does not count as unread."""
    with writing_group(group.id):
        if member := group.members.filter(subject=subject, active=True).first():
            return member
        group.refresh_from_db(fields=["seq", "message_count"])
        fields |= _free_name(group.id, subject, name) | {"read_seq": group.seq, "read_count": group.message_count}
        member, _ = group.members.update_or_create(subject=subject, defaults=fields | {"active": True})
        if member.user_id:
            broadcast.joined(member.user_id, group.id, after=group.seq)
        emit(group.id, "member.updated", member.id)
        if group.kind == Group.Kind.GROUP:
            _audit_membership("member_added", by, member)
    return member


def _free_name(group_id: str, subject: str, wanted: str) -> dict[str, str]:
    """The second Claude in a group is Claude-2, so that a mention never has to guess."""
    others = Member.objects.filter(group_id=group_id, active=True).exclude(subject=subject)
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    name = next(name for name in candidates if not others.filter(name_key=name_key(name)).exists())
    return {"name": name, "name_key": name_key(name)}


def _change_member(member: Member, **changes: Any) -> None:
    for field, value in changes.items():
        setattr(member, field, value)
    member.save(update_fields=list(changes))
    emit(member.group_id, "member.updated", member.id)


def rename_member(member: Member, name: str) -> None:
    with writing_group(member.group_id):
        _change_member(member, **_free_name(member.group_id, member.subject, name))


def _people(group_id: str) -> QuerySet[Member]:
    return Member.objects.filter(group_id=group_id, kind=Member.Kind.USER, active=True)


def set_admin(member: Member, by: User | None, is_admin: bool) -> None:
    with writing_group(member.group_id):
        if is_admin != member.is_admin:
            audit("admin_appointed" if is_admin else "admin_dismissed", by, member.group, name=member.name)
        _change_member(member, is_admin=is_admin)
        if not _people(member.group_id).filter(is_admin=True).exists():
            raise Refusal(409, "last_group_admin")


def deactivate_member(member: Member, by: User) -> None:
    """When the last admin leaves, whoever has been there longest takes over."""
    with writing_group(member.group_id):
        was_admin = member.is_admin
        _change_member(member, active=False, is_admin=False)
        _audit_membership("member_removed", by, member)
        alerts.inbox_changed([member.user_id] if member.user_id else [])
        heir = _people(member.group_id).order_by("-user__is_active", "-is_admin", "id").first()
        if was_admin and heir and not heir.is_admin:
            set_admin(heir, None, is_admin=True)


def mark_read(member: Member, seq: int) -> None:
    """Never moves back, since tabs report in any order."""
    with writing_group(member.group_id):
        alerts.see(Alert.objects.filter(user=member.user, message__group=member.group, message__seq__lte=seq))
        last = member.group.messages.filter(seq__lte=seq).only("seq", "count", "group").order_by("-seq").first()
        behind = Member.objects.filter(id=member.id, read_seq__lt=last.seq if last else 0)
        if last and behind.update(read_seq=last.seq, read_count=last.count):
            member.group.refresh_from_db(fields=["message_count"])
            data = {"read_seq": last.seq, "unread": member.group.message_count - last.count}
            broadcast.passing("group.read", data, group=member.group_id, user=member.user_id)


def _audit_membership(action: str, by: User | None, member: Member) -> None:
    audit(action, by, member.group, name=member.name, kind="self" if by and by.id == member.subject else "other")
