"""The commands that change the shell itself. Each gives the shell's state after it has succeeded."""

import os
from collections.abc import Callable
from pathlib import Path

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.state import State
from gonggong.runner.policy.variables import judge_assignment


def _cd(call: Call, state: State) -> State:
    operands = Options(call.args).operands
    target = operands[0] if operands else state.variables.get("HOME", str(Path.home()))
    if call.name == "popd" or (call.name == "pushd" and not operands) or len(operands) > 1 or target[:1] in ("-", "+"):
        target = UNKNOWN
    if not (real := call.place.mention(target)):
        return state.within(None)
    if not call.place.is_inside(target):
        call.place.found.note("policy_run_outside", str(real[0]))
    # A shell remembers the way it came, so `cd link; cd ..` is back at the start, unless -P was given.
    walked = Path(os.path.normpath(Path(call.place.folder or "/", target)))
    return state.within(walked, *real)


def _declare(call: Call, state: State) -> State:
    options = Options(call.args)
    if not options.only("-x -r -a -g -v"):
        call.note("policy_hidden")
    if not options.operands:
        call.note("policy_command")  # lists the environment
    for operand in options.operands:
        name, equals, value = operand.partition("=")
        if not equals:
            value = state.variables.get(name, UNKNOWN)
        judge_assignment(call, name, value, exported=call.name == "export" or options.has("-x"))
        state = state.with_variable(name, value if call.name == "export" and equals else UNKNOWN)
    return state


def _read(call: Call, state: State) -> State:
    options = Options(call.args, "-d -i -n -N -p -t -u" if call.name == "read" else "")
    if options.has("-C"):
        call.note("policy_hidden")
    for name in options.operands or ["REPLY"]:
        judge_assignment(call, name, UNKNOWN, exported=False)
        state = state.with_variable(name, UNKNOWN + (call.stdin or "")[:2])
    return state


def _set(call: Call, state: State) -> State:
    switches = ("pipefail", "errexit", "nounset", "xtrace")
    if not call.args:
        call.note("policy_command")
    elif not all(arg in switches or (arg[:1] in "-+" and set(arg[1:]) <= set("eEuxvo")) for arg in call.args):
        call.note("policy_hidden")
    return state


def _exit(call: Call, state: State) -> State:
    return state.within()


BUILTINS: dict[str, Callable[[Call, State], State]] = {
    **dict.fromkeys(["cd", "pushd", "popd"], _cd),
    **dict.fromkeys(["export", "declare", "typeset", "local", "readonly"], _declare),
    **dict.fromkeys(["read", "unset", "mapfile", "readarray"], _read),
    "set": _set,
    "exit": _exit,
}
