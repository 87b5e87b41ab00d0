"""Splits a program's arguments into options and operands, the way getopt and git do."""

from collections.abc import Sequence


class Options:
    """`valued` lists the options that take a value. With `leading`, options end at the first operand."""

    def __init__(self, args: Sequence[str], valued: str = "", *, leading: bool = False) -> None:
        self.given: list[tuple[str, str | None]] = []
        self.operands: list[str] = []
        takers = valued.split()
        at = 0
        while at < len(args):
            arg, following = args[at], args[at + 1] if at + 1 < len(args) else ""
            at += 1
            if arg == "--":
                break
            if arg.startswith("--"):
                name, equals, value = arg.partition("=")
                if equals:
                    self.given.append((name, value))
                else:
                    # What looks abbreviated may be a flag in its own right, so its neighbour counts both ways.
                    self.given.append((name, following if _among(name, takers) else None))
                    at += name in takers
            elif arg.startswith("-") and arg != "-":
                for index, letter in enumerate(arg[1:], 2):
                    if f"-{letter}" in takers:
                        self.given.append((f"-{letter}", arg[index:] or following))
                        at += not arg[index:]
                        break
                    self.given.append((f"-{letter}", None))
            else:
                self.operands.append(arg)
                if leading:
                    break
        self.operands += args[at:]

    def has(self, names: str) -> bool:
        """Whether one of them may be meant: `--forc` counts as `--force`. For options that make things graver."""
        wanted = names.split()
        return any(_among(name, wanted) for name, _ in self.given)

    def has_exactly(self, names: str) -> bool:
        return not {name for name, _ in self.given}.isdisjoint(names.split())

    def only(self, names: str) -> bool:
        return {name for name, _ in self.given} <= set(names.split())

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if value is not None and _among(name, wanted)]

    def values_except(self, names: str) -> list[str]:
        unwanted = names.split()
        return [value for name, value in self.given if value and name not in unwanted]


def _among(name: str, names: list[str]) -> bool:
    return name in names or (name.startswith("--") and any(full.startswith(name) for full in names))
