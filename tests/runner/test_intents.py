"""What the policy is told of a call. The shapes are those that real agents send."""

from pathlib import Path

import pytest

from gonggong.runner.habits import HABITS, Habits
from gonggong.runner.intent import Intent
from gonggong.runner.policy import Action

OPENCODE, CODEX, GEMINI = (HABITS[name] for name in ("OpenCode", "@agentclientprotocol/codex-acp", "gemini-cli"))
ANY = Habits()


def given(**fields):
    return {"rawInput": fields}


def words(text):
    return {"content": [{"type": "content", "content": {"type": "text", "text": text}}]}


def intent_of(updates):
    intent = Intent()
    for update in updates:
        intent.merge(update)
    return intent


STARTED = {"status": "in_progress"}
CASES = {
    "a folder that only an earlier update names": (
        OPENCODE,
        [given(cwd="/w"), given(command="ls", workdir="sub") | STARTED, given(command="ls")],
        Action("execute", command="ls", cwd="sub"),
    ),
    "input that never came": (OPENCODE, [given(command="ls")], Action("execute", command="ls", unclear=True)),
    "a command as a list": (ANY, [given(command=["rm", "a b"])], Action("execute", command="rm 'a b'")),
    "an environment": (ANY, [given(command="ls", env={"PATH": "."})], Action("execute", command="ls", unclear=True)),
    "a title that may be only a description": (ANY, [{"title": "ls"}], Action("execute", command="ls", unclear=True)),
    "quotes left on": (CODEX, [given(command="""'echo a'"'b'" """)], Action("execute", command="echo a'b'")),
    "a title that is the command": (
        GEMINI,
        [{"title": "ls"} | words("[in sub] (Lists)")],
        Action("execute", command="ls", cwd="sub"),
    ),
    "a folder that cannot be told from its description": (
        GEMINI,
        [{"title": "ls"} | words("[in a] (b] (c)")],
        Action("execute", command="ls", unclear=True),
    ),
    "both ends of a move": (
        CODEX,
        [{"content": [{"type": "diff", "path": "/new"}]}, {"locations": [{"path": "/w/old"}]}],
        Action("edit", paths=("/new", "/w/old")),
    ),
    "every one of many files": (
        ANY,
        [{"locations": [{"path": str(number)} for number in range(100)]}],
        Action("edit", paths=tuple(map(str, range(100)))),
    ),
    "an edit of nothing in particular": (ANY, [{"title": "Edit"}], Action("edit", unclear=True)),
    "a search of the workspace": (ANY, [given(pattern="/api/")], Action("search", paths=(".",))),
    "a glob that leads outside": (
        ANY,
        [{"title": "glob"}, given(pattern="../*", path="sub")],
        Action("search", paths=("sub", "sub/../*")),
    ),
    "a page": (ANY, [given(url="https://example.com")], Action("fetch", target="https://example.com")),
}


@pytest.mark.parametrize(("habits", "updates", "action"), CASES.values(), ids=CASES)
def test_a_call_becomes_an_action(habits, updates, action):
    assert intent_of(updates).action(action.kind, habits) == action


@pytest.mark.parametrize(
    ("kind", "update"),
    [
        ("execute", given(server="db", tool="query", command="ls") | {"_meta": {"is_mcp_tool_call": True}}),
        ("read", given(path="a.txt") | {"_meta": {"toolName": "mcp__db__query"}}),
        ("other", {"_meta": {"gemini-cli": {"mcp": {"server_name": "db", "tool_name": "query"}}}}),
    ],
)
def test_an_mcp_call_is_a_tool_whatever_kind_it_claims(kind, update):
    action = intent_of([update]).action(kind, ANY)
    assert (action.kind, action.target) == ("other", "mcp__db__query")


def test_geminis_plan_is_known_by_its_title():
    assert intent_of([{"title": "Requesting plan approval for: plan.md"}]).action("other", GEMINI).kind == "switch_mode"


def test_a_person_sees_whatever_else_bears_on_a_command():
    intent = intent_of([given(command="make", cwd="/w/子目录", env={"CC": "a\nb"})])
    assert intent.gist(intent.action("execute", ANY), Path("/w")) == '# env: {"CC": "a\\nb"}\n# cwd: "子目录"\nmake'
