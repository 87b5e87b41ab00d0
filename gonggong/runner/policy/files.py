"""Programs that create, change, move and delete files."""

import re
from collections.abc import Callable
from pathlib import PurePath

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.findings import UNKNOWN
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.places import guarded_names_in
from gonggong.runner.policy.variables import judge_helper


def _editor(valued: str = "") -> Callable[[Call], None]:
    def judge(call: Call) -> None:
        options = Options(call.args, valued)
        for path in options.values("-r --reference"):
            call.place.read(path)
        for path in options.operands:
            call.place.edit(path)

    return judge


def _rm(call: Call) -> None:
    options = Options(call.args)
    call.note("policy_edit")
    for path in options.operands:
        if options.has("-r -R --recursive") or call.name == "rimraf":
            call.place.delete_tree(path)
        else:
            call.place.edit(path, follow=False)


def _transfer(call: Call) -> None:
    options = Options(call.args, "-t --target-directory -S --suffix" + " -m -o -g" * (call.name == "install"))
    place, sources = call.place, options.operands
    targets = options.values("-t --target-directory")
    if not targets:
        sources, targets = (sources[:-1], sources[-1:]) if len(sources) > 1 else (sources, ["."])
    if call.name == "install" or options.has("-L --dereference --parents"):
        call.note("policy_command")
    if any(map(_sets_user_id, options.values("-m"))):
        call.note("policy_privilege")
    for target in targets:
        place.edit(target)
        for source in sources:
            place.read(source)
            if call.name == "mv":
                place.edit_tree(source, follow=False)
            elif call.name == "ln" and not options.has("-s --symbolic"):
                place.touch(source)  # an edit of a hard link is one of the file
            _land(call, source, target, merges=options.has("-T --no-target-directory"))


def _land(call: Call, source: str, target: str, *, merges: bool) -> None:
    place = call.place
    into_folder = not merges and (target.endswith("/") or place.is_folder(target))
    landing = f"{target}/{PurePath(source).name}" if into_folder and not source.endswith("/.") else target
    place.edit(landing)
    for real in place.resolve(source):
        for name in guarded_names_in(real):
            place.edit(f"{landing}/{name}")
    if call.name == "ln":
        place.enter(target if into_folder else f"{target}/..").read(source)
    if call.name == "ln" or place.resolve(source) != place.resolve(source, follow=False):
        place.found.links.update(place.resolve(landing, follow=False))


def _sets_user_id(mode: str) -> bool:
    return re.fullmatch(r"0*[2-7][0-7]{3}|.*[+=][rwxXt]*s.*", mode) is not None


def _chmod(call: Call) -> None:
    options = Options(call.args)
    # A mode such as -x looks like an option.
    has_mode = not options.has("-r -w -x --reference")
    if call.name != "chmod":
        call.note("policy_command")
    elif has_mode and options.operands and UNKNOWN in options.operands[0]:
        call.note("policy_hidden")
    elif has_mode and any(map(_sets_user_id, options.operands[:1])):
        call.note("policy_privilege")
    for path in options.operands[has_mode:]:
        (call.place.edit_tree if options.has("-R --recursive") else call.place.edit)(path)


def _dd(call: Call) -> None:
    call.note("policy_hidden" if call.may_hide_options() else "policy_command")
    for name, _, path in (arg.partition("=") for arg in call.args):
        if name in ("if", "of"):
            (call.place.read if name == "if" else call.place.edit)(path)


def _rsync(call: Call) -> None:
    options = Options(call.args, "-e --rsh --rsync-path --exclude --include --filter -f")
    call.note("policy_command")
    for command in options.values("-e --rsh --rsync-path"):
        judge_helper(call, command)
    for source in options.operands[:-1]:
        call.place.read(source)
    for target in options.operands[-1:]:
        if any(name.startswith("--del") for name, _ in options.given):
            call.place.delete_tree(UNKNOWN if ":" in target else f"{target}/")
        call.place.edit(target)


def _tar(call: Call) -> None:
    runs = "-I --use-compress-program --to-command --checkpoint-action -F --info-script --rsh-command"
    args = [f"-{arg}" if at == 0 and not arg.startswith("-") else arg for at, arg in enumerate(call.args)]
    options = Options(args, f"{runs} -f --file -C --directory --exclude")
    call.note("policy_command")
    for command in options.values(runs):
        judge_helper(call, command.removeprefix("exec="))
    extracts = options.has("-x --extract --get")
    for path in options.values("-f --file"):
        (call.place.edit if options.has("-c --create -r -u") and path != "-" else call.place.read)(path)
    for path in options.operands + options.values("-C --directory"):
        (call.place.touch if extracts else call.place.read)(path)
        if options.has("--remove-files"):
            call.place.delete_tree(path)


RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(["rm", "rmdir", "unlink", "rimraf"], _rm),
    **dict.fromkeys(["cp", "mv", "ln", "install"], _transfer),
    **dict.fromkeys(["chmod", "chown", "chgrp"], _chmod),
    "mkdir": _editor("-m"),
    "touch": _editor("-d -t -r --reference"),
    "tee": _editor(),
    "truncate": _editor("-s --size -r --reference"),
    "shred": _editor("-n -s"),
    "dd": _dd,
    "rsync": _rsync,
    "tar": _tar,
}
