import ast
import tomllib
from pathlib import Path
from string import Formatter

import gonggong

PACKAGE = Path(gonggong.__file__).parent
WORDING = tomllib.loads((PACKAGE / "system/wording/runner.toml").read_text())


def placeholders(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def test_both_languages_say_the_same_things():
    for code, sentences in WORDING.items():
        assert placeholders(sentences["en"]) == placeholders(sentences["zh"]), code


def test_the_worded_codes_are_those_in_the_source():
    files = [*PACKAGE.glob("runner/*.py"), *PACKAGE.glob("runner/workspaces/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    raised = {
        code.value
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("Problem", "problem", "Reason", "notice"))
        for code in [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "code")]
        if isinstance(code, ast.Constant)
    }
    assert "agent_crashed" in raised
    assert raised <= set(WORDING) <= {node.value for node in nodes if isinstance(node, ast.Constant)}
