"""The operator's addresses: the one that people use, the proxies that requests come by, and where webhooks may go."""

import ipaddress
import os
import re
from collections.abc import Callable

import click
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from pydantic import HttpUrl

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
Handler = Callable[[HttpRequest], HttpResponse]
_ORIGIN = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:[1-9]\d*)?/?", re.IGNORECASE)


def public_url() -> str:
    given = os.environ.get("GONGGONG_PUBLIC_URL", "").strip()
    return given and _origin(given, "GONGGONG_PUBLIC_URL")


def webhook_targets() -> list[str]:
    given = os.environ.get("GONGGONG_WEBHOOK_TARGETS", "").replace(",", " ").split()
    return [_origin(each, "Each of GONGGONG_WEBHOOK_TARGETS") for each in given]


def _origin(given: str, setting: str) -> str:
    """Spelt as a browser spells an origin."""
    try:
        if _ORIGIN.fullmatch(given):
            return str(HttpUrl(given)).removesuffix("/")
    except ValueError:
        pass
    raise click.ClickException(
        f"{setting} must be http:// or https://, a host and perhaps a port, with no path or password. "
        "For example: https://chat.example.com"
    )


def trusted_proxies() -> list[Network]:
    given = os.environ.get("GONGGONG_TRUSTED_PROXIES") or ("127.0.0.0/8 ::1" if public_url() else "")
    try:
        return [ipaddress.ip_network(each, strict=False) for each in given.replace(",", " ").split()]
    except ValueError as error:
        raise click.ClickException(
            f"GONGGONG_TRUSTED_PROXIES must list addresses or networks, such as 172.16.0.0/12: {error}."
        ) from None


def hsts_seconds() -> int:
    """A day by default, so that a mistake passes. The browsers' preload list takes no domain with less than a year."""
    given = os.environ.get("GONGGONG_HSTS_SECONDS", "").strip() or "86400"
    if not re.fullmatch(r"[0-9]{1,9}", given):
        raise click.ClickException("GONGGONG_HSTS_SECONDS must be a number of seconds, such as 86400, or 0 for none.")
    return int(given)


def client_scheme(get_response: Handler) -> Handler:
    """Middleware, behind TLS. A request counts as plain HTTP, and is redirected, only if X-Forwarded-Proto says so.

    A proxy that says nothing would be redirected to itself for ever, and looks the same as a health check or a command
    that calls directly. Anyone is believed, since a false "http" gets its sender only the redirect.
    """

    def handle(request: HttpRequest) -> HttpResponse:
        outermost = request.META.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip().lower()
        request.META["HTTP_X_FORWARDED_PROTO"] = "http" if outermost == "http" else "https"
        return get_response(request)

    return handle


def client_address(get_response: Handler) -> Handler:
    """Middleware. Each proxy appends its caller to X-Forwarded-For, so only the end of that list can be believed."""

    def handle(request: HttpRequest) -> HttpResponse:
        callers = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        try:
            while callers and _is_proxy(request.META.get("REMOTE_ADDR", "")):
                request.META["REMOTE_ADDR"] = str(ipaddress.ip_address(callers.pop().strip()))
        except ValueError:
            pass  # the proxy's own address stays
        return get_response(request)

    return handle


def _is_proxy(peer: str) -> bool:
    address = ipaddress.ip_address(peer.removeprefix("::ffff:"))
    return any(address in network for network in settings.TRUSTED_PROXIES)
