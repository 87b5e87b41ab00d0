"""What each of the platform's error codes means for the core."""

import re
from collections.abc import Collection

import httpx

from gonggong.bridges.contract.failures import ContentRefused, Failure, Screened, SignedOut, TryLater

BAD_TOKEN = {99991661, 99991663, 99991664, 99991665, 99991666, 99991668}
SCOPE_MISSING = {99991672, 230027}
BOT_DISABLED = {230006, 11205}
TARGET_GONE = {230011, 230019, 230071, 230110, 99992354}
STREAM_CLOSED = {200850, 300309}
STALE_SEQUENCE = {300317}
ALREADY_DONE = {200770}
NO_IMAGE = {234006, 234011, 234039}

MEANINGS: list[tuple[Collection[int], type[Failure], str]] = [
    ({10003, 10014, 10015, 1000040345}, SignedOut, "feishu_bad_credentials"),
    ({1, 1000040343, 230049, 200810, *BAD_TOKEN, *STALE_SEQUENCE}, TryLater, "feishu_busy"),
    ({99991400, 230020}, TryLater, "feishu_rate_limited"),
    ({99991403}, Failure, "feishu_quota_spent"),
    (SCOPE_MISSING, Failure, "feishu_scope_refused"),
    (BOT_DISABLED, Failure, "feishu_bot_disabled"),
    ({230002, 232011}, Failure, "feishu_not_in_chat"),
    ({232009}, Failure, "feishu_chat_dissolved"),
    ({230013}, Failure, "feishu_person_unavailable"),
    ({230035}, Failure, "feishu_muted"),
    ({230053}, Failure, "feishu_opted_out"),
    (TARGET_GONE, Failure, "feishu_message_gone"),
    ({230009, 230031, 200750}, Failure, "feishu_too_old"),
    ({230025, 200860, 300305, 230099, 200220}, ContentRefused, "feishu_card_refused"),
    ({230022, 230028}, Screened, "feishu_screened"),
    ({234006, 234037}, Failure, "feishu_file_too_large"),
    ({234010}, Failure, "feishu_file_empty"),
]
SCOPE = re.compile(r"\b[a-z]+:[a-z_.:]*[a-z]")


def failure_for(code: int, message: str, response: httpx.Response, console: str) -> Failure:
    """`console` is the app's page on the Open Platform."""
    passing = response.status_code == 429 or response.is_server_error
    unknown = (TryLater, "feishu_busy") if passing else (Failure, "feishu_refused")
    kind, reason = next(((kind, reason) for codes, kind, reason in MEANINGS if code in codes), unknown)
    params = {"error": str(code), "detail": message[:200], "url": console}
    if code in SCOPE_MISSING:
        scope = next(iter(SCOPE.findall(message)), "")
        params |= {"scope": scope or "?", "url": f"{console}/auth?q={scope}"}
    failure = kind(reason, **params)
    if isinstance(failure, TryLater):
        reset = response.headers.get("x-ogw-ratelimit-reset", "")
        failure.after(min(int(reset), 3600) if reset.isdecimal() else 1)
    return failure
