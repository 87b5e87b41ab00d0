"""Reads what a tool call would do out of its updates, in each agent's dialect, for the policy to judge."""

import asyncio
import json
import posixpath
import re
import shlex
from contextlib import suppress
from pathlib import Path

from gonggong.runner.habits import Habits
from gonggong.runner.policy import Action
from gonggong.runner.tools.recognition import unquoted
from gonggong.runner.wire import Json, dig, objects_at, text_at

_INPUT_SECONDS = 5.0
_NAMES = [("_meta", "claudeCode", "toolName"), ("_meta", "toolName"), ("name",)]
_FOLDERS = ("workdir", "directory", "cwd")  # OpenCode gives the last as a placeholder for the first
_PATHS = ("file_path", "filePath", "notebook_path", "path")
# Any other input, such as an environment or a host, could change what a command does.
_SHELL_INPUTS = {
    *("command", "description", "timeout", "is_background", "run_in_background", "dangerouslyDisableSandbox"),
    *_FOLDERS,
}
_FILE_KINDS = ("read", "search", "edit", "delete", "move")
_GEMINI_FOLDER = re.compile(r"\[in ([^\]]*)\](?: \([^\]]*\))?(?: \[background\])?")


class Intent:
    """The sum of one call's updates, unclipped and unmasked. It stays on this machine."""

    def __init__(self) -> None:
        self._title = ""
        self._first_title = ""
        self._name = ""
        self._words = ""
        self._input: Json = {}
        self._paths: dict[str, None] = {}
        self._started = asyncio.Event()

    def merge(self, update: Json) -> None:
        if update.get("status") in ("completed", "failed"):
            self._input, self._words = {}, ""  # they may hold a whole file
            return
        self._title = text_at(update, "title") or self._title
        self._first_title = self._first_title or self._title
        self._name = next(filter(None, (text_at(update, *path) for path in _NAMES)), self._name)
        if isinstance(given := update.get("rawInput"), dict):
            self._input |= given  # a request for permission may repeat only a part of it
        if dig(update, "_meta", "is_mcp_tool_call") and given:  # Codex
            self._name = f"mcp__{text_at(given, 'server')}__{text_at(given, 'tool')}"
        if gemini := dig(update, "_meta", "gemini-cli", "mcp"):
            self._name = f"mcp__{text_at(gemini, 'server_name')}__{text_at(gemini, 'tool_name')}"
        content = objects_at(update, "content")
        self._words = "".join(text_at(block, "content", "text") for block in content) or self._words
        places = objects_at(update, "locations") + content
        self._paths |= dict.fromkeys(filter(None, (text_at(place, "path") for place in places)))
        if update.get("status") == "in_progress":
            self._started.set()

    async def await_input(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._started.wait(), _INPUT_SECONDS)

    def action(self, kind: str, habits: Habits) -> Action:
        name = self._name or self._first_title
        partial = habits.input_trails and not self._started.is_set()
        if not name.startswith("mcp__"):  # whose kind is at best a server's own claim
            if kind == "execute":
                return self._command(habits, partial=partial)
            if kind in _FILE_KINDS:
                paths = self._files(kind, name)
                return Action(kind, paths=paths, target=self._name, unclear=partial or not paths)
            if kind == "fetch" and (url := text_at(self._input, "url")):
                return Action(kind, target=url)
            if kind == "switch_mode" or (habits.plan_title and self._title.startswith(habits.plan_title)):
                return Action("switch_mode", target=self._name)
        detail = json.dumps(self._input or self._title, sort_keys=True)
        return Action("other", target=name, detail=detail, unclear=not name)

    def gist(self, action: Action, workspace: Path) -> str:
        """The action as it was judged, where that says more than the call's diff or input would."""
        if action.kind == "switch_mode":
            return text_at(self._input, "plan")
        if action.kind == "read":
            return "\n".join(action.paths)
        if action.kind == "other":
            return json.dumps(self._input, ensure_ascii=False, indent=2) if self._input else ""
        if not action.command:
            return ""
        notes = [f"{name}: {json.dumps(self._input[name])}" for name in sorted(self._input.keys() - _SHELL_INPUTS)]
        if action.cwd and workspace / action.cwd != workspace:
            notes.append(f"cwd: {json.dumps(str(action.cwd).removeprefix(f'{workspace}/'), ensure_ascii=False)}")
        return "".join(f"# {note}\n" for note in notes) + action.command

    def _command(self, habits: Habits, *, partial: bool) -> Action:
        given = self._input.get("command") if self._input else self._title
        command = shlex.join(map(str, given)) if isinstance(given, list) else given if isinstance(given, str) else ""
        folder = next(filter(None, (text_at(self._input, name) for name in _FOLDERS)), None)
        clear = bool(command and self._input) and self._input.keys() <= _SHELL_INPUTS
        if habits.hides_shell and command.startswith(("'", '"')):
            # Codex leaves its wrapper's quotes on where they are of both kinds.
            clear, command = clear and bool(unquoted(command)), unquoted(command) or command
        if habits.title_is_command and not self._input:
            named = _GEMINI_FOLDER.fullmatch(self._words)
            clear, folder = bool(named) or not self._words.startswith("[in "), named[1] if named else None
        return Action("execute", command=command, cwd=folder, unclear=partial or not clear)

    def _files(self, kind: str, name: str) -> tuple[str, ...]:
        paths = [*self._paths, *(text_at(self._input, field) for field in _PATHS)]
        # OpenCode's patches.
        paths += [text_at(file, side) for file in objects_at(self._input, "files") for side in ("filePath", "movePath")]
        if kind == "search" and (pattern := text_at(self._input, "pattern")):
            folder = text_at(self._input, "path") or "."
            paths.append(folder)
            if name.lower() == "glob" and (pattern.startswith("/") or ".." in pattern):
                paths.append(posixpath.join(folder, pattern))
        return tuple(dict.fromkeys(filter(None, paths)))
