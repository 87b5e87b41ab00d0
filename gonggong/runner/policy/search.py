"""find, fd, sed and awk: mostly they read, but each has a small language that can write files and run programs."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.places import Place
from gonggong.runner.policy.readers import Reader

_FIND_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex")
_FIND_TEXT = (*_FIND_NAMES, "-printf", "-type", "-maxdepth", "-mindepth", "-size", "-mtime", "-mmin", "-perm")
_FD_RUNS = ("-x", "--exec", "-X", "--exec-batch")


def _find(call: Call) -> None:
    args = list(call.args)
    links = list(takewhile(lambda arg: re.fullmatch(r"-[HLPEXdsx]|-O\d|--", arg), args))
    starts = list(takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args[len(links) :]))
    rest = iter(args[len(links) + len(starts) :])
    starts = starts or ["."]
    if "-L" in links or {"-follow", "-files0-from", "-f", "-D"} & set(args):
        starts.append(UNKNOWN)
    for start in starts:
        call.place.read(start)
    # What it finds is stood in for by the names that it looks for. Without any, that is all there is.
    names: list[str] = []
    negated = False
    for arg in rest:
        if arg in _FIND_TEXT:
            value = next(rest, "")
            names += [value.rpartition("/")[2] or value] if arg in _FIND_NAMES and not negated else []
        elif arg == "-prune":
            names = []
        elif arg == "-delete" and not names and all(map(call.place.is_inside, starts)):
            call.note("policy_command")
            for start in starts:
                call.place.edit_tree(start)
        elif arg in ("-delete", "-exec", "-execdir", "-ok", "-okdir"):
            words = ["rm", "-r", "{}"] if arg == "-delete" else list(takewhile(lambda w: w not in (";", "+"), rest))
            matches = [f"{start}/{name}" for start in starts for name in names or ["."]]
            _run_on_matches(call.at(Place(call.place.found, None)) if arg.endswith("dir") else call, words, matches)
        elif arg in ("-fprint", "-fprint0", "-fprintf", "-fls"):
            call.place.edit(next(rest, UNKNOWN))
        elif arg.startswith(UNKNOWN):
            call.note("policy_hidden")
        elif not arg.startswith("-"):
            call.place.read(arg)
        negated = arg in ("!", "-not")


def _run_on_matches(call: Call, words: Sequence[str], matches: list[str]) -> None:
    call.note("policy_command")  # a match may be a link that leads anywhere
    call.place.found.reads.add(None)
    if words and "{}" in words[0]:
        call.note("policy_hidden")
    for match in matches:
        call.runs([word.replace("{}", match if word == "{}" else UNKNOWN) for word in words])


def _fd(call: Call) -> None:
    own = list(takewhile(lambda arg: arg not in _FD_RUNS, call.args))
    text = "-e --extension -t --type -d --max-depth -E --exclude"
    if Options(own, text).has(" ".join(_FD_RUNS)):
        call.note("policy_hidden")
    reader = Reader(text=text, reads="--search-path --base-directory -C", beyond="-L --follow", pattern_unless="")
    reader(call.given(own))
    if words := call.args[len(own) + 1 :]:
        _run_on_matches(call, words if "{}" in words else [*words, "{}"], [UNKNOWN])


def _until(end: str) -> str:
    """A regular expression of sed's. Versions disagree about a delimiter in brackets, so that is not matched."""
    return rf"(?:\\.|\[\^?+\]?+(?:\[:\w++:\]|(?!{end})[^\[\]\n])*+\]|(?!{end})[^\[\\\n])*+{end}"


_ADDRESS = rf"(?:\d++(?:~\d++)?|\$|\+\d++|/{_until('/')}I?)"
_SED_COMMAND = re.compile(
    rf"[\s;]*+(?:{_ADDRESS}(?:,{_ADDRESS})?)? *+!? *+(?:\{{|[aic][ \\][^\n]*+|(?:[pdnNPDgGhHxl=}}]|[qQ]\d*+"
    rf"|[sy](?P<end>[/|#,@:!%]){_until('(?P=end)')}(?:\\.|(?!(?P=end))[^\\\n])*+(?P=end)[gpiImM\d]*+) *+(?=[;\n}}]|$))"
)


def _is_plain_sed(script: str) -> bool:
    script, at = script.rstrip("; \n"), 0
    while at < len(script) and (match := _SED_COMMAND.match(script, at)):
        at = match.end()
    return at == len(script)


def _sed(call: Call) -> None:
    # The suffix of -i is attached with GNU, and a separate, mostly empty word with BSD.
    args = [re.sub(r"^(-[nErsuz]*[iI]).+", r"\1", arg) for arg in call.args if arg]
    options = Options(args, "-e --expression -f --file -l")
    scripts, paths = options.values("-e --expression"), options.operands
    if options.has("-f --file") or any(re.match(r"(-\w*i|--in).*/", arg) for arg in call.args):
        call.note("policy_hidden")
    elif not scripts:
        scripts, paths = paths[:1], paths[1:]
    for script in scripts:
        if UNKNOWN in script:
            call.note("policy_command")
        if not _is_plain_sed(script.replace(UNKNOWN, "1")):
            writes_or_runs = re.search(r"(?<![A-Za-z])[gpiImM]*+[ewWrR]", script) or UNKNOWN in script
            call.note("policy_hidden" if writes_or_runs else "policy_command")
    for path in paths:
        call.place.read(path)
        if options.has("-i -I --in-place"):
            call.place.edit(path)


def _awk(call: Call) -> None:
    options = Options(call.args, "-F -v -f -i", leading=True)
    program, *paths = options.operands or [""]
    # Without its strings, `print a "|" b` is seen not to pipe. A slash could begin a pattern that holds a quote.
    code = program if re.search(r'/[^/]*"', program) else re.sub(r'"(?:\\.|[^"\\])*+"', "", program)
    printed = code.partition("print")[2].replace("||", "")
    if (
        re.search(r"\bsystem\b|\|\s*getline", code)
        or "|" in printed
        or (re.search(r'>\s*"', program) and ">" in printed)
    ):
        call.note("policy_hidden")
    elif ">" in printed or re.search(r"getline|ENVIRON|ARGV|@|\\\n|\0", program) or not options.only("-F -v"):
        call.note("policy_command")
    for path in paths + options.values("-f") + [program] * options.has("-f"):
        call.place.read(path)
        if options.has("-i"):
            call.place.edit(path)


RULES: dict[str, Callable[[Call], None]] = {
    "find": _find,
    **dict.fromkeys(["fd", "fdfind"], _fd),
    **dict.fromkeys(["sed", "gsed"], _sed),
    **dict.fromkeys(["awk", "gawk", "mawk"], _awk),
}
