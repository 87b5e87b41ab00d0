"""Where news of runs may go, and storing it in the transaction that makes it true."""

import base64
from collections.abc import Collection
from typing import Any

import httpx
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from gonggong.doors import webhooks
from gonggong.doors.models import Callback, OutgoingWebhook
from gonggong.groups.models import Member
from gonggong.runs.models import Run
from gonggong.system.errors import Refusal

USUAL_STATES = ["completed", "failed", "stopped", "voided", "refused"]


def origin(url: str) -> str:
    """Read by the parser that will send to it. Empty for what is no address, or holds a password."""
    try:
        parts = httpx.URL(url)
        return "" if parts.userinfo else f"{parts.scheme}://{parts.netloc.decode()}"
    except (httpx.InvalidURL, ValueError):
        return ""


def allowed(url: str) -> bool:
    return origin(url) in settings.WEBHOOK_TARGETS


def add(member: Member, name: str, url: str, states: Collection[str] = USUAL_STATES) -> OutgoingWebhook:
    if not settings.WEBHOOK_TARGETS:
        raise Refusal(403, "webhook_no_targets")
    if not allowed(url):
        raise Refusal(403, "webhook_target_refused", allowed=", ".join(settings.WEBHOOK_TARGETS))
    return webhooks.add(OutgoingWebhook, member, name=name, url=url, states=list(dict.fromkeys(states)))


def signing_key(webhook: OutgoingWebhook) -> bytes:
    """Derived from the installation's key, so that the database holds none."""
    return salted_hmac("outgoing webhook", webhook.id, algorithm="sha256").digest()


def secret(webhook: OutgoingWebhook) -> str:
    """As the Standard Webhooks libraries take it."""
    return f"whsec_{base64.b64encode(signing_key(webhook)).decode()}"


def note_change(instance: Run, update_fields: Collection[str] | None, **_: Any) -> None:
    """Called as any run is about to be saved."""
    if not settings.WEBHOOK_TARGETS or (update_fields is not None and "state" not in update_fields):
        return
    of_group = webhooks.working(OutgoingWebhook).filter(group=instance.group_id)
    listening = [webhook for webhook in of_group if instance.state in webhook.states]
    if listening and not Run.objects.filter(id=instance.id, state=instance.state).exists():
        news = {"run_id": instance.id, "event": f"run.{instance.state}", "due": timezone.now()}
        Callback.objects.bulk_create(Callback(webhook=webhook, **news) for webhook in listening)
