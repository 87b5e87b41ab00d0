"""The web page. It does its own routing, so every path outside the API gets the same document."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from gonggong.system.http import CONTENT_SECURITY_POLICY


@csrf_exempt
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    if settings.HEADLESS:
        return HttpResponse(
            "This server runs without its page. Use `gonggong serve` for that.", "text/plain", status=404
        )
    index = settings.WEB_BUNDLE / "index.html"
    if not index.exists():
        return HttpResponse("The web page is not built. Run `make install`.", "text/plain", status=503)
    headers = {"Content-Security-Policy": CONTENT_SECURITY_POLICY, "Cache-Control": "no-cache"}
    return HttpResponse(index.read_bytes(), headers=headers)
