"""Programs that only read, unless one of their options says otherwise."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.variables import RUNS_AS_SUBSCRIPT, judge_helper


@dataclass(frozen=True)
class Reader:
    """Lists of options. Any operand or value that is not known to be text is taken for a path."""

    text: str = ""
    reads: str = ""
    writes: str = ""
    runs: str = ""
    beyond: str = ""  # with these it reaches files that the command does not name
    pattern_unless: str | None = None  # the first operand is a pattern, unless one of these is given
    second_is_output: bool = False

    def __call__(self, call: Call) -> None:
        options = Options(call.args, f"{self.text} {self.reads} {self.writes} {self.runs}")
        paths = options.operands
        if self.pattern_unless is not None and not options.has(self.pattern_unless):
            paths = paths[1:]
        if options.has(self.beyond) or call.may_hide_options():
            call.note("policy_command")
        for path in options.values(self.writes) + (paths[1:] if self.second_is_output else []):
            call.place.edit(path)
        for path in (paths or ["."]) + options.values_except(f"{self.text} {self.writes} {self.runs}"):
            call.place.read(path)
        for command in options.values(self.runs):
            judge_helper(call, command)


_LISTED = "--files0-from"
_MATCHING = "-e --regexp -A -B -C -m --max-count --context --after-context --before-context"
_GREP = Reader(
    text=f"{_MATCHING} -d -D --include --exclude --exclude-dir --label",
    reads="-f --file --exclude-from",
    beyond="-R -S --dereference-recursive",
    pattern_unless="-e --regexp -f --file",
)
_READERS = {
    **dict.fromkeys(["cat", "tac", "rev", "nl", "paste", "comm", "cmp", "fold", "expand", "od", "strings"], Reader()),
    **dict.fromkeys(["readlink", "realpath", "column", "df"], Reader()),
    **dict.fromkeys(["md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "cksum"], Reader(beyond="-c --check")),
    **dict.fromkeys(["head", "tail"], Reader(text="-n -c --lines --bytes")),
    **dict.fromkeys(["grep", "egrep", "fgrep"], _GREP),
    "ls": Reader(text="--ignore --hide", beyond="-L --dereference"),
    "wc": Reader(beyond=_LISTED),
    "du": Reader(text="-d --exclude", reads="-X", beyond=f"-L --dereference {_LISTED}"),
    "stat": Reader(text="-c --format --printf"),
    "file": Reader(beyond="-C --compile -f --files-from -m --magic-file"),
    "cut": Reader(text="-d -f -c -b --delimiter --output-delimiter"),
    "diff": Reader(text="-x --exclude -I --label", reads="-X", beyond="-r --recursive"),
    "hexdump": Reader(text="-e -n -s", reads="-f"),
    "base64": Reader(text="-w", writes="-o --output", beyond="-i"),
    "xxd": Reader(text="-l -s -c -g", second_is_output=True),
    "uniq": Reader(text="-f -s -w", second_is_output=True),
    "tree": Reader(text="-L -I -P", writes="-o", beyond="-l -R --fromfile"),
    "sort": Reader(text="-k -t -S", writes="-o --output -T", runs="--compress-program", beyond=_LISTED),
    "rg": Reader(
        text=f"{_MATCHING} -g --glob --iglob -t --type -T --type-not -r --replace -M -j -E -d --max-depth --sort",
        reads="-f --file --ignore-file",
        runs="--pre --hostname-bin",
        beyond="-L --follow",
        pattern_unless="-e --regexp -f --file --files",
    ),
}


def _touches_nothing(call: Call) -> None:
    pass


def _printf(call: Call) -> None:
    if call.args and call.args[0].startswith(("-v", UNKNOWN)):  # sets a variable
        call.note("policy_hidden")


def _test(call: Call) -> None:
    for arg in call.args:
        if RUNS_AS_SUBSCRIPT.search(arg):
            call.note("policy_hidden")
        call.place.read(arg)


def _date(call: Call) -> None:
    options = Options(call.args, "-d --date -I")
    shows = options.only("-d --date -u --utc -I -R --iso-8601 --rfc-3339")
    if not shows or not all(operand.startswith("+") for operand in options.operands):
        call.note("policy_command")


def _jq(call: Call) -> None:
    options = Options(call.args, "--arg --argjson --indent")
    if options.has("-f --from-file -L --run-tests") or re.search(r"\b(env|ENV|import|include)\b", " ".join(call.args)):
        call.note("policy_command")
    Reader(text="--indent", reads="--rawfile --slurpfile", pattern_unless="-f --rawfile --slurpfile")(call)


RULES: dict[str, Callable[[Call], None]] = {
    **_READERS,
    **dict.fromkeys(["echo", "pwd", "true", "false", ":", "sleep", "wait", "break", "continue"], _touches_nothing),
    **dict.fromkeys(["basename", "dirname", "tr", "seq", "expr", "which", "type"], _touches_nothing),
    **dict.fromkeys(["whoami", "id", "uname", "nproc", "uptime"], _touches_nothing),
    **dict.fromkeys(["test", "["], _test),
    "printf": _printf,
    "date": _date,
    "jq": _jq,
}
