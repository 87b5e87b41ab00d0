"""Turns one turn's ACP session updates into a run's events."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from gonggong.protocol.base import MAX_DETAIL, MAX_TITLE
from gonggong.protocol.reports import ContextUsed, PlanChanged, PlanEntry, RunEvent, Step, StepChanged
from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.reply import ReplyPart
from gonggong.runner.steps import LiveStep, ToolCall
from gonggong.runner.wire import Json, number_at, objects_at, text_at

_MAX_PLAN_ENTRIES = 100
_CLAUDE_ERROR = re.compile(r"(Failed to authenticate\. )?API Error: ")


class Transcript:
    def __init__(self, workspace: Path, emit: Callable[[RunEvent], None], keys: Iterator[str], first_part: int) -> None:
        self._workspace = workspace
        self._emit = emit
        self._keys = keys
        self._part_numbers = itertools.count(first_part)
        self._part: ReplyPart | None = None
        self._thought: LiveStep | None = None
        self._calls: dict[str, ToolCall] = {}
        self.empty = True
        self.spoke = False
        self.broke_down = False

    @property
    def has_open_call(self) -> bool:
        return any(call.status == "running" for call in self._calls.values())

    @property
    def has_running_call(self) -> bool:
        """Leaves out a call that was never allowed to start."""
        return any(call.status == "running" and not call.refused for call in self._calls.values())

    def add(self, update: Json) -> None:
        match update.get("sessionUpdate"):
            case "agent_message_chunk":
                self._say(text_at(update, "content", "text"), text_at(update, "messageId"))
            case "agent_thought_chunk":
                self._think(text_at(update, "content", "text"))
            case "tool_call" | "tool_call_update":
                self.merge_call(update)
            case "plan":
                self._emit(PlanChanged(entries=list(map(_entry, objects_at(update, "entries")[:_MAX_PLAN_ENTRIES]))))
            case "session_info_update":
                # This is Codex's only sign of a failure: it then says the error, and ends the turn as usual.
                if status := text_at(update, "_meta", "codex", "threadStatus", "type"):
                    self.broke_down = status == "systemError"
            case "usage_update":
                used, size = number_at(update, "used"), number_at(update, "size")
                if used is not None and size is not None and used >= 0 and size > 0:
                    self._emit(ContextUsed(used=used, size=size))

    def merge_call(self, update: Json) -> ToolCall:
        call_id = text_at(update, "toolCallId")
        call = self._calls.get(call_id)
        # Some models number their calls afresh in each response, so an id can come round again.
        if call is None or (call.status != "running" and update.get("sessionUpdate") == "tool_call"):
            if call:
                call.pacer.flush()
            self._end_thought()
            self._set_words_aside()
            call = self._calls[call_id] = ToolCall(next(self._keys), self._workspace, self._emit)
            self.empty = False
        call.merge(update)
        return call

    def take_back_error(self, reported: str) -> str:
        """Some agents say their error as if it were the reply. Removes those words from it, and returns them."""
        if self._part is None:
            return ""
        self._part.end()
        said = self._part.last_message
        reported = reported.removeprefix("Internal error: ")
        echoed = f"{reported} {{".startswith(f"{said} {{") or (self.broke_down and said in reported)
        if not (echoed or _CLAUDE_ERROR.match(said) or (self.broke_down and not reported)):
            return ""
        self._part.take_back_last_message()
        return said

    def close(self, *, completed: bool) -> None:
        self._end_thought()
        if self._part:
            self._part.end()
        for call in self._calls.values():
            call.close("completed" if completed and not call.refused else "failed")

    def break_off(self) -> None:
        """What follows answers another prompt, and begins a new part."""
        self.close(completed=False)
        self._set_words_aside()
        self._calls.clear()

    def _say(self, text: str, message: str) -> None:
        # Blank text must not open a part, or it would replace the words before a tool call with nothing.
        if self._part is None and text.strip():
            self._part = ReplyPart(next(self._part_numbers), self._emit)
            self.empty, self.spoke = False, True
        if self._part and text:
            self._end_thought()
            self._part.add(text, message)

    def _think(self, text: str) -> None:
        if self._thought is None and text.strip():
            self._thought = LiveStep(next(self._keys), "thought", self._emit)
            self.empty = False
        if self._thought and text:
            self._thought.streamed.add(text)
            self._thought.pacer.changed()

    def _end_thought(self) -> None:
        if self._thought:
            self._thought.close("completed")
            self._thought = None

    def _set_words_aside(self) -> None:
        if self._part:
            self._part.end()
            words = clip(self._part.text, MAX_DETAIL)
            self._emit(StepChanged(step=Step(key=next(self._keys), kind="text", status="completed", output=words)))
            self._part = None


def _entry(entry: Json) -> PlanEntry:
    text = clip_line(text_at(entry, "content"), MAX_TITLE)
    status = entry.get("status")
    return PlanEntry(text=text, status=status if status in ("in_progress", "completed") else "pending")
