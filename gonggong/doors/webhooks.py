"""What incoming and outgoing webhooks share: adding one, removing one, and whose they are."""

from typing import TypeVar

from django.db.models import Exists, OuterRef, QuerySet

from gonggong.doors.models import Webhook
from gonggong.groups.log import writing_group
from gonggong.groups.messages import post_notice
from gonggong.groups.models import Member
from gonggong.system.audit import audit
from gonggong.system.errors import Refusal

MAX_IN_GROUP = 10  # of each direction
W = TypeVar("W", bound=Webhook)


def add(model: type[W], member: Member, **fields: object) -> W:
    """The group is told, since it opens the group to a program."""
    with writing_group(member.group_id):
        if model._default_manager.filter(group=member.group).count() >= MAX_IN_GROUP:
            raise Refusal(409, "too_many_webhooks", limit=MAX_IN_GROUP)
        webhook = model._default_manager.create(group=member.group, creator=member.user, **fields)
        kind = model._meta.model_name
        audit("webhook_added", member.user, member.group, kind=kind, name=webhook.name)
        post_notice(member, f"{kind}_added", by=member.name, name=webhook.name)
    return webhook


def may_remove(webhook: Webhook, member: Member) -> bool:
    return member.is_admin or webhook.creator_id == member.user_id


def remove(webhook: Webhook, member: Member) -> None:
    if not may_remove(webhook, member):
        raise Refusal(403, "webhook_not_yours")
    with writing_group(webhook.group_id):
        audit("webhook_removed", member.user, member.group, name=webhook.name)
        webhook.delete()


def working(model: type[W]) -> QuerySet[W]:
    present = Member.objects.filter(group=OuterRef("group"), user=OuterRef("creator"), active=True)
    return model._default_manager.filter(Exists(present), creator__is_active=True)
