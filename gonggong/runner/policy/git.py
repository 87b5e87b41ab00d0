"""git's own options, which say where it works and with what settings. Its subcommands are in `git_commands`."""

import re

from gonggong.runner.policy.call import Call
from gonggong.runner.policy.git_commands import judge_subcommand
from gonggong.runner.policy.options import Options
from gonggong.runner.policy.variables import judge_helper

_FLAGS = "-P --no-pager -p --paginate --no-optional-locks --literal-pathspecs --no-replace-objects --version -v --help"
_HARMLESS = re.compile(
    r"(color|advice|i18n)\..+|user\.(name|email)|core\.(quotepath|autocrlf|filemode|abbrev)|init\.defaultbranch"
    r"|(commit|tag)\.gpgsign|diff\.(renames|noprefix|algorithm)|log\.\w+|pull\.(rebase|ff)|merge\.conflictstyle"
)
_COMMANDS = re.compile(r"core\.(pager|editor|sshcommand)|sequence\.editor|pager\..+|diff\.external")


def judge_git(call: Call) -> None:
    options = Options(call.args, "-C -c --git-dir --work-tree --namespace --config-env", leading=True)
    if not options.only(f"{_FLAGS} -C -c --git-dir --work-tree"):
        call.note("policy_hidden")
    for folder in options.values("-C"):
        call = call.at(call.place.enter(folder))
    call.place.read(".")
    for folder in options.values("--git-dir --work-tree"):
        call.note("policy_command")  # another repository brings its own settings
        call.place.read(folder)
    if not options.operands:
        return
    name, *args = options.operands
    call.place.found.commands.append(["git", name, *args])
    for setting in options.values("-c"):
        key, _, value = setting.partition("=")
        _judge_setting(call.given(options.operands), key.lower(), value)
    judge_subcommand(name, call.given(args))


def _judge_setting(call: Call, key: str, value: str) -> None:
    name, *args = call.args
    if _COMMANDS.fullmatch(key):
        judge_helper(call, value)
    elif not _HARMLESS.fullmatch(key):
        call.note("policy_hidden")
    if key == f"alias.{name.lower()}":
        call.runs_script(" ".join([value[1:] if value.startswith("!") else f"git {value}", *args]))
    elif name == "push" and re.fullmatch(r"remote\..+\.(mirror|push)", key):
        judge_subcommand(name, call.given(["--mirror"] if key.endswith("mirror") else [value]))
