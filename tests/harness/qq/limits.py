"""QQ's windows, counts and sizes, and what it allows a bot. A test may change any of them, for one bot or for all."""

import math
from dataclasses import dataclass


@dataclass(slots=True)
class Limits:
    group_window: float = 300
    group_replies: int = 5
    direct_window: float = 3600
    direct_replies: int = 4
    proactive_a_minute: float = 20  # to one chat
    proactive_a_day: float = 1000
    bot_proactive_a_minute: float = 30
    gateway_lookups: float = 10  # a burst; then 2 a minute
    click_seconds: float = 3
    recall_seconds: float = 120
    token_seconds: float = 7200
    heartbeat_seconds: float = 45
    text_units: int = 4000

    intents: int = 1 << 12 | 1 << 25 | 1 << 26 | 1 << 30
    markdown: bool = True
    keyboards: bool = True
    links: bool = True

    inline_bytes: int = 5_000_000
    block_bytes: int = 5 * 1024 * 1024
    first_part: int = 0  # the wiki's; the vendor's Python client counts from 1

    def lift_rates(self):
        self.proactive_a_minute = self.bot_proactive_a_minute = self.gateway_lookups = math.inf
