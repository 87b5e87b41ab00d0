"""A run's steps while they are still changing: tool calls and thoughts."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from gonggong.protocol.base import MAX_DETAIL, MAX_PREVIEW, MAX_TITLE
from gonggong.protocol.reports import Change, Step, StepChanged
from gonggong.runner.clipping import Excerpt, clip, clip_line
from gonggong.runner.intent import Intent
from gonggong.runner.masking import mask
from gonggong.runner.pacer import Pacer
from gonggong.runner.patches import unified_patch
from gonggong.runner.tools.recognition import Recognition
from gonggong.runner.wire import Json, dig, number_at, objects_at, text_at

Status = Literal["running", "completed", "failed"]

_STEP_SECONDS = 0.25
_MAX_FILES = 40
_KINDS = {"read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode"}
_STATUSES: dict[str, Status] = {
    "pending": "running",
    "in_progress": "running",
    "completed": "completed",
    "failed": "failed",
}
# ACP has no field for these, so each agent has its own.
_EXIT_CODES = [
    ("_meta", "terminal_exit", "exit_code"),
    ("rawOutput", "exit_code"),
    ("rawOutput", "exitCode"),
    ("rawOutput", "metadata", "exit"),
]
_RAW_OUTPUTS = [("rawOutput",), ("rawOutput", "output"), ("rawOutput", "formatted_output")]
_EXIT_LINE = re.compile(r"\AExit code \d+\n")
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\n?", re.DOTALL)


class LiveStep:
    """A thought as it stands, and the base of a tool call."""

    def __init__(self, key: str, kind: str, emit: Callable[[StepChanged], None]) -> None:
        self.key = key
        self.kind = kind
        self.status: Status = "running"
        self.streamed = Excerpt(MAX_DETAIL)
        self.pacer = Pacer(_STEP_SECONDS, lambda: emit(StepChanged(step=self.snapshot())))

    def snapshot(self) -> Step:
        return Step(key=self.key, kind=self.kind, status=self.status, output=self._so_far(self.streamed))

    def close(self, status: Status) -> None:
        if self.status == "running":
            self.status = status
            self.pacer.changed()
        self.pacer.flush()

    def _so_far(self, output: Excerpt) -> str:
        """A running step's output may stop in the middle of a secret."""
        if self.status != "running":
            output.end()
        return str(output)


class ToolCall(LiveStep):
    """The sum of the updates that share a toolCallId."""

    def __init__(self, key: str, workspace: Path, emit: Callable[[StepChanged], None]) -> None:
        super().__init__(key, "other", emit)
        self._workspace = workspace
        self.title = ""
        self.refused = False
        self.recognition = Recognition()
        self.intent = Intent()
        self._command = ""
        self._shown_command = ""
        self._input = ""
        self._output = ""
        self._shown_output = Excerpt(MAX_DETAIL)
        self._exit_code: int | None = None
        self._paths: list[str] = []
        self._changes: list[Change] = []
        self._patches: list[str] = []

    def merge(self, update: Json) -> None:
        """What an update leaves out or leaves empty stays as it was."""
        if (kind := text_at(update, "kind")) in _KINDS:
            self.kind = kind
        title = text_at(update, "title")
        if self.kind != "execute":  # a command is shown as it will run
            title = title.replace(f"{self._workspace}/", "")
        self.title = clip_line(title, MAX_TITLE) or self.title
        self.recognition.merge(update)
        self.intent.merge(update)
        command = self._command
        self._merge_input(update)
        if self._command != command:
            self._shown_command = clip(self._command, MAX_DETAIL // 5)
        self._merge_output(update)
        self._merge_files(update)
        before = self.status
        self.status = _STATUSES.get(text_at(update, "status"), before)
        self.pacer.changed()
        if self.status != before:
            self.pacer.flush()

    def preview(self) -> str:
        """What a person needs in order to allow or deny this call."""
        return clip(self.whole_preview()[0], MAX_DETAIL)

    def whole_preview(self) -> tuple[str, bool]:
        """The whole command or diff, and whether some of it had to be left out."""
        effects = "\n".join(filter(None, (self._command, *self._patches)))
        whole = mask(effects or self._input or self._output or "\n".join(self._paths))
        return clip(whole, MAX_PREVIEW), len(whole) > MAX_PREVIEW

    def snapshot(self) -> Step:
        command = self._shown_command
        taken = sum(map(len, [command, *self._paths, *(change.path + change.patch for change in self._changes)]))
        output = self._so_far(self.streamed if self.streamed.begun else self._shown_output)
        return Step(
            key=self.key,
            kind=self.kind,
            status=self.status,
            title=self.title,
            command=command,
            paths=self._paths,
            output=clip(output, 2 * MAX_DETAIL - taken),
            exit_code=self._exit_code,
            changes=self._changes,
        )

    def _merge_input(self, update: Json) -> None:
        if not (given := update.get("rawInput")):
            if self.kind == "execute" and not self._input and "rawInput" not in update:
                # Gemini gives a command only as the title, and a person must see all of it before allowing it.
                self._command = text_at(update, "title") or self._command
            return
        if not self._input:
            self._command = ""  # at most a title so far
        self._input = json.dumps(given, ensure_ascii=False, indent=2)
        command = dig(given, "command")
        if isinstance(command, list):
            command = shlex.join(map(str, command))
        if command and isinstance(command, str):
            self._command = command

    def _merge_output(self, update: Json) -> None:
        # Claude opens a failed command's output with the exit code, which has a field of its own.
        delta = text_at(update, "_meta", "terminal_output_delta", "data")
        self.streamed.add(delta if self.streamed.begun else _EXIT_LINE.sub("", delta))
        texts = filter(None, (text_at(block, "content", "text") for block in objects_at(update, "content")))
        output = "\n".join(texts) or next(filter(None, (text_at(update, *path) for path in _RAW_OUTPUTS)), "")
        if text_at(update, "rawOutput", "type") == "shell_result":  # Qwen's text is a form, meant for the model
            output = text_at(update, "rawOutput", "output") or text_at(update, "rawOutput", "error")
        if output:
            # Claude wraps output in a Markdown fence, and a step's output is plain text.
            self._output = fenced[2] if (fenced := _FENCED.fullmatch(output)) else output
            self._shown_output = Excerpt(MAX_DETAIL)
            self._shown_output.add(self._output)
        for path in _EXIT_CODES:
            if (code := number_at(update, *path)) is not None:
                self._exit_code = code

    def _merge_files(self, update: Json) -> None:
        diffs = [block for block in objects_at(update, "content") if block.get("type") == "diff"]
        if diffs:
            self._changes = self._changes_of(diffs)
        named = filter(None, (text_at(place, "path") for place in objects_at(update, "locations") + diffs))
        paths = list(dict.fromkeys(named))
        if paths:
            self._paths = [self._shown(path) for path in paths[:_MAX_FILES]]
            if len(paths) > _MAX_FILES:
                self._paths.append(f"[… {len(paths) - _MAX_FILES:,} files omitted …]")

    def _changes_of(self, diffs: list[Json]) -> list[Change]:
        patches = []
        for diff in diffs:
            path = self._shown(text_at(diff, "path"))
            before = None if diff.get("oldText") is None else text_at(diff, "oldText")
            patches.append((path, mask(unified_patch(path, before, text_at(diff, "newText")))))
        self._patches = [patch for _, patch in patches]
        del patches[_MAX_FILES:]
        fits = sum(len(patch) for _, patch in patches) <= MAX_DETAIL
        share = MAX_DETAIL if fits else MAX_DETAIL // len(patches)
        changes = [Change(path=path, patch=clip(patch, share)) for path, patch in patches]
        if len(diffs) > _MAX_FILES:
            changes.append(Change(path="…", patch=f"[… {len(diffs) - _MAX_FILES:,} changes omitted …]"))
        return changes

    def _shown(self, path: str) -> str:
        return clip_line(path.removeprefix(f"{self._workspace}/"), MAX_TITLE)
