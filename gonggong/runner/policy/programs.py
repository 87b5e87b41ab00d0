"""Finds the rules for a program. One that has none is ordinary, and may touch whatever it is given."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from gonggong.runner.policy import builds, files, git, interpreters, readers, search, wrappers
from gonggong.runner.policy.builtins import BUILTINS
from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options

DOWNLOADERS = frozenset(["curl", "wget", "fetch", "http", "https", "xh", "aria2c", "nc", "ncat", "netcat", "socat"])
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/sbin", "/usr/sbin")
_DISK_TOOLS = re.compile(r"mkfs(\..+)?|newfs(_.+)?|mke2fs|mkswap|wipefs|blkdiscard|[cs]?fdisk|s?gdisk|parted")
# They change what later words mean. The keywords arrive here only where the parser missed a construct.
_TWISTERS = (
    *("alias", "hash", "enable", "shopt", "setopt", "unsetopt", "bind", "fc", "let", "getopts", "parallel"),
    *("coproc", "!", "{", "}", "if", "then", "elif", "else", "do", "while", "until", "for", "repeat", *BUILTINS),
)
_OFTEN_WRAPPED = ("git", "rm", "sudo", "sh", "bash")


def judge_words(caller: Call, words: Sequence[str]) -> None:
    found = caller.place.found
    folder, slash, spelled = words[0].rpartition("/")
    name = spelled.lower()  # macOS finds `rm` under `RM`
    call = replace(caller, name=name, args=words[1:])
    found.spend(len(words) // 8)
    found.commands += [list(words), [name, *call.args]]
    with found.deeper():
        if UNKNOWN in words[0]:
            call.runs_unseen(words[0])
        if list(words[:2]) == ["gonggong", "bot"]:
            for path in Options(call.args, "--file --image").values("--file --image"):
                call.place.mention(path)
            return
        if not call.place.is_inside():
            found.note("policy_run_outside", str(call.place.folder or UNKNOWN))
        if slash and folder not in _SYSTEM_FOLDERS:
            call.place.mention(words[0])
            own_tool = builds.is_project_tool(name) and call.place.is_inside(folder or "/")
            call.note("policy_build" if own_tool else "policy_command")
        elif name != spelled:
            call.note("policy_command")
        if name in DOWNLOADERS:
            found.downloads += 1
        _rules_for(name)(call)


def _rules_for(name: str) -> Callable[[Call], None]:
    if _DISK_TOOLS.fullmatch(name):
        return lambda call: call.note("policy_device")
    if name.startswith("git-"):
        return lambda call: call.runs(["git", name.removeprefix("git-"), *call.args])
    return _RULES.get(name) or _RULES.get(name.rstrip("0123456789.")) or _unknown


def _unknown(call: Call) -> None:
    call.note("policy_command")
    for path in call.possible_paths():
        call.place.touch(path)
    # It may be a wrapper that we have not heard of, unless those are the names of packages.
    if Options(call.args).operands[:1] not in (["install"], ["add"], ["upgrade"]):
        call.runs(next((call.args[at:] for at, arg in enumerate(call.args[:-1]) if arg in _OFTEN_WRAPPED), []))


def _twister(call: Call) -> None:
    call.note("policy_hidden")
    call.runs(call.args)


def _download(call: Call) -> None:
    outputs = "-O --output-document -P" if call.name == "wget" else "-o --output --output-dir"
    _unknown(call)
    for path in Options(call.args, f"{outputs} -X -H -d -u -A").values(outputs):
        if path != "-":
            call.place.edit(path)


_RULES: dict[str, Callable[[Call], None]] = {
    **readers.RULES,
    **search.RULES,
    **files.RULES,
    **builds.RULES,
    **wrappers.RULES,
    **interpreters.RULES,
    **dict.fromkeys(_TWISTERS, _twister),
    **dict.fromkeys(["curl", "wget"], _download),
    "git": git.judge_git,
}
