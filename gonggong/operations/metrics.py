"""Prometheus metrics. Each is read from the database when scraped, so every process gives the same answer."""

import secrets
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.metadata import version

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Bot, Machine, PendingOrder
from gonggong.bridges.connections import true_state
from gonggong.bridges.models import Connection, Delivery
from gonggong.groups.models import Attachment, Group
from gonggong.runs.models import LIVE, WAITING, Run, RunState
from gonggong.system.errors import error_response


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return error_response(404, "metrics_off")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secrets.compare_digest(token.encode(), settings.METRICS_TOKEN.encode()):
        return error_response(401, "wrong_metrics_token")
    return exposition()


def exposition() -> HttpResponse:
    return HttpResponse(generate_latest(_Installation()), CONTENT_TYPE_LATEST)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _by("version", "info", "The version of the process that answered.", {version("gonggong"): 1})
        yield from _runs()
        yield from _machines()
        yield from _connections()
        yield _gauge("people", "Accounts that are enabled.", User.objects.filter(is_active=True).count())
        yield _gauge("bots", "Bots.", Bot.objects.filter(deleted=False).count())
        groups = Group.objects.aggregate(count=Count("id"), events=Sum("seq"))
        yield _gauge("groups", "Groups and direct chats.", groups["count"])
        yield _gauge("events", "Events that the groups have had: messages, changes to runs.", groups["events"])
        yield _gauge("attachment_bytes", "Size of attachments.", Attachment.objects.aggregate(all=Sum("size"))["all"])
        yield _gauge("disk_free_bytes", "Room left for the server's folder.", shutil.disk_usage(settings.PRIVATE).free)


def _runs() -> Iterator[Metric]:
    now = timezone.now()
    counts = dict(Run.objects.values_list("state").annotate(Count("state")))
    yield _by("state", "runs", "Runs that are stored.", dict.fromkeys(RunState.values, 0) | counts)
    since = dict(Run.objects.filter(state__in=WAITING, turn=0).values_list("state").annotate(Min("created_at")))
    waits = {state: (now - since.get(state, now)).total_seconds() for state in WAITING}
    yield _by("state", "longest_wait_seconds", "Age of the oldest run that has not started.", waits)
    live = Run.objects.filter(state__in=LIVE).values_list("started_at", "paused_seconds")
    longest = max(((now - started).total_seconds() - paused for started, paused in live if started), default=0)
    yield _gauge("longest_run_seconds", "Age of the oldest live run, less its pauses.", longest)


def _machines() -> Iterator[Metric]:
    for name, meaning, chosen in [
        ("machines", "Machines.", Machine.objects.filter(revoked=False)),
        ("machines_online", "Machines that are connected.", machines.online()),
    ]:
        counts = dict(chosen.values_list("kind").annotate(Count("id")))
        yield _by("kind", name, meaning, dict.fromkeys(Machine.Kind.values, 0) | counts)
    yield _gauge("pending_orders", "Orders that no machine has taken yet.", PendingOrder.objects.count())


def _connections() -> Iterator[Metric]:
    every = list(Connection.objects.all())
    states = Counter(map(true_state, every))
    yield _by("state", "connections", "IM connections.", {state: states[state] for state in Connection.State.values})
    totals = {name: sum(getattr(each, name) for each in every) for name in ("received", "sent", "failed")}
    yield _by("outcome", "im_messages", "IM messages of the connections that exist.", totals)
    queued = Delivery.objects.filter(due__isnull=False)
    held = queued.filter(state=Delivery.State.HELD).count()
    yield _by(
        "state", "im_waiting", "Deliveries to IM chats that wait.", {"pending": queued.count() - held, "held": held}
    )


def _gauge(name: str, meaning: str, value: float | None) -> Metric:
    return GaugeMetricFamily(f"gonggong_{name}", meaning, value or 0)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"gonggong_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
