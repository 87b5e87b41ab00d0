from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from gonggong.operations.metrics import metrics
from gonggong.site.health import health
from gonggong.site.page import page
from gonggong.system import errors

urlpatterns = [
    *(
        path("api/v1/", include(f"gonggong.{app}.api"))
        for app in (
            "chat",
            "runs",
            "usage",
            "schedules",
            "projects",
            "gateway",
            "bridges",
            "doors",
            "accounts",
            "system",
        )
    ),
    path("api/v1/schema", SpectacularJSONAPIView.as_view(authentication_classes=())),
    path("", include("gonggong.doors.a2a.views")),
    path("healthz", health),
    path("metrics", metrics),
    re_path(r"^(?!api/|assets/)", page),
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.server_error
