"""Limits how often a changing thing is reported."""

import asyncio
from collections.abc import Callable


class Pacer:
    """Sends the first change at once, and merges those that follow within `seconds`."""

    def __init__(self, seconds: float, send: Callable[[], None]) -> None:
        self._seconds = seconds
        self._send = send
        self._changed = False
        self._pause: asyncio.TimerHandle | None = None

    def changed(self) -> None:
        self._changed = True
        if self._pause is None:
            self.flush()

    def flush(self) -> None:
        """Sends what is waiting, if anything is."""
        if self._pause:
            self._pause.cancel()
            self._pause = None
        if self._changed:
            self._changed = False
            self._pause = asyncio.get_running_loop().call_later(self._seconds, self.flush)
            self._send()
