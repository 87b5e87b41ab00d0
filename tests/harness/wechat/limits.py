"""The platform's windows, counts and sizes. A test may change any of them, for one phone or for all."""

import math
from dataclasses import dataclass


@dataclass(slots=True)
class Limits:
    window_seconds: float = 86400
    sends_per_message: float = 10
    sends_per_second: float = 2
    needs_context_token: bool = True
    text_units: int = 4000
    oldest_client: tuple = (2, 0, 0)

    poll_seconds: float = 35
    batch: int = 50
    pin_tries: int = 3
    tells_ids: bool = True  # or else a send is answered with {}
    full_upload_urls: bool | str = True  # or else only `upload_param`; a string is an address to give instead

    def lift_rates(self):
        self.sends_per_second = math.inf
