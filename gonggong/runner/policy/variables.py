"""What setting a variable can do to the programs that follow."""

import re

from gonggong.runner.policy.call import Call

_HARMLESS = re.compile(
    r"CI|LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|DEBUG|VERBOSE|NODE_ENV|RAILS_ENV"
    r"|RUST_(BACKTRACE|LOG)|CGO_ENABLED|GOOS|GOARCH|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8|IOENCODING)"
    r"|GIT_(TERMINAL_PROMPT|OPTIONAL_LOCKS|(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE))"
)
_COMMANDS = re.compile(
    r"(GIT_|GH_|MAN)?PAGER|(GIT_|GIT_SEQUENCE_)?EDITOR|VISUAL|BROWSER|LESSOPEN|PROMPT_COMMAND"
    r"|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|PROXY_COMMAND)|(GIT|SSH)_ASKPASS"
)
# With these, a command no longer means what it says.
_TWISTS = re.compile(
    r"IFS|CDPATH|cdpath|GLOBIGNORE|ENV|BASH_\w+|(SHELL|BASH)OPTS|PS4|ZDOTDIR|LD_(PRELOAD|AUDIT)|DYLD_INSERT\w+"
    r"|GIT_(CONFIG\w*|EXEC_PATH|DIR|WORK_TREE)"
)
# A program sees these even without `export`, because they are in its environment already.
_INHERITED = re.compile(r"(?i:path|\w+_proxy)|HOME|SHELL|TMPDIR|(XDG|GIT|LD|NODE|SSL|SSH)_\w+|PYTHON\w+")
# `a[$(cmd)]` runs `cmd` wherever a shell takes it for a number or for a variable's name.
RUNS_AS_SUBSCRIPT = re.compile(r"\w\[[^\[\]]*?(\$\(|`)")


def judge_assignment(call: Call, name: str, value: str, *, exported: bool) -> None:
    if not name.isidentifier() or _TWISTS.fullmatch(name) or RUNS_AS_SUBSCRIPT.search(value):
        call.place.found.note("policy_hidden")
    elif _COMMANDS.fullmatch(name):
        judge_helper(call, value)
    elif name == "PYTHONPATH":
        call.note("policy_build")
        for folder in value.split(":"):
            call.place.read(folder)
    elif not _HARMLESS.fullmatch(name) and (exported or _INHERITED.fullmatch(name)):
        call.place.found.note("policy_variable", name)


def judge_helper(call: Call, command: str) -> None:
    """A command that a program will start, with arguments and input of its own choosing."""
    if command not in ("", "cat", "true", ":"):
        call.note("policy_command")
        call.runs_script(command)
