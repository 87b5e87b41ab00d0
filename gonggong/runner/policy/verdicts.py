"""From an action to its verdict: deny rules first, then dangerous operations, then grants, then the mode."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gonggong.protocol.base import Problem, Reason
from gonggong.protocol.policy import Policy, Scope
from gonggong.runner.policy.deny import might_refuse, refused_by
from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN, Findings, Level
from gonggong.runner.policy.places import Place
from gonggong.runner.policy.shell import judge_command

MAX_COMMAND = 100_000
_MAX_SUBJECT = 200
_PASSES = {"ask": Level.READ, "auto": Level.WORK, "yolo": Level.ORDINARY}
_READS, _EDITS = ("read", "search"), ("edit", "delete", "move")
# Only an address that every client reads alike: no user name, no backslash, no escapes in the host.
_ADDRESS = re.compile(r"(https?://([\w.-]+|\[[\da-f:]+\])(?::\d+)?)(?:[/?#]|\Z)", re.IGNORECASE)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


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
    """Looks at the disk to follow links and wildcards, and changes nothing."""
    found = Findings(Path(os.path.realpath(workspace)))
    try:
        place = _starting_place(action, found)
        scope = _inspect(action, place)
        paths = _real_paths(action, place)
    except Problem as problem:
        return Verdict("deny", problem.reason, False, None, _digest(repr(action)))
    fingerprint = _digest(action.kind, action.command.strip(), str(place.folder), *paths, action.target, action.detail)

    address = _ADDRESS.match(action.target)
    tools = list(filter(None, [action.target, address and address[2].rstrip(".")]))
    for rule in policy.deny:
        if (subject := refused_by(rule, found, tools)) is not None:
            why = Reason(code="policy_denied", params={"subject": _shown(subject), "rule": rule.pattern})
            return Verdict("deny", why, False, None, fingerprint)
        if might_refuse(rule, found):
            found.note("policy_maybe_denied", rule.pattern)

    why = Reason(code=found.code, params={"subject": _shown(found.subject)} if found.subject else {})
    if found.level > Level.ORDINARY:
        return Verdict("ask", why, found.level == Level.DANGEROUS, None, fingerprint)
    if policy.conversation or (scope and scope.key in policy.grants):
        return Verdict("allow", Reason(code="policy_granted"), False, scope, fingerprint)
    return Verdict("allow" if found.level <= _PASSES[policy.mode] else "ask", why, False, scope, fingerprint)


def _starting_place(action: Action, found: Findings) -> Place:
    if len(action.command) > MAX_COMMAND:
        raise Problem("policy_too_long", limit=str(MAX_COMMAND))
    if any(_NOT_TEXT.search(text) for text in (action.command, str(action.cwd), *action.paths)):
        raise Problem("policy_not_text")
    return Place(found, found.workspace).enter(_with_home(str(action.cwd or ".")))


def _inspect(action: Action, place: Place) -> Scope | None:
    """Notes what the action does, and gives the scope that would cover it."""
    found = place.found
    if action.kind == "switch_mode":
        found.note("policy_plan")
    elif action.kind == "send_file":
        found.note("policy_send_file", ", ".join(action.paths))
    elif action.unclear:
        found.note("policy_unclear")
    for path in map(_with_home, action.paths):
        _inspect_path(action, place, path)

    if command := action.command.strip(" \t\n"):
        judge_command(command, place)
        return Scope(kind="command", key=_digest("command", str(place.folder), command), label=command)
    if action.kind in _READS + _EDITS and action.paths:
        kind: Literal["read", "edit"] = "read" if action.kind in _READS else "edit"
        paths = _real_paths(action, place)
        return Scope(kind=kind, key=_digest(kind, *paths), label=", ".join(paths))
    if action.kind == "search" and not action.target:
        place.read(".")
        return Scope(kind="read", key=_digest("read", str(place.folder)), label=str(place.folder))
    if action.kind == "fetch" and (address := _ADDRESS.match(action.target)):
        origin = address[1].lower()
        found.note("policy_fetch", origin)
        return Scope(kind="fetch", key=_digest("fetch", origin), label=origin)
    odd_address = action.kind == "fetch" and re.match(r"\s*\w+:[/\\]", action.target)
    if not action.target or odd_address or action.kind in ("execute", "read", *_EDITS):
        found.note("policy_unclear")
        return None
    found.note("policy_tool", action.target)
    return Scope(kind="tool", key=_digest("tool", action.target), label=action.target)


def _inspect_path(action: Action, place: Place, path: str) -> None:
    if action.kind == "delete" and place.is_folder(path):
        place.delete_tree(path)
    elif action.kind in _EDITS:
        place.edit_tree(path)
        if action.kind == "move":
            place.mention(path)
    elif action.kind in (*_READS, "execute", "send_file"):
        place.read(path)
    elif action.kind != "switch_mode":
        place.touch(path)


def _real_paths(action: Action, place: Place) -> list[str]:
    return sorted({real for path in action.paths for real in [*map(str, place.resolve(_with_home(path)))] or [path]})


def _with_home(path: str) -> str:
    return str(Path.home()) + path[1:] if path == "~" or path.startswith("~/") else path


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _shown(subject: str) -> str:
    text = subject.replace(DOWNLOADED, UNKNOWN).replace(UNKNOWN, "…").encode(errors="replace").decode()
    if len(text) <= _MAX_SUBJECT:
        return text
    # Cut between words: half a secret would no longer be recognised and masked.
    return re.sub(r"\S*\Z", "…", text[:_MAX_SUBJECT], count=1)
