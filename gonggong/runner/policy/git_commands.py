"""git's subcommands: those that read, those that lose no work, the ordinary and the dangerous."""

import re
from collections.abc import Callable

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.variables import judge_helper

_READING = """status log show diff blame annotate shortlog describe grep ls-files ls-tree rev-parse rev-list cat-file
    merge-base name-rev show-ref show-branch for-each-ref diff-tree diff-index diff-files check-ignore check-attr
    count-objects cherry range-diff whatchanged version"""
_LOCAL = "add commit merge cherry-pick revert init"
_ORDINARY = """fetch pull clone ls-remote rebase am apply format-patch archive bundle gc prune repack fsck maintenance
    notes lfs sparse-checkout update-index update-ref symbolic-ref hash-object write-tree commit-tree merge-tree help
    difftool mergetool"""
_TEXT = "--message --grep --author --format --pretty --since --until --date --sort"
_HELPERS = "--exec --upload-pack --receive-pack --extcmd --open-files-in-pager"
_SHORT_HELPERS = {"rebase": "-x", "difftool": "-x", "clone": "-u", "grep": "-O"}
_LISTING = "--list -l --contains --no-contains --merged --no-merged --points-at"
_SHOWING = f"{_LISTING} -a --all -r --remotes -v --verbose --show-current --sort --format --color --no-color -n"


def judge_subcommand(name: str, call: Call) -> None:
    helpers = f"{_HELPERS} {_SHORT_HELPERS.get(name, '')}"
    for command in Options(call.args, f"{helpers} -m").values(helpers):
        judge_helper(call, command)
    if any(arg.startswith("ext::") for arg in call.args):
        call.note("policy_hidden")
    if name in _RULES:
        _RULES[name](call)
    elif name in _READING.split():
        _read(call, "-e" if name == "grep" else "-S -G -L", pattern=name == "grep")
    elif name in _LOCAL.split():
        _local(call)
    elif name in _ORDINARY.split():
        _ordinary(call)
        if name == "clone" and Options(call.args, "-b").has("-c --config --template"):
            call.note("policy_hidden")
    else:
        call.note("policy_hidden")  # it may be an alias for anything


def _read(call: Call, valued: str = "", *, pattern: bool = False) -> None:
    text = f"{_TEXT} {valued}"
    options = Options(call.args, f"{text} --output" + " -f" * pattern)
    if options.has("--ext-diff --help") or call.may_hide_options():
        call.note("policy_command")
    for path in options.values("--output"):
        call.place.edit(path)
    skipped = pattern and not options.has("-e -f")
    for path in options.operands[skipped:] + options.values_except(f"{text} --output"):
        call.place.read(path)
    for word in options.operands + options.values("-L"):
        if ":" in word:  # as in HEAD:path
            call.place.mention(word.rpartition(":")[2])


def _local(call: Call) -> None:
    call.note("policy_local_git")
    options = Options(call.args, f"{_TEXT} -m -F --file")
    if options.has("--abort --skip"):
        call.note("policy_loses_work")
    if options.has("--amend --strategy --separate-git-dir"):
        call.note("policy_command")
    if options.has("--template"):
        call.note("policy_hidden")
    for path in options.operands + options.values_except(f"{_TEXT} -m"):
        call.place.read(path)


def _ordinary(call: Call, code: str = "policy_command") -> None:
    call.note(code)
    for path in call.possible_paths():
        call.place.touch(path)


def _unless_hidden(call: Call, valued: str = "") -> Options:
    """For a subcommand that one more option would make dangerous."""
    options = Options(call.args, valued)
    if any(UNKNOWN in word for word in options.operands + [name for name, _ in options.given]):
        call.note("policy_hidden")
    return options


def _push(call: Call) -> None:
    options = _unless_hidden(call, "-o --push-option --repo")
    forcing = "-f --force --force-with-lease --force-if-includes -d --delete --mirror --prune"
    forced = options.has(forcing) or any(re.match(r"\+|:.", refspec) for refspec in options.operands)
    call.note("policy_forced_push" if forced else "policy_command")


def _reset(call: Call) -> None:
    options = _unless_hidden(call)
    if options.has("--hard"):
        call.note("policy_hard_reset")
    unstages = "--" in call.args or all(word == "HEAD" or call.place.exists(word) for word in options.operands)
    gentle = options.only("--soft --mixed -q --quiet") and (unstages or options.has_exactly("--soft"))
    call.note("policy_local_git" if gentle else "policy_loses_work")


def _read_tree(call: Call) -> None:
    options = _unless_hidden(call)
    call.note("policy_hard_reset" if options.has("--reset") and options.has("-u") else "policy_loses_work")


def _clean(call: Call) -> None:
    options = _unless_hidden(call, "-e --exclude")
    # Settings can lift the need for --force, so only a dry run is safe.
    if options.has_exactly("-n --dry-run") and not options.has("--no-dry-run"):
        _read(call, "-e --exclude")
    else:
        call.note("policy_forced_clean")


def _checkout(call: Call) -> None:
    options = _unless_hidden(call, "-b -c --create")
    names = options.operands
    restores = "--" in call.args or any(call.place.exists(name) or re.search(r"[*?\[:]", name) for name in names)
    if restores or len(names) > 1 or not options.only("-b -c --create -q --quiet -t --track --no-track --detach -d"):
        _ordinary(call, "policy_loses_work")
    call.note("policy_local_git")


def _switch(call: Call) -> None:
    gentle = _unless_hidden(call, "-c --create").only("-c --create -q --quiet -t --track --no-track --detach -d")
    call.note("policy_local_git" if gentle else "policy_loses_work")


def _restore(call: Call) -> None:
    options = Options(call.args)
    if options.has_exactly("--staged -S") and options.only("--staged -S -q --quiet"):
        _local(call)
    else:
        _ordinary(call, "policy_loses_work")


def _move(call: Call) -> None:
    options = Options(call.args)
    call.note("policy_loses_work" if options.has("-f --force") else "policy_local_git")
    for path in options.operands:
        (call.place.read if options.has_exactly("--cached") else call.place.edit)(path)


def _branch_or_tag(call: Call) -> None:
    options = Options(call.args, "--sort --format --message")
    if call.may_hide_options():
        call.note("policy_command")
    if options.only(_SHOWING + " -0 -1 -2 -3 -5 -9") and (not options.operands or options.has_exactly(_LISTING)):
        return
    gentle = options.only("-a --annotate -m --message --move -t --track --no-track -u --set-upstream-to -q -d --delete")
    call.note("policy_local_git" if gentle else "policy_loses_work")


def _tag(call: Call) -> None:
    _branch_or_tag(call)
    if Options(call.args, "-m").has("-d --delete"):  # unlike a branch, it goes without a check
        call.note("policy_loses_work")


def _by_verb(reading: str, local: str = "", otherwise: str = "policy_command") -> Callable[[Call], None]:
    """`reading` and `local` list verbs, with `-` for none."""

    def judge(call: Call) -> None:
        verb = next(iter(Options(call.args, "-m --message -n").operands), "-")
        if verb in reading.split():
            _read(call)
        elif verb in local.split():
            _local(call)
        else:
            _ordinary(call, otherwise)

    return judge


def _remote(call: Call) -> None:
    _by_verb("- get-url")(call)
    if Options(call.args).has("--mirror"):  # a plain push would be forced from then on
        call.place.edit(".git/config")


def _config(call: Call) -> None:
    options = Options(call.args, "-f --file --type")
    words = options.operands
    reading = "--get --get-all --get-regexp -l --list"
    asks = options.has_exactly(reading) or words[:1] in (["get"], ["list"]) or (len(words) == 1 and "." in words[0])
    places = "--local --global --system -f --file"
    if not asks or not options.only(f"{reading} {places} --type --bool --show-origin") or call.may_hide_options():
        call.place.found.note("policy_git_folder", ".git/config")
    elif options.has("--global --system -f --file"):
        call.note("policy_command")
    for path in options.values("-f --file"):
        call.place.read(path)


def _submodule(call: Call) -> None:
    _by_verb("- status summary")(call)
    if "foreach" in call.args:
        words = Options(call.args[list(call.args).index("foreach") + 1 :], leading=True).operands
        call.runs_script(" ".join(words))


def _bisect(call: Call) -> None:
    _by_verb("log")(call)
    if call.args[:1] == ["run"]:
        call.runs(call.args[1:])


def _worktree(call: Call) -> None:
    _by_verb("list")(call)
    options = Options(call.args)
    if options.operands[:1] == ["remove"] and options.has("-f --force"):
        for path in options.operands[1:]:
            call.place.delete_tree(path)


def _subtree(call: Call) -> None:
    (_push if "push" in call.args else _ordinary)(call.given([arg for arg in call.args if arg != "-d"]))


_RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(["push", "send-pack", "http-push"], _push),
    **dict.fromkeys(["mv", "rm"], _move),
    "reset": _reset,
    "read-tree": _read_tree,
    "clean": _clean,
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    "branch": _branch_or_tag,
    "tag": _tag,
    "stash": _by_verb("list show", "- push save pop apply", "policy_loses_work"),
    "reflog": _by_verb("- show HEAD", otherwise="policy_loses_work"),
    "remote": _remote,
    "config": _config,
    "submodule": _submodule,
    "bisect": _bisect,
    "worktree": _worktree,
    "subtree": _subtree,
}
