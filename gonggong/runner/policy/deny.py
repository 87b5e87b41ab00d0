"""Holds the owner's deny rules against what an action was found to do."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from gonggong.protocol.policy import DenyRule
from gonggong.runner.policy.findings import UNKNOWN, Findings


def refused_by(rule: DenyRule, found: Findings, tools: Iterable[str]) -> str | None:
    """The command, path or tool that the rule refuses, if any."""
    pattern = rule.pattern.strip()
    if not pattern:
        return None
    if rule.kind == "tool":
        return next((tool for tool in tools if _matches(tool, pattern)), None)
    if rule.kind == "command":
        pattern = " ".join(pattern.split())
        lines = (" ".join(words) for words in found.commands)
        return next((line for line in lines if _matches(line, pattern) or _matches(line, f"{pattern} *")), None)
    patterns = _path_patterns(pattern, found.workspace)
    for path in sorted(filter(None, found.reads if rule.kind == "read" else found.edits)):
        # A bare name is looked for below the workspace, whose own folders may be called anything.
        inside = "/" not in pattern.rstrip("/") and path.is_relative_to(found.workspace)
        text = f"/{path.relative_to(found.workspace)}" if inside else str(path)
        if any(_matches(text, one) or _matches(text, f"{one}/*") for one in patterns):
            return str(path)
    for tree in sorted(found.removed_trees) if rule.kind == "edit" else []:
        if any(one.lower().startswith(f"{tree}/".lower()) for one in patterns):
            return str(tree)
    return None


def might_refuse(rule: DenyRule, found: Findings) -> bool:
    """Whether something that is known only at run time could be what the rule refuses."""
    if rule.kind == "command":
        start = re.split(r"[*?]", " ".join(rule.pattern.lower().split()))[0]
        known = (" ".join(words).lower().partition(UNKNOWN) for words in found.commands)
        return any(unknown and (start.startswith(text) or text.startswith(start)) for text, unknown, _ in known)
    return rule.kind != "tool" and None in (found.reads if rule.kind == "read" else found.edits)


def _path_patterns(pattern: str, workspace: Path) -> list[str]:
    pattern = pattern.rstrip("/") or "/*"
    if pattern.startswith("**/"):  # as in .gitignore, it also means no folder at all
        return [f"*/{pattern[3:]}"]
    if "/" not in pattern and pattern not in ("~", "."):
        return [f"*/{pattern}"]
    whole = os.path.normpath(workspace / os.path.expanduser(pattern))  # noqa: PTH111  (Path's raises for ~stranger)
    return [whole, os.path.realpath(whole)]


def _matches(text: str, pattern: str) -> bool:
    return fnmatchcase(text.lower(), pattern.lower().replace("[", "[[]"))
