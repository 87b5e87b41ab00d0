"""Reads what a tool call would do out of its updates, in each agent's dialect, for the policy to judge."""

import json
import shlex
from contextlib import suppress

from gonggong.runner.habits import Habits
from gonggong.runner.policy import Action
from gonggong.runner.wire import Json, dig, objects_at, text_at

_NAMES = [("_meta", "claudeCode", "toolName"), ("_meta", "toolName"), ("name",)]
_FOLDERS = ("cwd", "workdir", "directory", "dir_path")
_PATHS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
# Any other input, such as an environment or a host, could change what a command does.
_SHELL_INPUTS = {
    *("command", "description", "timeout", "is_background", "run_in_background", "dangerouslyDisableSandbox"),
    *("directories", "patterns"),  # OpenCode's own reading of the command
    *_FOLDERS,
}
_FILE_KINDS = ("read", "search", "edit", "delete", "move")


class Intent:
    """The sum of one call's updates, unclipped and unmasked. It stays on this machine."""

    def __init__(self) -> None:
        self._title = ""
        self._first_title = ""
        self._name = ""
        self._input: Json = {}
        self._paths: dict[str, None] = {}

    def merge(self, update: Json) -> None:
        if update.get("status") in ("completed", "failed"):
            self._input = {}  # it may hold a whole file
            return
        self._title = text_at(update, "title") or self._title
        self._first_title = self._first_title or self._title
        self._name = next(filter(None, (text_at(update, *path) for path in _NAMES)), self._name)
        if isinstance(given := update.get("rawInput"), dict):
            # A request for permission may repeat only a part of the input.
            self._input |= given
            if dig(update, "_meta", "is_mcp_tool_call"):
                self._name = f"mcp__{text_at(given, 'server')}__{text_at(given, 'tool')}"
        places = objects_at(update, "locations") + objects_at(update, "content")
        self._paths |= dict.fromkeys(filter(None, (text_at(place, "path") for place in places)))

    def action(self, kind: str, habits: Habits) -> Action:
        name = self._name or self._first_title
        if not name.startswith("mcp__"):  # whose kind is at best a server's own claim
            if kind == "execute":
                return self._command(habits)
            if kind in _FILE_KINDS:
                paths = self._files()
                return Action(kind, paths=paths, target=self._name, unclear=not paths)
            if kind == "fetch" and (url := text_at(self._input, "url")):
                return Action(kind, target=url)
            if kind == "switch_mode":
                return Action(kind, target=self._name)
        detail = json.dumps(self._input or self._title, sort_keys=True)
        return Action("other", target=name, detail=detail, unclear=not name)

    def _command(self, habits: Habits) -> Action:
        given = self._input.get("command") if self._input else self._title
        command = shlex.join(map(str, given)) if isinstance(given, list) else given if isinstance(given, str) else ""
        if habits.hides_shell:
            command = _unquoted(command)
        stated = bool(self._input) or habits.title_is_command
        unclear = not (command and stated) or not self._input.keys() <= _SHELL_INPUTS
        folder = next(filter(None, (text_at(self._input, name) for name in _FOLDERS)), None)
        return Action("execute", command=command, cwd=folder, unclear=unclear)

    def _files(self) -> tuple[str, ...]:
        named = [text_at(self._input, name) for name in _PATHS]
        # OpenCode's patches.
        named += [text_at(file, name) for file in objects_at(self._input, "files") for name in ("filePath", "movePath")]
        return tuple(dict.fromkeys(filter(None, [*self._paths, *named])))


def _unquoted(command: str) -> str:
    """Codex takes its shell off a command, but leaves the quotes on where they are of both kinds."""
    if command.startswith(("'", '"')):
        with suppress(ValueError):
            (command,) = shlex.split(command)
    return command
