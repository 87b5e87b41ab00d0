"""Access is the query: a group is reached through one's membership, so a stranger gets 404."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from gonggong.accounts.models import User
from gonggong.groups.models import Group, Member, Message
from gonggong.system.errors import Refusal


def memberships(user: User) -> QuerySet[Member]:
    """A limited token's person is a stranger to the groups that it does not name."""
    members = Member.objects.filter(user=user, active=True)
    return members if user.only_groups is None else members.filter(group__in=user.only_groups)


def membership(user: User, group_id: str) -> Member:
    return get_object_or_404(memberships(user).select_related("group", "user"), group_id=group_id, subject=user.id)


def visible_message(user: User, message_id: str) -> Message:
    return get_object_or_404(Message, id=message_id, group__in=memberships(user).values("group"))


def check_not_direct(group: Group) -> None:
    if group.kind == Group.Kind.DIRECT:
        raise Refusal(409, "direct_chat_fixed")


def check_group_admin(member: Member) -> None:
    check_not_direct(member.group)
    if not member.is_admin:
        raise Refusal(403, "group_admin_only")
