"""Tells a provider's usage or rate limit from an agent's other errors. ACP has no word for one, or for when it ends."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_LIMIT = re.compile(
    r"(?<![\w.:/-])429(?![\w/-]|[.:]\d)|too many requests|resource[ _]exhausted|rate[ _-]?limit|usage[ _-]?limit"
    r"|\b(hit|reached) your [\w -]{0,30}limit|\b(hour|daily|weekly|session) limit (reached|exhausted)"
    r"|(?<!disk )quota[\w ]{0,20} (exceeded|exhausted)|(exceeded|exhausted) your [\w ]{0,20}(quota|capacity)"
    r"|waiting for API capacity|使用上限|速率限制|频率限制",
    re.IGNORECASE,
)
_LEAD = r"(?:\b(?:again|retry|retrying|resets?)\b|限额将在)"
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|h(?:ou)?rs?|d|days?)(?![a-z])"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONE = r"(?: ?\(?(?P<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT|Z\b|[a-z]+/[\w/+-]+))?"
_JUST_PASSED = timedelta(minutes=10)  # agents drop the seconds, so a time may be named when it has already come

_WAIT = re.compile(rf"{_LEAD} (?:in|after) (?P<amounts>(?:{_AMOUNT}(?:,? (?:and )?)?)+)", re.IGNORECASE)
_EPOCH = re.compile(r"(?:limit reached\||resets?_?at\\?\"?: ?)(?P<seconds>\d{10})\b", re.IGNORECASE)
_NUMERIC = re.compile(
    rf"{_LEAD} ?(?:at |on |after )?(?:(?P<year>\d{{4}})-)?(?P<month>\d\d)-(?P<day>\d\d)[ T]"
    rf"(?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?{_ZONE}",
    re.IGNORECASE,
)
_SPOKEN = re.compile(
    rf"{_LEAD} (?:at |on )?(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?"
    rf"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?:\s?(?P<half>[ap])m)?{_ZONE}",
    re.IGNORECASE,
)


def is_limit(words: str) -> bool:
    return bool(_LIMIT.search(words))


def reset_time(words: str, now: datetime) -> datetime | None:
    """When the words say that the limit ends. A time without a zone is this machine's, as the agent's are."""
    readers: list[tuple[re.Pattern[str], Callable[[re.Match[str], datetime], datetime]]]
    readers = [(_EPOCH, _from_epoch), (_WAIT, _after_wait), (_NUMERIC, _on_the_clock), (_SPOKEN, _on_the_clock)]
    for pattern, read in readers:
        if found := pattern.search(words):
            with suppress(ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
                return read(found, now).astimezone(UTC)
    return None


def _from_epoch(found: re.Match[str], _: datetime) -> datetime:
    return datetime.fromtimestamp(int(found["seconds"]), UTC)


def _after_wait(found: re.Match[str], now: datetime) -> datetime:
    amounts = re.findall(_AMOUNT, found["amounts"].lower())
    scale = (next(worth for start, worth in _SECONDS.items() if unit.startswith(start)) for _, unit in amounts)
    return now + timedelta(seconds=sum(float(count) * worth for (count, _), worth in zip(amounts, scale, strict=True)))


def _on_the_clock(found: re.Match[str], now: datetime) -> datetime:
    """The next such time, where the day or the year is left out."""
    said, zone = found.groupdict(), _zone(found["zone"])
    hour = int(said["hour"])
    if half := said.get("half"):
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    earliest = (now - _JUST_PASSED).astimezone(zone).replace(tzinfo=zone)  # without a zone, the system's rules apply
    at = earliest.replace(hour=hour, minute=int(said["minute"] or 0), second=int(said["second"] or 0), microsecond=0)
    if not (month := said["month"]):
        return at if at >= earliest else at + timedelta(days=1)
    number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
    at = at.replace(year=int(said["year"] or at.year), month=number, day=int(said["day"]))
    return at if said["year"] or at >= earliest - timedelta(days=1) else at.replace(year=at.year + 1)


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    if "/" in name:
        return ZoneInfo(name)
    if not (offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", name)):
        return UTC
    ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(ahead if offset[1] == "+" else -ahead)
