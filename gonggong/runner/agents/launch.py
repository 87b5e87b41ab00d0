"""How to start one agent."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Launch:
    """A warm agent whose Launch has changed (a new key, say) is restarted before its next turn."""

    label: str
    command: list[str]
    env: dict[str, str] = field(repr=False)  # the whole environment
    mode: str = ""  # the ACP session mode in which it asks permission; a session that refuses it is not used
    model: str = ""  # to be chosen through the ACP session; empty when `command` or `env` already chooses it
    knows_tools: bool = False  # its own settings name our MCP server, so a session must not
    counts_turns: bool = False  # the tokens that it reports are each turn's own
    resume: tuple[str, ...] = ()  # followed by a session's id, carries that on in a terminal
