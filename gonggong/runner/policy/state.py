"""What a shell carries from one command to the next: its folder and its variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN

MAX_FOLDERS = 4
MAX_VARIABLES = 100
MAX_VALUE = 10_000


@dataclass(frozen=True)
class State:
    folders: frozenset[Path | None]  # it is in one of these; in none after `exit`
    variables: Mapping[str, str] = field(default_factory=dict)

    def with_variable(self, name: str, value: str) -> "State":
        if len(self.variables) >= MAX_VARIABLES and name not in (*self.variables, "HOME", "PWD"):
            return self
        return replace(self, variables={**self.variables, name: value if len(value) <= MAX_VALUE else UNKNOWN})

    def within(self, *folders: Path | None) -> "State":
        return replace(self, folders=frozenset(folders))

    def each_folder(self) -> list[Path | None]:
        return sorted(self.folders, key=str) or [None]


def either(*states: State) -> State:
    """What is still known when the shell may be in any of these states."""
    first, *others = [state for state in states if state.folders] or states
    if all(other == first for other in others):
        return first
    folders = first.folders.union(*(other.folders for other in others))
    variables = {}
    for name in set(first.variables).union(*(other.variables for other in others)):
        values = {state.variables.get(name, UNKNOWN) for state in (first, *others)}
        unknown = DOWNLOADED if any(DOWNLOADED in value for value in values) else UNKNOWN
        variables[name] = values.pop() if len(values) == 1 else unknown
    return State(frozenset([None]) if None in folders or len(folders) > MAX_FOLDERS else folders, variables)
