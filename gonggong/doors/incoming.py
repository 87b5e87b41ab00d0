"""A secret address that posts to a group."""

import secrets

from django.shortcuts import get_object_or_404
from django.utils import timezone

from gonggong.accounts.actions import digest
from gonggong.chat import intake
from gonggong.chat.via import Via
from gonggong.doors import webhooks
from gonggong.doors.models import IncomingWebhook
from gonggong.groups.models import Door, Member, Message
from gonggong.system.db import new_id, writing
from gonggong.system.errors import Refusal


def add(member: Member, name: str) -> tuple[IncomingWebhook, str]:
    secret = f"gg_{secrets.token_urlsafe(32)}"
    return webhooks.add(IncomingWebhook, member, name=name, digest=digest(secret)), secret


def find(secret: str) -> IncomingWebhook:
    return get_object_or_404(webhooks.working(IncomingWebhook).select_related("creator"), digest=digest(secret))


def post(webhook: IncomingWebhook, text: str, key: str = "") -> Message:
    """A repeat of a key gives the first message, whatever its text: a retried job seldom words things the same."""
    client_id = f"{webhook.id}:{digest(key) if key else new_id()}"
    try:
        message = intake.receive(
            webhook.creator, webhook.group_id, intake.Draft(client_id, text), Via(door=Door.WEBHOOK)
        )
    except Refusal as refusal:
        if refusal.code != "client_id_reused":
            raise
        return Message.objects.get(author__group=webhook.group_id, author__user=webhook.creator, client_id=client_id)
    with writing(shared=True):
        IncomingWebhook.objects.filter(id=webhook.id).update(last_used_at=timezone.now())
    return message
