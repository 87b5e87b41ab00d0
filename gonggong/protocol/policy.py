"""What may pass without a person. The server says what holds for a run, and its machine judges each action."""

from typing import Literal

from gonggong.protocol.base import Model

Mode = Literal["ask", "auto", "yolo"]


class DenyRule(Model):
    """Refuses an action outright, in every mode. `pattern` may hold the wildcards * and ?."""

    kind: Literal["command", "read", "edit", "tool"]
    pattern: str


class Scope(Model):
    """Exactly what "always" would let pass from now on."""

    kind: Literal["command", "read", "edit", "fetch", "tool"]
    key: str  # a digest: the same for the same action, and no secret can be read from it
    label: str  # the command, path, address or tool, for people


class Policy(Model):
    mode: Mode = "ask"
    deny: list[DenyRule] = []
    conversation: bool = False  # everything ordinary has been granted for this conversation
    grants: list[str] = []  # keys of scopes
