"""Tells a call of the bot's own tools, which needs no approval, from everything else. In doubt it is not ours."""

import re
import shlex
from contextlib import suppress

from gonggong.runner.tools.arguments import TOOLS
from gonggong.runner.tools.mcp_stdio import NAME
from gonggong.runner.wire import Json, dig, text_at

# Words that every shell takes literally. Within double quotes, $ and ` count unless escaped; fish reads \' as a quote.
_WORD = r"""(?:[\w@%+=:,./-]|[^\x00-\x7f\s]|'[^']*+(?<!\\)'|"(?:[^"$`\\]|\\.)*+"|\\[^\n])++"""
_PLAIN_CALL = re.compile(rf"gonggong[ \t]++bot(?:[ \t]++{_WORD})*+")
_WRAPPED = re.compile(rf"(?:/bin/|/usr/bin/|/usr/local/bin/|/opt/homebrew/bin/)?(?:ba|z)?sh -l?c ({_WORD})")
_MAX_COMMAND = 100_000
# Any other input, such as an environment or a host, could change what the command does.
_SHELL_INPUTS = {
    *("command", "description", "timeout"),
    *("cwd", "workdir", "directory"),
    *("is_background", "run_in_background", "dangerouslyDisableSandbox"),
}
# Claude and Qwen; OpenCode.
_MCP_NAMES = {name for tool in TOOLS for name in (f"mcp__{NAME}__{tool}", f"{NAME}_{tool}")}
_NAME_FIELDS = [("_meta", "claudeCode", "toolName"), ("_meta", "toolName"), ("name",)]


class Recognition:
    """What the updates of one tool call have said about it, unclipped."""

    def __init__(self) -> None:
        self._kind = ""
        self._title = ""
        self._name = ""
        self._target: tuple[str, str] | None = None
        self._command: str | None = None

    def merge(self, update: Json) -> None:
        self._kind = text_at(update, "kind") or self._kind
        self._title = text_at(update, "title")[: _MAX_COMMAND + 1] or self._title
        self._name = next(filter(None, (text_at(update, *path) for path in _NAME_FIELDS)), self._name)
        if gemini := dig(update, "_meta", "gemini-cli", "mcp"):
            self._target = text_at(gemini, "server_name"), text_at(gemini, "tool_name")
        if given := update.get("rawInput"):
            self._command = _command_in(given)[: _MAX_COMMAND + 1]
            if dig(update, "_meta", "is_mcp_tool_call"):
                self._target = text_at(given, "server"), text_at(given, "tool")

    def is_ours(self, *, title_is_command: bool) -> bool:
        if self._target:
            server, tool = self._target
            return server == NAME and tool in TOOLS
        if self._kind in ("", "other"):
            return (self._name or self._title) in _MCP_NAMES
        command = self._title if self._command is None and title_is_command else self._command
        if self._kind != "execute" or not command or len(command) > _MAX_COMMAND:
            return False
        # Codex takes its wrapper off, but leaves the quotes on where they are of both kinds.
        return is_plain_call(command) or (is_plain_call(self._title) and unquoted(command) == self._title)


def is_plain_call(command: str) -> bool:
    """Whether a shell would run `gonggong bot ...` with literal arguments, and nothing else."""
    command = command.strip(" \t\n")
    if wrapped := _WRAPPED.fullmatch(command):
        command = unquoted(wrapped[1])
    return _PLAIN_CALL.fullmatch(command) is not None


def _command_in(given: object) -> str:
    if not isinstance(given, dict) or not given.keys() <= _SHELL_INPUTS:
        return ""
    command = given.get("command")
    return shlex.join(map(str, command)) if isinstance(command, list) else text_at(given, "command")


def unquoted(word: str) -> str:
    # A shell also drops the backslash from \$ and \` within double quotes, where shlex would leave them looking safe.
    if not re.search(r"\\[$`]", word):
        with suppress(ValueError):
            (inner,) = shlex.split(word)
            return inner
    return ""
