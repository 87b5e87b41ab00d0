from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from gonggong.bots import machines
from gonggong.bots.models import Machine
from gonggong.site.page import page
from gonggong.system import errors


def health(request: HttpRequest) -> JsonResponse:
    try:
        ready = any(map(machines.is_online, Machine.objects.values_list("id", flat=True)))
    except DatabaseError:
        ready = False
    return JsonResponse({"status": "ok"}) if ready else errors.error_response(503, "machine_offline")


urlpatterns = [
    *(path("api/v1/", include(f"gonggong.{app}.api")) for app in ("chat", "runs", "bots", "accounts", "system")),
    path("api/v1/schema", SpectacularJSONAPIView.as_view()),
    path("healthz", health),
    re_path(r"^(?!api/|assets/)", page),
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.server_error
