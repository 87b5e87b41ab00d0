"""Where a platform is. Only the operator can move it, and addresses that it hands us must lead back to it."""

import os
from collections.abc import Collection
from urllib.parse import urlsplit

from gonggong.bridges.contract.failures import Failure

PLAIN = {"ws": "http", "wss": "https"}


def moved_to(platform: str) -> str:
    return os.environ.get(f"GONGGONG_{platform.upper()}_URL", "").rstrip("/")


def base_url(platform: str, usual: str) -> str:
    return moved_to(platform) or usual


def trusted(platform: str, url: str, domains: Collection[str]) -> str:
    """The address, if it is encrypted and under one of the platform's domains, or at the operator's own."""
    try:
        parts, own = urlsplit(url), urlsplit(moved_to(platform))
        scheme, host, port = PLAIN.get(parts.scheme, parts.scheme), parts.hostname or "", parts.port
    except ValueError:
        raise Failure("im_foreign_host", host="?") from None
    if own.netloc:
        allowed = (scheme, host, port) == (own.scheme, own.hostname, own.port)
    else:
        allowed = scheme == "https" and any(f".{host}".endswith(f".{domain}") for domain in domains)
    if not allowed or "@" in parts.netloc or "\\" in parts.netloc:
        raise Failure("im_foreign_host", host=host)
    return url
