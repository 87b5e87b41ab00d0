"""Reads shell text with tree-sitter-bash, and makes up for where its tree differs from what a shell does."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from time import thread_time
from typing import TYPE_CHECKING

from gonggong.protocol.base import Problem
from gonggong.runner.policy.findings import Findings

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# After a syntax error, the parser's time and memory grow with the square of these.
MAX_PIPES = 2000
MAX_SECONDS = 2  # of processor time, so that a busy machine gives the same verdict
REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_JOINERS = ("list", "pipeline", "redirected_statement", "negated_command")
# To the parser some of these are spaces, and to a shell letters; on a card, others hide or reorder text.
_DECEPTIVE = re.compile("[\x01-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
_DELIMITER = re.compile(r"""\\?([\w.-]+)|'([^'\\\n]+)'|"([^"\\\n]+)\"""")


@dataclass
class Stage:
    node: Node | None = None
    redirects: list[Node] = field(default_factory=list)


@dataclass
class Pipeline:
    after: str  # "&&", "||", or nothing for the first
    stages: list[Stage]
    negated: bool = False


@cache
def _bash() -> Language:
    # Imported late: a machine that is never asked about a command does not pay for the grammar.
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _parse(source: bytes, deadline: float) -> Node:
    from tree_sitter import Parser

    parser = Parser(_bash())
    try:
        # Only a parser that is fed in pieces can be stopped.
        tree = parser.parse(lambda at, _: source[at : at + 4096], progress_callback=lambda *_: thread_time() > deadline)
    except ValueError:
        raise Problem("policy_too_slow", limit=str(MAX_SECONDS)) from None
    return tree.root_node


class Script:
    def __init__(self, text: str, found: Findings) -> None:
        pipes = text.count("|") + text.count("<<")
        if pipes > MAX_PIPES:
            raise Problem("policy_too_many_pipes", limit=str(MAX_PIPES))
        found.spend(pipes + len(text) // 200)
        self._source = text.encode(errors="replace")
        self.root = _parse(self._source, found.started + MAX_SECONDS)
        self.is_sound = not self.root.has_error and not _DECEPTIVE.search(text)

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def heredoc(self, redirect: Node) -> tuple[Node | None, bool, bool]:
        """Its body, whether that is literal, and whether a shell would end it where the parser did."""
        parts = {child.type: child for child in redirect.children}
        body, start, end = (parts.get(f"heredoc_{name}") for name in ("body", "start", "end"))
        if not (start and end and (match := _DELIMITER.fullmatch(self.text(start)))):
            return body, False, False
        delimiter = match[match.lastindex or 0]
        literal = delimiter != match[0]
        text = self.between(start.end_byte, end.end_byte)
        lines = (text if literal else text.replace("\\\n", "")).split("\n")[1:]
        if "<<-" in parts:
            lines = [line.lstrip("\t") for line in lines]
        ends_line = self.between(end.end_byte, end.end_byte + 1) in ("", "\n", ")")
        return body, literal, ends_line and lines[-1:] == [delimiter] and delimiter not in lines[:-1]


def pipelines(statement: Node) -> list[Pipeline]:
    """Regroups by a shell's precedence. The parser hangs the `>x` of `a && b >x | c` on all of `a && b`."""
    found = [Pipeline("", [Stage()])]
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        stages = found[-1].stages
        if node.type in _JOINERS:
            waiting += reversed(node.children)
        elif node.type in ("&&", "||"):
            found.append(Pipeline(node.type, [Stage()]))
        elif node.type in ("|", "|&"):
            stages.append(Stage())
        elif node.type == "!":
            found[-1].negated = True
        elif node.type in REDIRECTS:
            stages[-1].redirects.append(node)
            if node.type == "heredoc_redirect":
                waiting += reversed(_rest_of_line(node))
        elif node.is_named and node.type != "comment":
            if stages[-1].node:
                stages.append(Stage())
            stages[-1].node = node
    return found


def stray_arguments(redirect: Node) -> list[Node]:
    """In `git push >log --force`, the parser gives `--force` to the redirection."""
    if redirect.type == "heredoc_redirect":
        return redirect.children_by_field_name("argument")
    closes = any(child.type in (">&-", "<&-") for child in redirect.children)
    return redirect.children_by_field_name("destination")[0 if closes else 1 :]


def _rest_of_line(heredoc: Node) -> list[Node]:
    arguments = set(stray_arguments(heredoc))
    own = ("heredoc_start", "heredoc_body", "heredoc_end", "file_descriptor")
    return [child for child in heredoc.children if child.type not in own and child not in arguments]
