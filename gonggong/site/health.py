"""`GET /healthz`."""

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from gonggong.bots import machines
from gonggong.bots.models import Machine
from gonggong.system.errors import error_response


def health(request: HttpRequest) -> JsonResponse:
    """A web process does its job without workers: requests wait for them, and it must not be taken out of service."""
    try:
        hosted = machines.online().filter(kind=Machine.Kind.HOSTED).count()
    except DatabaseError:
        return error_response(503, "database_unreachable")
    if settings.SCALED:
        from gonggong.site.joining import redis_failure

        if redis_failure():
            return error_response(503, "redis_unreachable")
        return JsonResponse({"status": "ok", "workers": hosted})
    return JsonResponse({"status": "ok"}) if hosted else error_response(503, "machine_offline")
