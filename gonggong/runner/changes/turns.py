"""Gives a directory, and all that is in it, to one user at a time, in the order of asking."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(eq=False)
class Claim:
    path: Path
    by_run: bool
    granted: asyncio.Event = field(default_factory=asyncio.Event)

    def overlaps(self, path: Path) -> bool:
        return self.path.is_relative_to(path) or path.is_relative_to(self.path)


class Turns:
    def __init__(self) -> None:
        self._claims: list[Claim] = []

    def claim(self, path: Path, *, by_run: bool = False) -> Claim:
        """Release it in the end, whether it was granted or not."""
        self._claims.append(claim := Claim(path, by_run))
        self._grant()
        return claim

    def release(self, claim: Claim) -> None:
        self._claims.remove(claim)
        self._grant()

    def has_run_in(self, path: Path) -> bool:
        return any(claim.by_run and claim.overlaps(path) for claim in self._claims)

    def _grant(self) -> None:
        for place, claim in enumerate(self._claims):
            if not claim.granted.is_set() and not any(other.overlaps(claim.path) for other in self._claims[:place]):
                claim.granted.set()
