"""Calls as they are logged, and how they are refused."""

import time
from dataclasses import dataclass, field

MALFORMED, CLOSED, STALE = -1, -2, -14
OVERTAKEN = "the context_token of an earlier message"


class Refused(Exception):
    """`reason` is for the test; the caller gets only `errmsg`. With no code it is an HTTP error."""

    def __init__(self, code, reason, *, status=200, errmsg=None):
        super().__init__(reason)
        self.code, self.status, self.errmsg = code, status, reason if errmsg is None else errmsg


def require(condition, reason, code=MALFORMED, **more):
    if not condition:
        raise Refused(code, reason, **more)


@dataclass
class Call:
    kind: str
    query: dict
    request: object = field(repr=False)
    body: dict | bytes = field(default_factory=dict, repr=False)
    phone: object = field(default=None, repr=False)
    code: int | None = None  # None until it is answered
    reason: str = ""
    injected: bool = False
    at: float = field(default_factory=time.monotonic)

    @property
    def is_open(self):
        transport = self.request.transport
        return self.code is None and transport is not None and not transport.is_closing()
