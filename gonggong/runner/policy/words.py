"""Works out the words of a command as far as they can be known, and has their substitutions judged."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gonggong.runner.policy.expansion import Expander, as_one, unquoted, unquoted_value
from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN, Findings
from gonggong.runner.policy.state import State
from gonggong.runner.policy.syntax import Script

if TYPE_CHECKING:
    from tree_sitter import Node

_NO_SECRET = re.compile(r"PATH|USER|LOGNAME|SHELL|LANG|TERM|TMPDIR|OLDPWD|RANDOM|PIPESTATUS|VIRTUAL_ENV|[?$!#@*\d]")
_PARAMETER = re.compile(r"\$\{#?(\w+|[?$!#@*])(\[(?:[@*]|\d+)\])?((?::?[-+?]|[#%/^,]).*|[:\d -]+)?\}", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


@dataclass
class Words:
    script: Script
    found: Findings
    state: State
    folder: Path | None
    expander: Expander
    judge_statements: Callable[[Node], object]
    judge_script: Callable[[str], object]

    def of(self, nodes: list[Node]) -> list[str]:
        groups: list[list[Node]] = []
        for node in nodes:
            gap = self.script.between(groups[-1][-1].end_byte, node.start_byte).replace("\\\n", "") if groups else " "
            if not gap:  # to the parser, a continued line ends a word
                groups[-1].append(node)
                continue
            groups.append([node])
            if gap.strip(" \t") in ("\\", "\n"):
                self.found.note("policy_unreadable")
        words = []
        for group in groups:
            marked = "".join(map(self._marked, group))
            if marked or any(quote in self.script.text(node) for node in group for quote in "'\""):
                expanded = self.expander.expand(marked, self.folder, self.variable("HOME"))
                self.found.spend(len(expanded) + sum(map(len, expanded)) // 200)
                words += expanded
        return words

    def one(self, node: Node) -> str:
        return as_one(self._marked(node), self.variable("HOME"))

    def variable(self, name: str) -> str:
        if name in self.state.variables:
            self.found.downloads += DOWNLOADED in self.state.variables[name]
            return self.state.variables[name]
        if name == "HOME":
            return str(Path.home())
        if name == "PWD":
            return str(self.folder or UNKNOWN)
        if not _NO_SECRET.fullmatch(name):
            self.found.note("policy_variable", name)
        return "0" if name in "?$!#" else UNKNOWN

    def interpolated(self, node: Node, start: int, end: int, escapable: str) -> str:
        """The text between double quotes, or of a here-document."""
        pieces = []
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                # The parser counts leading spaces into a substitution.
                text = self.script.text(child)
                pieces += [self._literal(self.script.between(start, child.start_byte), escapable)]
                pieces += [text[: len(text) - len(text.lstrip())], self._value(child)]
                start = child.end_byte
        return "".join([*pieces, self._literal(self.script.between(start, end), escapable)])

    def _marked(self, node: Node) -> str:
        text = self.script.text(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return re.sub(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", _unescaped, text[2:-1], flags=re.DOTALL)
            case "string":
                return self.interpolated(node, node.start_byte + 1, node.end_byte - 1, '"')
            case "concatenation" | "command_name" | "translated_string":
                with self.found.deeper():
                    return "".join(map(self._marked, node.children))
            case "$":  # alone it is a letter, and before a quote it asks for a translation
                return "" if self.script.between(node.end_byte, node.end_byte + 1) == '"' else self._lone_dollar(node)
            case _ if node.type == "brace_expression" or not node.children:
                if re.search(r"[\n;|&<>]", re.sub(r"(?s)\\.", "", text)) and node.type == "word":
                    self.found.note("policy_unreadable")
                return unquoted(text) + self._overlooked(text)
        return unquoted_value(self._value(node))

    def _lone_dollar(self, node: Node) -> str:
        if self.script.between(node.end_byte, node.end_byte + 1) not in ("", " ", "\t", "\n", "/", ")", ";", "|"):
            self.found.note("policy_unreadable")
        return "$"

    def _value(self, node: Node) -> str:
        text = self.script.text(node).strip()
        with self.found.deeper():
            match node.type:
                case "simple_expansion" if re.fullmatch(r"\$(\w+|.)", text):
                    value = self.variable(text[1:])
                    self.found.spend(len(value) // 200)
                    return value
                case "expansion" if parameter := _PARAMETER.fullmatch(text):
                    value = self.variable(parameter[1])
                    self.found.spend(len(value) // 200)
                    if text == f"${{{parameter[1]}}}":
                        return value
                    return UNKNOWN + (DOWNLOADED if DOWNLOADED in value + self._parts(node) else "")
                case "command_substitution" | "process_substitution":
                    return self._output(node, text)
                case "arithmetic_expansion":
                    self.arithmetic(node)
                    return "1"
                case "array":
                    self._parts(node)
                    return UNKNOWN
                case "subshell":  # as in `time (make)`
                    self.judge_statements(node)
                    return ":"
            self.found.note("policy_unreadable")
            self._parts(node)
            return UNKNOWN

    def arithmetic(self, node: Node) -> None:
        """A shell evaluates whatever a name in it holds, and that can run a command."""
        text = self.script.text(node)
        if re.search(r"(?<![=!<>])=(?!=)|\+\+|--|<<=|>>=|\[", text):
            self.found.note("policy_command")
        for name in set(re.findall(r"[A-Za-z_]\w*", text)):
            if not self.variable(name).isdigit():
                self.found.note("policy_variable", name)
        for leaf in self.operands(node):
            if UNKNOWN in self.one(leaf):
                self.found.note("policy_command")

    def operands(self, expression: Node) -> list[Node]:
        leaves, waiting = [], list(expression.named_children)
        while waiting:
            self.found.spend()
            node = waiting.pop()
            if node.type.endswith("_expression") and node.type != "brace_expression":
                waiting += node.named_children
            elif node.type != "test_operator":
                leaves.append(node)
        return leaves

    def _parts(self, node: Node) -> str:
        parts = [child for child in node.named_children if child.type not in ("subscript", "comment")]
        return "".join(self._marked(p) if p.children else self._overlooked(self.script.text(p)) for p in parts)

    def _output(self, node: Node, text: str) -> str:
        downloads = self.found.downloads
        if text.startswith("`"):
            self.judge_script(re.sub(r"\\([`$\\])", r"\1", text[1:-1]))
        else:
            self.judge_statements(node)
        if self.found.downloads > downloads:
            return DOWNLOADED
        if node.type == "process_substitution":
            return "/dev/fd/63"
        if text in ("$(pwd)", "`pwd`"):
            return str(self.folder or UNKNOWN)
        if text in ("$(mktemp)", "$(mktemp -d)"):
            return "/tmp/tmp.XXXXXXXXXX"
        return self._echoed_heredoc(node) or UNKNOWN

    def _echoed_heredoc(self, node: Node) -> str:
        """The value of `$(cat <<'EOF' ... EOF)`, in which agents write their commit messages."""
        if node.named_child_count == 1 and re.match(r"\s*\$\(\s*cat +<<\s*'\w+'\n", self.script.text(node)):
            body, _, _ = self.script.heredoc(node.named_children[0].children[-1])
            return self.script.text(body).rstrip("\n") if body else ""
        return ""

    def _literal(self, text: str, escapable: str) -> str:
        return re.sub(rf"\\(?:\n|([$`\\{escapable}]))", r"\1", text) + self._overlooked(text)

    def _overlooked(self, text: str) -> str:
        """In here-documents and in `${...}`, the parser takes some substitutions for plain text."""
        bare = re.sub(r"(?s)\\.", "", text.replace("\\\\", "__").replace("\\\n", ""))
        if re.search(r"\$[({\[]", bare) or bare.count("`") % 2 or ("`" in bare and "\\" in text):
            self.found.note("policy_unreadable")
        for inner in re.findall(r"`([^`]*)`", bare) + re.findall(r"\$\(([^()]*)\)", bare):
            self.judge_script(inner)
        for name in set(re.findall(r"\$(\w+)", bare)):
            self.variable(name)
        return UNKNOWN if re.search(r"`|\$[\w({\[@*]", bare) else ""


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if re.fullmatch(r"x.+|[0-7]+", code):
        number = int(code[1:], 16) if code[0] == "x" else int(code, 8)
        return chr(number) if 1 < number < 128 else UNKNOWN
    return _ESCAPES.get(code, UNKNOWN)
