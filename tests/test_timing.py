from datetime import UTC, datetime, timedelta

import pytest

from gonggong.schedules.timing import Timing, read_timing
from gonggong.system.errors import Refusal

NOW = datetime(2030, 1, 4, 12, tzinfo=UTC)  # a Friday


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "at", "first"),
    [
        ("0 9 * * 1-5", "", "2030-01-07 01:00"),
        ("　０　９ ＊ ＊ mon-fri ", "", "2030-01-07 01:00"),
        ("@daily", "", "2030-01-04 16:00"),
        ("*/5 * * * *", "", "2030-01-04 12:05"),
        ("0 0 29 2 *", "", "2032-02-28 16:00"),
        ("", "2030-01-05 09：00", "2030-01-05 01:00"),
        ("", "2030-01-05T09:00Z", "2030-01-05 09:00"),
    ],
)
def test_timings_as_people_type_them(cron, at, first):
    assert read_timing("Asia/Shanghai", cron, at, NOW).next_after(NOW) == utc(first)


@pytest.mark.parametrize(
    ("cron", "at", "code"),
    [
        ("0 0 9 * * *", "", "cron_five_fields"),
        ("1," * 10**6, "", "cron_five_fields"),
        ("60 9 * * *", "", "cron_bad_minute"),
        ("0 24 * * *", "", "cron_bad_hour"),
        ("0 0 31 2 *", "", "cron_bad_day_of_month"),
        ("0 0 1 13 *", "", "cron_bad_month"),
        ("0 0 * * 周一", "", "cron_bad_day_of_week"),
        ("*/7 * * * *", "", "cron_too_often"),  # from 56 to 0
        ("0,58 0,23 * * *", "", "cron_too_often"),
        ("0 0 */30 2 1#2", "", "cron_never_fires"),
        ("", "2030-01-04T19:59", "schedule_time_past"),
        ("", "2050-01-01", "schedule_time_far"),
        ("", "0001-01-01", "schedule_time_unreadable"),
        ("", "tomorrow", "schedule_time_unreadable"),
        ("@daily", "2030-02-01", "schedule_cron_or_at"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause(cron, at, code):
    with pytest.raises(Refusal) as refused:
        read_timing("Asia/Shanghai", cron, at, NOW)
    assert refused.value.code == code


@pytest.mark.parametrize(
    ("cron", "day", "firings"),
    [
        ("30 2 * * *", "2030-03-10", ["07:00"]),  # the hour that is left out: at its end
        ("30 1 * * *", "2030-11-03", ["05:30"]),  # the hour that comes twice: the first time
        ("30 * * * *", "2030-11-03", ["04:30", "05:30", "06:30", "07:30"]),
    ],
)
def test_a_clock_change_neither_loses_nor_doubles_a_firing_whenever_it_is_asked(cron, day, firings):
    timing, start = Timing("America/New_York", cron), utc(f"{day} 04:00")
    found = {timing.next_after(start + timedelta(minutes=minutes)) for minutes in range(0, 240, 5)}
    assert sorted(f"{each:%H:%M}" for each in found if each < start + timedelta(hours=4)) == firings
