"""Programs that run another program. They are looked through, and are never milder than what they run."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.variables import judge_assignment


@dataclass(frozen=True)
class Wrapper:
    flags: str = ""
    valued: str = ""
    operands: int = 0  # of its own, before the command
    code: str = "policy_read_only"  # what it is in itself
    folder: str = ""  # options that change the folder
    script: str = ""  # options whose value is shell text
    writes: str = ""
    joins: bool = False  # it hands its words to a shell

    def __call__(self, call: Call) -> None:
        call.note(self.code)
        call, options = self.unwrap(call)
        words = options.operands[self.operands :]
        if any(UNKNOWN in word for word in call.args[: len(call.args) - len(words)]):
            call.note("policy_hidden")
        if words[1:] and words[0] in self.script.split():  # as in `flock FILE -c TEXT`
            call.runs_script(words[1])
        elif self.joins:
            call.runs_script(" ".join(words))
        else:
            call.runs(words)

    def unwrap(self, call: Call) -> tuple[Call, Options]:
        valued = f"{self.valued} {self.folder} {self.script} {self.writes}"
        options = Options(call.args, valued, leading=True)
        if not options.only(f"{self.flags} {valued}"):  # then there is no telling where the command begins
            call.note("policy_hidden")
        for path in options.values(self.writes):
            call.place.edit(path)
        for folder in options.values(self.folder):
            call = call.at(call.place.enter(folder))
        for text in options.values(self.script):
            call.runs_script(text)
        return call, options


def _env(call: Call) -> None:
    wrapper = Wrapper("-i -0 -v --ignore-environment", "-u --unset -S --split-string", folder="-C --chdir")
    call, options = wrapper.unwrap(call)
    words = options.operands[options.operands[:1] == ["-"] :]
    if split := options.values("-S --split-string"):
        call.note("policy_hidden")
        call.runs_script(" ".join(["env", *split, shlex.join(words)]))
        return
    at = 0
    while at < len(words) and "=" in words[at]:
        name, _, value = words[at].partition("=")
        judge_assignment(call, name, value, exported=True)
        at += 1
    if at == len(words):
        call.note("policy_command")  # prints the environment, with its keys
    call.runs(words[at:])


def _command(call: Call) -> None:
    if not Options(call.args, leading=True).has("-v -V"):
        Wrapper("-p")(call)


def _xargs(call: Call) -> None:
    flags = "-0 --null -r --no-run-if-empty -t --verbose -x -i"
    call, options = Wrapper(flags, "-I -n -P -L -d -s -E -a --max-args --max-procs --delimiter").unwrap(call)
    for path in options.values("-a"):
        call.place.read(path)
    fed = UNKNOWN + (call.stdin or "")[:2] if UNKNOWN in (call.stdin or "") else UNKNOWN
    words = options.operands or ["echo"]
    if markers := options.values("-I") + ["{}"] * options.has("-i"):
        words = [word.replace(markers[-1] or "{}", fed) for word in words]
    else:
        words = [*words, fed]
    replace(call, stdin=None).runs(words)


def _trap(call: Call) -> None:
    call.note("policy_command")
    for text in Options(call.args, leading=True).operands[:1]:
        call.runs_script(text)


def _ordinary(flags: str = "", valued: str = "", operands: int = 0, script: str = "") -> Wrapper:
    return Wrapper(flags, valued, operands, "policy_command", script=script)


_DIGITS = " ".join(f"-{digit}" for digit in range(10))
_ESCALATE = Wrapper("-E -H -n -S -i -s -k", "-u -g --user", code="policy_privilege", script="-c --command")

RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(["sudo", "sudoedit", "doas", "su", "pkexec", "runuser", "run0", "gosu", "setpriv"], _ESCALATE),
    **dict.fromkeys(["chroot", "nsenter", "setcap", "visudo"], _ESCALATE),
    **dict.fromkeys(["builtin", "noglob", "nocorrect"], Wrapper()),
    **dict.fromkeys(["busybox", "toybox", "unbuffer", "chronic"], _ordinary()),
    **dict.fromkeys(
        ["timeout", "gtimeout"], Wrapper("-v --foreground --preserve-status", "-k -s --signal --kill-after", 1)
    ),
    "env": _env,
    "command": _command,
    "xargs": _xargs,
    "trap": _trap,
    "eval": Wrapper(joins=True, code="policy_command"),
    "exec": Wrapper("-c -l"),
    "time": Wrapper("-p -v -l -a", "-f --format", writes="-o --output"),
    "nice": Wrapper(_DIGITS, "-n --adjustment"),
    "ionice": Wrapper("-t", "-c -n"),
    "stdbuf": Wrapper("", "-i -o -e"),
    "nohup": _ordinary(),
    "setsid": _ordinary("-f -w -c"),
    "caffeinate": _ordinary("-d -i -m -s -u", "-t -w"),
    "taskset": _ordinary("-c -a", operands=1),
    "flock": _ordinary("-n -s -x -u -o", "-w -E", 1, script="-c --command"),
    "script": _ordinary("-q -e -f -a", operands=1, script="-c --command"),
    "strace": _ordinary("-f -c -t -T -y -q", "-e -o -s -p"),
    "xvfb-run": _ordinary("-a --auto-servernum", "-s -n --server-args"),
    "watch": Wrapper("-d -t -g -e -c", "-n --interval", code="policy_command", joins=True),
}
