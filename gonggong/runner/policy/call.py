"""One program with its arguments, as the rules for each kind of program see it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN
from gonggong.runner.policy.places import Place

_LEAVES_OUT = re.compile(r"--?(exclude|ignore|skip|prune)[\w-]*|-[xI]")


@dataclass(frozen=True)
class Call:
    name: str
    args: Sequence[str]
    place: Place
    stdin: str | None  # the text that it is fed, if it is fed any
    judge_words: Callable[["Call", Sequence[str]], None]
    judge_script: Callable[["Call", str], object]

    def note(self, code: str) -> None:
        self.place.found.note(code)

    def at(self, place: Place) -> "Call":
        return replace(self, place=place)

    def given(self, args: Sequence[str]) -> "Call":
        return replace(self, args=args)

    def runs(self, words: Sequence[str]) -> None:
        if words:
            self.judge_words(self, words)

    def runs_script(self, text: str) -> None:
        self.judge_script(self, text)

    def runs_unseen(self, text: str) -> None:
        self.note("policy_runs_download" if DOWNLOADED in text else "policy_hidden")

    def may_hide_options(self) -> bool:
        return any(arg.startswith(UNKNOWN) or (arg.startswith("-") and UNKNOWN in arg) for arg in self.args)

    def possible_paths(self) -> list[str]:
        """Each word that could name a file, for a program whose options we do not know."""
        paths = []
        for before, arg in zip(["", *self.args], self.args, strict=False):
            name, equals, value = arg.partition("=")
            if _LEAVES_OUT.fullmatch(before) or (equals and _LEAVES_OUT.fullmatch(name)):
                continue
            if not arg.startswith("-"):
                paths.append(arg.removeprefix("@"))
            elif not arg.startswith("--") and not equals:
                paths.append(arg[2:])
            paths.append(value.removeprefix("@"))
        return [path for path in paths if path]
