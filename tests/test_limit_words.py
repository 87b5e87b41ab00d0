import re
import time
from datetime import UTC, datetime

import pytest

from gonggong.runner.habits import HABITS
from gonggong.runner.limits import is_limit, reset_time

NOW = datetime(2026, 12, 26, 9, 40, tzinfo=UTC)  # 17:40 on this machine


@pytest.fixture(autouse=True)
def in_shanghai(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("words", "resets"),
    [
        ("You've hit your 5-hour limit · resets 11:49am (UTC)", "2026-12-26 11:49:00"),
        ("You've hit your limit · resets 12:50am (Europe/Berlin)", "2026-12-26 23:50:00"),
        ("You've hit your weekly limit · resets Jan 2, 3pm (America/New_York)", "2027-01-02 20:00:00"),
        ("Claude AI usage limit reached|1798300800", "2026-12-26 16:00:00"),
        ("You’ve hit your usage limit. Purchase more credits or try again at 12:05 PM.", "2026-12-27 04:05:00"),
        ("You’ve hit your usage limit. Try again at 5:39 PM.", "2026-12-26 09:39:00"),  # not tomorrow's
        ("You’ve hit your usage limit. Try again at Dec 29th, 2026 8:15 AM.", "2026-12-29 00:15:00"),
        ("API Error: Request rejected (429) · Please try again in 2h0m5s.", "2026-12-26 11:40:05"),
        ("Rate limit reached. Please try again in 3000ms.", "2026-12-26 09:40:03"),
        ("Usage limit reached. It will reset in 1 day 2 hours.", "2026-12-27 11:40:00"),
        ("You exceeded your current quota. Please retry in 90.5s.", "2026-12-26 09:41:30"),
        ("Your quota has been exhausted. It will reset at 12-26 16:50:00 UTC.", "2026-12-26 16:50:00"),
        ("rate_limit_error: resets at 2026-12-27T00:50:00+09:00", "2026-12-26 15:50:00"),
        ("已达到 5 小时的使用上限。您的限额将在 2026-12-26 20:00:00 重置。", "2026-12-26 12:00:00"),
        ("exceeded retry limit, last status: 429 Too Many Requests", None),
        ("Rate limit exceeded. Try again later.", None),
        ("usage limit: resets 25:61 (Nowhere/Land)", None),
        ("usage limit: resets in 999999999 days", None),
    ],
)
def test_a_limit_and_its_end_are_read(words, resets):
    found = reset_time(words, NOW)
    assert (is_limit(words), found and f"{found:%Y-%m-%d %H:%M:%S}") == (True, resets)


@pytest.mark.parametrize(
    "words",
    [
        "connect ECONNREFUSED 127.0.0.1:429",
        "request req_429_a failed after 429.5 ms",
        "exceeded retry limit, last status: 500 Internal Server Error",
        "prompt is too long: it exceeds the context limit",
        "402 Insufficient Balance",
        "write failed: Disk quota exceeded",
    ],
)
def test_other_errors_are_no_limits(words):
    assert not is_limit(words)


def test_qwens_log_names_the_end_of_its_wait():
    """Qwen Code writes this 30 seconds into a wait, too late for the tests with real agents."""
    line = "[qwen-code] Waiting for API capacity... attempt 1, retry in 7170s"
    said = re.search(HABITS["qwen-code"].limit_log, line)[1]
    assert (is_limit(said), (reset_time(said, NOW) - NOW).total_seconds()) == (True, 7170)
