"""The command that carries on a conversation in a terminal."""

import shlex
from pathlib import Path

from gonggong.runner.agents.launch import Launch
from gonggong.runner.clipping import scrub

# They say where an agent keeps its conversations. No other variable is shown, since it could be a key.
_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "QWEN_HOME", "GEMINI_CLI_HOME")


def terminal_command(launch: Launch, workspace: Path, session: str) -> str:
    if not (launch.resume and session):
        return ""
    homes = [f"{name}={shlex.quote(launch.env[name])}" for name in _HOMES if name in launch.env]
    return scrub(" ".join(["cd", shlex.quote(str(workspace)), "&&", *homes, shlex.join([*launch.resume, session])]))
