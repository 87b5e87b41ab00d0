"""Shells and other interpreters. Shell text is judged in turn; a script, or code in another language, is ordinary."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from gonggong.runner.policy import builds
from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.places import STREAM

_STDIN = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
_ACTIVATE = re.compile(r"(.*/)?\.?v?env/bin/activate")


def _shell(call: Call) -> None:
    valued = "-o -O --rcfile --init-file"
    args = list(call.args)
    options = Options([re.sub(r"^\+(?=\w)", "-", arg) for arg in args], valued, leading=True)
    operands = args[len(args) - len(options.operands) :]
    if options.has_exactly("--version") and not operands:
        return
    if not options.only("-c -l -e -u -x -v -n -s -o --login --norc --noprofile") or not set(options.values("-o")) <= {
        *("pipefail", "errexit", "nounset", "xtrace")
    }:
        call.note("policy_hidden")
    if call.name not in ("sh", "bash", "zsh", "dash"):
        call.note("policy_command")  # its syntax is only like the one that we read
    if options.has("-c"):
        call.runs_script(operands[0] if operands else UNKNOWN)
    elif operands and operands[0] not in _STDIN and not options.has("-s"):
        _script_file(call.given(operands))
    else:
        replace(call, stdin=None).runs_script(UNKNOWN if call.stdin is None else call.stdin)


def _source(call: Call) -> None:
    script = call.args[0] if call.args else "-"
    if _ACTIVATE.fullmatch(script) and call.place.is_inside(script):
        call.note("policy_build")
    elif script in _STDIN:
        call.runs_unseen(call.stdin or "")
    else:
        _script_file(call)


def _script_file(call: Call) -> None:
    script = call.args[0]
    call.note("policy_command")
    if UNKNOWN in script or STREAM.fullmatch(script):
        call.runs_unseen(script)
    call.place.mention(script)
    _touches(call.given(call.args[1:]))


def _touches(call: Call) -> None:
    for path in call.possible_paths():
        call.place.touch(path)


@dataclass(frozen=True)
class Interpreter:
    code: str  # options whose value is the program
    valued: str = ""

    def __call__(self, call: Call) -> None:
        if list(call.args) in (["--version"], ["-V"], ["-v"]) and call.stdin is None:
            return
        if (
            call.name.startswith("python")
            and call.args[:1] == ["-m"]
            and builds.is_project_tool("".join(call.args[1:2]))
        ):
            call.note("policy_build")
            call.runs(call.args[1:])
            return
        if list(call.args[:2]) == ["manage.py", "test"]:
            builds.RULES["pytest"](call)
            return
        options = Options(call.args, f"{self.code} {self.valued}", leading=True)
        programs = options.values(self.code)
        call.note("policy_build" if call.name == "node" and list(call.args[:1]) == ["--test"] else "policy_command")
        if programs:
            _touches(call.given(options.operands))
            # Code that is fed a download and evaluates something is most likely evaluating that.
            evaluates = call.stdin == DOWNLOADED and re.search(r"\b(exec|eval)\b", " ".join(programs))
            if evaluates or any(program.startswith(UNKNOWN) or DOWNLOADED in program for program in programs):
                call.runs_unseen(DOWNLOADED if evaluates else "".join(programs))
        elif options.has_exactly("--test"):
            for path in call.possible_paths():
                call.place.read(path)
        elif options.operands and options.operands[0] not in _STDIN and "--" not in call.args[:1]:
            _script_file(call.given(options.operands))
        elif call.stdin and (call.stdin.startswith(UNKNOWN) or DOWNLOADED in call.stdin):
            call.runs_unseen(call.stdin)
        else:
            _touches(call)


RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"], _shell),
    **dict.fromkeys(["source", "."], _source),
    **dict.fromkeys(["python", "pypy"], Interpreter("-c -m", "-W -X")),
    **dict.fromkeys(["node", "nodejs", "tsx"], Interpreter("-e --eval -p --print", "-r --require --import")),
    **dict.fromkeys(["perl", "ruby", "lua", "rscript", "osascript"], Interpreter("-e -E", "-I -M -r")),
    "php": Interpreter("-r", "-d"),
    "pwsh": Interpreter(""),
    "deno": lambda call: Interpreter("")(call.given(call.args[1:] if call.args[:1] == ["run"] else call.args)),
}
