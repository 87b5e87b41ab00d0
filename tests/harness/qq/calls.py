"""Calls as they are logged, and how they are refused."""

import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone

MALFORMED = 40034001


class Refused(Exception):
    """With no code it is an HTTP error."""

    def __init__(self, code, reason, status=400):
        super().__init__(reason)
        self.code, self.status = code, status


def require(condition, reason, code=MALFORMED, status=400):
    if not condition:
        raise Refused(code, reason, status)


@dataclass
class Call:
    kind: str
    request: object = field(repr=False)
    body: dict | bytes = field(default_factory=dict, repr=False)
    bot: object = field(default=None, repr=False)
    chat: object = field(default=None, repr=False)
    code: int | None = None  # None until it is answered
    reason: str = ""
    injected: bool = False
    at: float = field(default_factory=time.monotonic)


def openid():
    return secrets.token_hex(16).upper()


def timestamp():
    return datetime.now(timezone(timedelta(hours=8))).isoformat(timespec="seconds")
