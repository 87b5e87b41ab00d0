"""When a schedule fires."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from gonggong.system.errors import Refusal
from gonggong.system.time_zones import is_time_zone

MIN_MINUTES = 5
MAX_CRON = 200  # characters
MAX_AHEAD = timedelta(days=3653)  # ten years, with their leap days
FIELDS = ["minute", "hour", "day-of-month", "month", "day-of-week"]  # as cronsim's errors name them
NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


@dataclass(frozen=True)
class Timing:
    time_zone: str
    cron: str = ""
    at: datetime | None = None

    def following(self, moment: datetime, count: int) -> list[datetime]:
        return list(islice((each for each in self._firings(moment) if each > moment), count))

    def next_after(self, moment: datetime) -> datetime | None:
        return next(iter(self.following(moment, 1)), None)

    def _firings(self, moment: datetime) -> Iterator[datetime]:
        """In UTC, since two times in one zone compare by the wall clock, even in an hour that it repeats."""
        times = [self.at] if self.at else CronSim(self.cron, moment.astimezone(ZoneInfo(self.time_zone)))
        return (each.astimezone(UTC) for each in times)

    def written(self, moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(self.time_zone)):%Y-%m-%d %H:%M} ({self.time_zone})"


def read_timing(time_zone: str, cron: str, at: str, now: datetime) -> Timing:
    """As people and agents type them. A time without an offset is in the zone."""
    cron, at = (" ".join(unicodedata.normalize("NFKC", text[: MAX_CRON + 1]).split()) for text in (cron, at))
    if not is_time_zone(time_zone):
        raise Refusal(400, "no_such_time_zone")
    if bool(cron) == bool(at):
        raise Refusal(400, "schedule_cron_or_at")
    timing = Timing(time_zone, at=_read_time(at, time_zone, now)) if at else Timing(time_zone, _read_cron(cron, now))
    if not timing.next_after(now):
        raise Refusal(400, "cron_never_fires", cron=cron)
    return timing


def _read_time(text: str, time_zone: str, now: datetime) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(time_zone))).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Refusal(400, "schedule_time_unreadable", text=text) from None
    if moment <= now:
        raise Refusal(400, "schedule_time_past", now=Timing(time_zone).written(now))
    if moment > now + MAX_AHEAD:
        raise Refusal(400, "schedule_time_far")
    return moment


def _read_cron(text: str, now: datetime) -> str:
    cron = NICKNAMES.get(text.lower(), text)
    if len(cron) > MAX_CRON or len(cron.split()) != len(FIELDS):
        raise Refusal(400, "cron_five_fields", limit=MAX_CRON)
    try:
        parsed = CronSim(cron, now)
    except CronSimError as error:
        index = FIELDS.index(str(error).removeprefix("Bad "))
        raise Refusal(400, f"cron_bad_{FIELDS[index].replace('-', '_')}", value=cron.split()[index]) from None
    minutes = sorted(hour * 60 + minute for hour in parsed.hours for minute in parsed.minutes)
    if any(later - earlier < MIN_MINUTES for earlier, later in pairwise([*minutes, minutes[0] + 24 * 60])):
        raise Refusal(400, "cron_too_often", minutes=MIN_MINUTES)
    return cron
