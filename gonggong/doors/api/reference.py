"""The schema as a page to read: Swagger UI, from files of this installation alone."""

from importlib.resources import files

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from gonggong.system.http import CONTENT_SECURITY_POLICY

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gonggong API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="reference/swagger-ui.css">
<main id="reference"></main>
<script src="reference/swagger-ui-bundle.js"></script>
<script src="reference/start.js"></script>
</html>
"""
START = 'SwaggerUIBundle({url: "schema", dom_id: "#reference", deepLinking: true, filter: true, validatorUrl: null});'
BUNDLED = {"swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript"}


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(PAGE, headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})


@require_safe
def start(request: HttpRequest) -> HttpResponse:
    """A file of its own, since the policy allows no script inside a page."""
    return HttpResponse(START, "text/javascript")


@require_safe
@gzip_page
def bundled(request: HttpRequest, name: str) -> HttpResponse:
    file = files("drf_spectacular_sidecar") / "static/drf_spectacular_sidecar/swagger-ui-dist" / name
    return HttpResponse(file.read_bytes(), BUNDLED[name], headers={"Cache-Control": "max-age=3600"})


urlpatterns = [
    path("reference", page),
    path("reference/start.js", start),
    *(path(f"reference/{name}", bundled, {"name": name}) for name in BUNDLED),
]
