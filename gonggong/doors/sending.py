"""Delivers callbacks at least once, signed as Standard Webhooks says. Any number of processes may do so at once."""

import asyncio
import base64
import hmac
import json
import logging
import ssl
import threading
import time
from datetime import timedelta
from functools import cache

import httpx
from django.db import Error, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from gonggong.doors import outgoing, webhooks
from gonggong.doors.models import Callback, OutgoingWebhook
from gonggong.protocol.base import Reason
from gonggong.runs.serializers import render_run
from gonggong.system.db import first_id_at, writing
from gonggong.system.language import use_language

ANSWER_SECONDS = 10
CLAIM = timedelta(seconds=3 * ANSWER_SECONDS)  # after a crash, the attempt is made again this much later
RETRY_SECONDS = [5, 30, 120, 600, 3600, 6 * 3600, 24 * 3600]
KEPT = timedelta(days=7)
MAX_THREADS = 16
logger = logging.getLogger(__name__)


def keep_sending(stopping: threading.Event) -> None:
    """Each webhook has a thread of its own while it has work, so that a slow receiver holds up no other."""
    threads: dict[str, threading.Thread] = {}
    while not stopping.wait(1):
        threads = {webhook_id: thread for webhook_id, thread in threads.items() if thread.is_alive()}
        try:
            waiting = _due().exclude(webhook__in=threads).order_by("due").values_list("webhook", flat=True)
            for webhook_id in set(waiting[: MAX_THREADS - len(threads)]):
                threads[webhook_id] = threading.Thread(target=_drain, args=[webhook_id], name="webhook", daemon=True)
                threads[webhook_id].start()
        except Error as error:
            logger.error("Webhooks cannot use the database (%s). Trying again.", error)
            stopping.wait(5)


def _due() -> QuerySet[Callback]:
    return Callback.objects.filter(due__lte=timezone.now())


def _drain(webhook_id: str) -> None:
    """Ends at the first failure, which gives the thread to another webhook."""
    try:
        while (callback := _claim(webhook_id)) and _attempt(callback):
            pass
        with writing(shared=True):
            old = Callback.objects.filter(webhook=webhook_id, due=None, id__lt=first_id_at(timezone.now() - KEPT))
            old.delete()
    except Exception:  # the claim lapses, and it is tried again
        logger.exception("Webhook %s could not be served", webhook_id)
    finally:
        connection.close()


def _claim(webhook_id: str) -> Callback | None:
    callback = _due().filter(webhook=webhook_id).select_related("webhook__group").order_by("id").first()
    with writing(shared=True):
        claim = {"due": timezone.now() + CLAIM, "attempts": F("attempts") + 1}
        return callback if callback and _due().filter(id=callback.id).update(**claim) else None


def _attempt(callback: Callback) -> bool:
    webhook, waits = callback.webhook, RETRY_SECONDS[callback.attempts :]
    if failure := _hindrance(webhook):
        waits = []
    else:
        body = _body(callback)
        failure = asyncio.run(_post(webhook.url, body, _headers(callback, body)))
    due = timezone.now() + timedelta(seconds=waits[0]) if failure and waits else None
    state = Callback.State.PENDING if due else Callback.State.FAILED if failure else Callback.State.DELIVERED
    with writing(shared=True):
        Callback.objects.filter(id=callback.id).update(state=state, due=due, reason=failure and failure.model_dump())
    return not due


def _hindrance(webhook: OutgoingWebhook) -> Reason | None:
    """Both were true when the news was stored, which may be a day ago."""
    if not outgoing.allowed(webhook.url):
        return Reason(code="webhook_target_withdrawn")
    if not webhooks.working(OutgoingWebhook).filter(id=webhook.id).exists():
        return Reason(code="webhook_creator_left")
    return None


def _body(callback: Callback) -> bytes:
    use_language(callback.webhook.group.language)
    run = render_run(callback.run_id)
    return json.dumps({"type": callback.event, "timestamp": callback.created_at.isoformat(), "data": run}).encode()


def _headers(callback: Callback, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = hmac.digest(outgoing.signing_key(callback.webhook), f"{callback.id}.{now}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "gonggong",
        "webhook-id": callback.id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def _post(url: str, body: bytes, headers: dict[str, str]) -> Reason | None:
    """Asynchronous for the sake of one deadline over it all. No redirect is followed, and the answer is not read."""
    try:
        async with (
            asyncio.timeout(ANSWER_SECONDS),
            httpx.AsyncClient(verify=_certificates(), timeout=None) as http,
            http.stream("POST", url, content=body, headers=headers) as answer,
        ):
            status = str(answer.status_code)
            return None if answer.is_success else Reason(code="webhook_answered", params={"status": status})
    except (httpx.HTTPError, TimeoutError) as error:
        return Reason(code="webhook_unreachable", params={"error": type(error).__name__})
