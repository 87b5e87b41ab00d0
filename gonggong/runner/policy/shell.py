"""Follows a shell script down every path that it could take, and hands each command to the rules for programs."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gonggong.runner.policy.builtins import BUILTINS
from gonggong.runner.policy.call import Call
from gonggong.runner.policy.expansion import Expander
from gonggong.runner.policy.findings import DOWNLOADED, UNKNOWN, Findings, Level
from gonggong.runner.policy.places import Place
from gonggong.runner.policy.programs import DOWNLOADERS, judge_words
from gonggong.runner.policy.state import State, either
from gonggong.runner.policy.syntax import REDIRECTS, Script, Stage, pipelines, stray_arguments
from gonggong.runner.policy.variables import RUNS_AS_SUBSCRIPT, judge_assignment
from gonggong.runner.policy.words import Words

if TYPE_CHECKING:
    from tree_sitter import Node

Ends = tuple[State, State]  # after success, and after failure
_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments")
_BRANCHES = ("elif_clause", "else_clause", "case_item")
_MAX_UNROLLED_STEPS = 2000


def judge_command(text: str, place: Place) -> None:
    _Shell(text, place.found, Expander()).run(State(frozenset([place.folder])), None)


class _Shell:
    def __init__(self, text: str, found: Findings, expander: Expander) -> None:
        found.part = found.part or text
        if UNKNOWN in text:
            found.note("policy_runs_download" if DOWNLOADED in text else "policy_hidden")
        self._script = Script(text.replace(DOWNLOADED, UNKNOWN).replace(UNKNOWN, "${_}"), found)
        self._found = found
        self._expander = expander
        self._seen: State | None = None  # covers every state since the innermost loop or branch began

    def run(self, state: State, stdin: str | None) -> State:
        # What did parse is still judged, so that a deny rule or a danger is not lost behind a typing error.
        if not self._script.is_sound:
            self._found.note("policy_unreadable")
        return self._sequence(self._script.root.children, state, stdin)

    def _sequence(self, nodes: list[Node], state: State, stdin: str | None) -> State:
        before = state
        with self._found.deeper():
            for node in nodes:
                if node.type == "&":
                    state = before
                elif node.is_named and node.type != "comment":
                    before = either(state, self._seen or state) if node.type in _BRANCHES else state
                    state = self._statement(node, before, stdin)
        return state

    def _statement(self, node: Node, state: State, stdin: str | None) -> State:
        good = bad = state
        for pipeline in pipelines(node):
            start = bad if pipeline.after == "||" else good
            ends = self._pipeline(pipeline.stages, start, stdin)
            succeeded, failed = reversed(ends) if pipeline.negated else ends
            good = either(good, succeeded) if pipeline.after == "||" else succeeded
            bad = either(bad, failed) if pipeline.after == "&&" else failed
        return either(good, bad)

    def _pipeline(self, stages: list[Stage], state: State, stdin: str | None) -> Ends:
        downloads = self._found.downloads
        for stage in stages:
            ends = [self._stage(stage, state, folder, stdin) for folder in state.each_folder()]
            good, bad = (either(*side) for side in zip(*ends, strict=True))
            stdin = DOWNLOADED if self._found.downloads > downloads or stdin == DOWNLOADED else UNKNOWN
        self._seen = self._seen and either(self._seen, good, bad)
        if len(stages) > 1:  # zsh runs the last stage in the shell itself, and bash does not
            good = bad = either(state, good, bad)
        return good, bad

    def _stage(self, stage: Stage, state: State, folder: Path | None, stdin: str | None) -> Ends:
        self._found.spend()
        state = state.within(folder)
        node = stage.node
        redirects = [child for child in (node.children if node else []) if child.type in REDIRECTS] + stage.redirects
        if written := [one for one in (node, *stage.redirects) if one]:
            self._found.part = self._script.between(written[0].start_byte, max(one.end_byte for one in written))
        words = self._words(state, stdin)
        for redirect in redirects:
            stdin = self._redirect(redirect, words, stdin)
        call = Call("", [], Place(self._found, folder), stdin, judge_words, self._run_nested)
        strays = [argument for redirect in redirects for argument in stray_arguments(redirect)]
        if node is None or node.type in _SIMPLE:
            return self._simple(node, strays, call, state)
        if strays:
            self._found.note("policy_unreadable")
        state = self._compound(node, call, state)
        return state, state

    def _words(self, state: State, stdin: str | None) -> Words:
        def judge_statements(node: Node) -> None:
            piped = self._script.text(node).startswith(">(")
            downloads = stdin == DOWNLOADED or not DOWNLOADERS.isdisjoint(self._found.part.split())
            self._sequence(node.children, state, (DOWNLOADED if downloads else UNKNOWN) if piped else stdin)

        def judge_script(text: str) -> None:
            _Shell(text, self._found, self._expander).run(state, stdin)

        folder = state.each_folder()[0]
        return Words(self._script, self._found, state, folder, self._expander, judge_statements, judge_script)

    def _run_nested(self, call: Call, text: str) -> None:
        _Shell(text, self._found, self._expander).run(State(frozenset([call.place.folder])), call.stdin)

    def _redirect(self, node: Node, words: Words, stdin: str | None) -> str | None:
        """Judges it, and gives what the command then reads."""
        descriptor = node.child_by_field_name("descriptor")
        feeds = descriptor is None or self._script.text(descriptor) == "0"
        if node.type == "heredoc_redirect":
            body, literal, sound = self._script.heredoc(node)
            if not sound:
                self._found.note("policy_unreadable")
            text = self._script.text(body) if body else ""
            if body and not literal:
                text = words.interpolated(body, body.start_byte, body.end_byte, "")
            return text if feeds else stdin
        if node.type == "herestring_redirect":
            text = "".join(words.one(child) for child in node.named_children if child != descriptor)
            return text if feeds else stdin
        operator = next((child.type for child in node.children if not child.is_named), "")
        place = Place(self._found, words.folder)
        targets = node.children_by_field_name("destination")
        if len(targets) > 1 and not self._script.between(targets[0].end_byte, targets[1].start_byte).strip("\\\n"):
            self._found.note("policy_unreadable")
        for path in [] if operator.endswith("-") else words.of(targets[:1]):
            if operator.endswith("&") and re.fullmatch(r"\d+-?|-", path):
                continue
            if operator.startswith("<"):
                place.read(path)
                stdin = (DOWNLOADED if DOWNLOADED in path else UNKNOWN) if feeds else stdin
            else:
                place.edit(path)
        return stdin

    def _simple(self, node: Node | None, strays: list[Node], call: Call, state: State) -> Ends:
        children = [] if node is None else [node] if node.type == "variable_assignment" else node.children
        children = [child for child in children if child.type not in (*REDIRECTS, "comment")]
        declares = node is not None and node.type == "declaration_command"
        assignments = [child for child in children if child.type == "variable_assignment"]
        others = [child for child in children if child.type != "variable_assignment"]
        argv = self._words(state, call.stdin).of(sorted(others + strays, key=lambda child: child.start_byte))
        assigned = state
        for assignment in assignments:
            name, value = self._assignment(assignment, self._words(assigned, call.stdin))
            if declares:
                argv.append(f"{name}={value}")
            elif not (name == "IFS" and argv[:1] == ["read"]):
                judge_assignment(call, name, value, exported=bool(argv))
                assigned = assigned.with_variable(name, value)
        if not argv:
            return assigned, assigned
        while argv[0] in ("builtin", "command", "time") and argv[1:2] and argv[1] in (*BUILTINS, "eval"):
            argv = argv[1:]
        if argv[0] not in (*BUILTINS, "eval"):
            call.runs(argv)
            return state, state
        self._found.commands.append(argv)
        if argv[0] == "eval":
            after = _Shell(" ".join(argv[1:]), self._found, self._expander).run(assigned, call.stdin)
            after = either(after, state) if assignments else after
            return after, after
        untouched = self._found.level == Level.READ
        after = BUILTINS[argv[0]](replace(call, name=argv[0], args=argv[1:]), state)
        # A `cd` can fail, unless its folder is there now and nothing before it could have taken that away.
        there = untouched and all(folder and os.access(f"{folder}/.", os.X_OK) for folder in after.folders)
        return after, after if there or after.folders <= state.folders else state

    def _assignment(self, node: Node, words: Words) -> tuple[str, str]:
        name, operator, *rest = node.children
        value = "".join(map(words.one, rest))
        return self._script.text(name), (UNKNOWN if operator.type == "+=" else "") + value

    def _compound(self, node: Node, call: Call, state: State) -> State:
        words, stdin = self._words(state, call.stdin), call.stdin
        opener = node.children[0].type if node.children else ""
        match node.type:
            case "subshell":
                self._sequence(node.children, state, stdin)
                return state
            case _ if opener == "((":
                words.arithmetic(node)
                return self._forget(node, state)
            case "test_command":
                self._test(node, words, call)
                return state
            case "compound_statement" | "do_group" | "elif_clause" | "else_clause":
                return self._sequence(node.children, state, stdin)
            case "case_item":
                return self._sequence(self._without_values(node, words), state, stdin)
            case "if_statement" | "case_statement":
                return self._maybe(self._without_values(node, words), state, stdin)
            case "while_statement":
                return self._loop(node.children, state, stdin)
            case "for_statement":
                return self._for(node, words, call, state)
            case "c_style_for_statement":
                call.note("policy_hidden")
                return self._loop(node.children_by_field_name("body"), self._forget(node, state), stdin)
            case "function_definition":  # it could stand in for any program, and be called from anywhere
                call.note("policy_hidden")
                return self._maybe(node.children_by_field_name("body"), state, stdin)
        call.note("policy_unreadable")
        return self._maybe(node.children, state, stdin)

    def _without_values(self, node: Node, words: Words) -> list[Node]:
        values = node.children_by_field_name("value")
        for value in values:
            words.one(value)
        return [child for child in node.children if child not in values]

    def _forget(self, arithmetic: Node, state: State) -> State:
        for name in set(re.findall(r"\w+", self._script.text(arithmetic))) & set(state.variables):
            state = state.with_variable(name, UNKNOWN)
        return state

    def _test(self, node: Node, words: Words, call: Call) -> None:
        text = self._script.text(node)
        # Between single brackets these are still a shell's operators.
        if RUNS_AS_SUBSCRIPT.search(text) or (not text.startswith("[[") and re.search(r"[<>|&;\n]", text)):
            call.note("policy_unreadable")
        for operand in words.operands(node):
            for word in words.of([operand]):
                call.place.read(word)

    def _maybe(self, nodes: list[Node], state: State, stdin: str | None) -> State:
        """For statements that may be skipped, or left halfway."""
        outer, self._seen = self._seen, state
        self._sequence(nodes, state, stdin)
        state = self._seen
        self._seen = outer and either(outer, state)
        return state

    def _loop(self, nodes: list[Node], state: State, stdin: str | None) -> State:
        while (after := self._maybe(nodes, state, stdin)) != state:
            state = after
        return state

    def _for(self, node: Node, words: Words, call: Call, state: State) -> State:
        name = "".join(map(self._script.text, node.children_by_field_name("variable")))
        body = node.children_by_field_name("body")
        for value in words.of(node.children_by_field_name("value")) or [UNKNOWN]:
            judge_assignment(call, name, value, exported=False)
            if self._found.steps > _MAX_UNROLLED_STEPS:
                return self._loop(body, state.with_variable(name, UNKNOWN), call.stdin)
            turn = self._loop if UNKNOWN in value else self._maybe
            state = turn(body, state.with_variable(name, value), call.stdin)
        return state.with_variable(name, UNKNOWN)
