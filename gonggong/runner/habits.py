"""What certain agents do that ACP gives them no way to say. They are known by the name that they give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gonggong.runner.meter import Counting
from gonggong.runner.wire import Json


@dataclass(frozen=True)
class Habits:
    compact: str = ""  # its command, which it advertises late or never
    obeys_last_block: bool = False  # it takes a last block that begins with a slash as a command, whatever came before
    title_is_command: bool = False  # a shell call has no rawInput
    hides_shell: bool = False  # it takes its own `bash -c` off a command before it shows it
    input_trails: bool = False  # a request for permission can overtake the update that has the call's input
    forgets_cancelled: bool = False  # a cancelled prompt leaves its history, even one that it had begun to answer
    plan_title: str = ""  # how the title begins of a plan that it does not mark as one
    mode_words: str = ""  # it tells of a change of mode only by a piece of reply that begins so
    limit_log: str = ""  # it waits out a provider's limit by itself. This finds what it then logs, as group 1
    counting: Counting = "session"  # ACP describes the tokens as the session's totals
    session: Json = field(default_factory=dict)  # more parameters for opening a session


# Claude would run what it takes for harmless, and whatever a repository's own settings allow. These outrank both.
_CLAUDE_ASKS = ["Bash", "Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch", "mcp__*"]
_CLAUDE_OPTIONS = {"settings": {"permissions": {"ask": _CLAUDE_ASKS}, "useAutoModeDuringPlan": False}}


HABITS = {
    "OpenCode": Habits(
        compact="compact",
        input_trails=True,
        counting="last_call",
        limit_log=r'message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"',
    ),
    "@agentclientprotocol/claude-agent-acp": Habits(
        compact="compact",
        obeys_last_block=True,
        counting="turn",
        session={"_meta": {"claudeCode": {"options": _CLAUDE_OPTIONS}}},
    ),
    "@agentclientprotocol/codex-acp": Habits(compact="compact", hides_shell=True, counting="turn"),
    "qwen-code": Habits(compact="compress", counting="calls", limit_log=r"^\[qwen-code\] (Waiting for API capacity.*)"),
    "gemini-cli": Habits(
        title_is_command=True,
        forgets_cancelled=True,
        counting="turn",
        plan_title="Requesting plan approval",
        mode_words="[MODE_UPDATE] ",
    ),
}

# By catalogue name, since skills must be in place before the agent starts: a variable, its default under HOME, and
# the rest of the path.
_SKILLS = {
    "opencode": ("XDG_CONFIG_HOME", ".config", "opencode/skills"),
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", "skills"),
    "codex": ("CODEX_HOME", ".codex", "skills"),
    "qwen": ("QWEN_HOME", ".qwen", "skills"),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini/skills"),
}


def skills_folder(agent: str, env: Mapping[str, str]) -> Path | None:
    """Where the agent looks for skills that hold in every project."""
    if agent not in _SKILLS:
        return None
    variable, default, rest = _SKILLS[agent]
    return Path(env.get(variable) or Path(env.get("HOME") or Path.home(), default), rest)
