"""The words added to a run that its agent has not been given yet."""

import asyncio
from collections import deque

from gonggong.protocol.orders import Append


class Appends:
    def __init__(self) -> None:
        self._keys: set[str] = set()
        self.waiting: deque[Append] = deque()
        self.arrived = asyncio.Event()
        self.interrupting = asyncio.Event()  # set while any that waits is not a steer

    def add(self, append: Append) -> None:
        if append.key not in self._keys:
            self._keys.add(append.key)
            self.waiting.append(append)
            self.arrived.set()
            if not append.steer:
                self.interrupting.set()

    def pop(self) -> Append:
        append = self.waiting.popleft()
        if all(other.steer for other in self.waiting):
            self.interrupting.clear()
        return append
