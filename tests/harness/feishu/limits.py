"""The platform's sizes, rates and deadlines. A test may change any of them, for one app or for all."""

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from tests.harness.feishu.errors import Refused

KB, MB, DAY = 1024, 1024 * 1024, 86400


@dataclass(slots=True)
class Limits:
    text_bytes: int = 150 * KB
    card_bytes: int = 30 * KB
    card_elements: int = 200
    card_tables: int = 5
    image_bytes: int = 10 * MB
    file_bytes: int = 30 * MB
    download_bytes: int = 100 * MB
    edits: int = 20
    connections: int = 50

    chat_per_second: float = 5
    patches_per_second: float = 5
    card_per_second: float = 10
    app_per_second: float = 50
    app_per_minute: float = 1000
    monthly_calls: float = math.inf

    token_seconds: int = 7200
    uuid_seconds: float = 3600
    recall_seconds: float = DAY
    card_seconds: float = 14 * DAY
    stream_seconds: float = 600
    qr_seconds: int = 600
    ack_seconds: float = 3

    # Shorter than the platform's, so that no test waits: it has (15 s, 5 min, 1 h, 6 h), 120 s, 30 s and 5 s.
    retry_delays: tuple = (0.5, 1, 2, 4)
    reconnect_seconds: int = 1
    reconnect_nonce: int = 0
    poll_seconds: int = 1

    ping_seconds: int = 120
    frame_bytes: int = 64 * KB

    def lift_rates(self):
        self.chat_per_second = self.patches_per_second = self.card_per_second = math.inf
        self.app_per_second = self.app_per_minute = math.inf


class Rates:
    """Sliding windows. A refused call does not count."""

    def __init__(self):
        self.windows = defaultdict(deque)

    def spend(self, key, most, code, seconds=1):
        now, window = time.monotonic(), self.windows[key, seconds]
        while window and window[0] <= now - seconds:
            window.popleft()
        if len(window) >= most:
            raise Refused(code, reset=math.ceil(window[0] + seconds - now) if window else seconds)
        window.append(now)
