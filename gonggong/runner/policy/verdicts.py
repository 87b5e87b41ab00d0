"""From an action to its verdict."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gonggong.protocol.base import Reason
from gonggong.protocol.policy import Policy, Scope


@dataclass(frozen=True)
class Action:
    kind: str  # an ACP tool kind, or "send_file"
    command: str = ""  # shell text
    cwd: str | Path | None = None  # where it runs, if not in the workspace's top folder
    paths: tuple[str, ...] = ()  # as the agent gave them
    target: str = ""  # a URL, or a tool's name
    detail: str = ""  # the canonical input of other tools
    unclear: bool = False  # we could not tell what it would touch


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["allow", "ask", "deny"]
    why: Reason
    dangerous: bool
    scope: Scope | None  # None: no grant can cover it
    fingerprint: str  # the same for the same action


def judge(action: Action, policy: Policy, workspace: Path) -> Verdict:
    fingerprint = hashlib.sha256(repr(action).encode()).hexdigest()
    return Verdict("ask", Reason(code="policy_unclear"), False, None, fingerprint)
