import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gonggong.protocol.base import Problem
from gonggong.protocol.calls import SetUpAgent
from gonggong.runner.agents.toml_lines import line_of
from gonggong.system.wording import word

SECRET = "sk-sample-secret"
GOOD = f"""\
# 我的智能体（示例）
[agents.mine]
command = [
    "/bin/sh",  # any program
    "--acp",
]
env = {{ MY_KEY = "{SECRET}" }}
"""
DEEPSEEK = SetUpAgent(agent="claude", provider="deepseek", key="sk-sample-new")


@pytest.mark.parametrize(
    ("addition", "code", "line", "words"),
    [
        ("label = My agent", "machine_toml", 8, "Invalid value"),
        ('label = "open', "machine_toml", 8, "Unterminated"),
        ("\n[agents.mine]", "machine_toml", 9, "twice"),
        ("label = “Mine”", "machine_toml_punctuation", 8, "U+201C"),
        ('label = "Mine”\n', "machine_toml_punctuation", 8, "U+201D"),
        ('label\u3000= "Mine"', "machine_toml_punctuation", 8, "U+3000"),
        ('[agents.b]\ncommand = ["a"，"b"]', "machine_toml_punctuation", 9, "U+FF0C"),
        ('lable = "Mine"\nmode = "ask"', "machine_toml_misspelt", 8, "Did you mean label?"),
        ('[agent.b]\ncommand = ["b"]', "machine_toml_misspelt", 8, "Did you mean agents?"),
        ('args = [\n"command",\n"x"]', "machine_toml_unknown", 8, "command, env, label, mode"),
        ('provider = "deepseek"', "machine_toml_unknown", 8, "provider"),
        ("mode = true", "machine_toml_text", 8, "mode"),
        ('label = "a\\u0000"', "machine_toml_text", 8, "label"),
        ('[agents.claude.env]\nA = "1"\nPORT = 80', "machine_toml_text", 10, "PORT"),
        ('[agents.claude.env]\n"A=B" = "1"', "machine_toml_name", 9, "A=B"),
        (f'[agents.claude]\nenv = ["KEY={SECRET}"]', "machine_toml_table", 9, "env"),
        ('[[agents.b]]\ncommand = ["b"]', "machine_toml_table", 8, "[agents.NAME]"),
        ('[agents."a/b"]\ncommand = ["b"]', "machine_toml_name", 8, "a/b"),
        (f'[agents.b]\ncommand = "b --key {SECRET}"', "machine_toml_command", 9, "list"),
        ('[agents.b]\ncommand = ["b", 1]', "machine_toml_command", 9, "list"),
        pytest.param(
            '[agents.b]\ncommand = ["b", # ]\n' + '"",\n' * 12_000 + "]\nlabel = '''[\n'''\nmode = 1",
            *("machine_toml_text", 12_013, "mode"),
            id="after a statement that fills the file",
        ),
        ("[agents.b]\ncommand = []", "machine_toml_empty_command", 9, "empty"),
        ('[agents.b]\n\ncommand = [" "]', "machine_toml_empty_command", 10, "empty"),
        ("\n[agents.cluade]\nenv = {}", "machine_toml_no_command", 9, "claude"),
        ('[agents.claude]\nkey = "k"', "machine_toml_provider", 8, "deepseek"),
        ('[agents.claude]\nkey = "k"\nprovider = "gemini"', "machine_toml_provider", 10, "deepseek"),
        ('[agents.claude]\nprovider = "deepseek"', "machine_toml_key", 8, "key"),
        ('[agents.qwen]\nprovider = "qwen"\nbase_url = "ftp://a"', "machine_toml_base_url", 10, "base_url"),
        ('[agents.qwen]\nprovider = "qwen"\nmodel = "a b"', "machine_toml_model", 10, "model"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_mistake_names_its_line_and_cause(agents, data, addition, code, line, words, newline):
    (data / "machine.toml").write_text(GOOD + addition, newline=newline)

    reason = agents.inventory().problem
    sentence = word(reason.code, reason.params, "en")
    assert reason.code == code
    assert f"machine.toml, line {line}: " in sentence
    assert words in sentence
    assert SECRET not in sentence
    assert f"第 {line} 行" in word(reason.code, reason.params, "zh")
    with pytest.raises(Problem) as raised:
        await agents.launch("mine", "")
    assert raised.value.reason == reason


@pytest.mark.parametrize(("encoding", "line"), [("gbk", "2"), ("utf-16", "1")])
def test_another_encoding_is_named(agents, data, encoding, line):
    (data / "machine.toml").write_text("\n" + GOOD, encoding)
    reason = agents.inventory().problem
    assert (reason.code, reason.params["line"]) == ("machine_toml_encoding", line)


def test_a_file_that_is_huge_nested_or_a_folder_is_refused(agents, data):
    file = data / "machine.toml"
    file.write_text("#" * 100_000)
    assert agents.inventory().problem.code == "machine_toml_size"
    file.write_text("a = " + "[" * 5000)
    assert agents.inventory().problem.code == "machine_toml"
    file.unlink()
    file.mkdir()
    assert agents.inventory().problem.code == "machine_toml_access"


async def test_a_bom_and_crlf_are_no_mistake(agents, data):
    (data / "machine.toml").write_text(GOOD, "utf-8-sig", newline="\r\n")
    agents.set_up(DEEPSEEK)
    assert (await agents.launch("mine", "")).command == ["/bin/sh", "--acp"]


async def test_a_broken_file_spares_the_shell_and_is_not_overwritten(agents, data, info):
    before = await agents.launch("shell", "")
    (file := data / "machine.toml").write_text("[agents")
    assert await agents.launch("shell", "") == before
    assert info("shell").state == "installed"
    with pytest.raises(Problem, match="machine_toml"):
        agents.set_up(DEEPSEEK)
    assert file.read_text() == "[agents"


def test_setting_up_keeps_comments_and_makes_the_file_private(agents, data):
    (file := data / "machine.toml").write_text(GOOD)
    agents.set_up(DEEPSEEK)
    assert file.read_text() == GOOD + '\n[agents.claude]\nprovider = "deepseek"\nkey = "sk-sample-new"\n'
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "text",
    [
        '[agents.claude.env]\nA = "1"\n',
        '[agents]\nclaude = { env = { A = "1" } }\n',
        'agents = { claude = { env = { A = "1" } } }\n',
        'agents.claude.env.A = "1"\n',
        '[agents.claude]\nenv.A = "1"',
        '[agents.claude]\n[agents.codex]\n[agents.claude.env]\nA = "1"\n',
    ],
)
async def test_setting_up_suits_any_way_of_writing_tables(agents, data, program, info, text):
    program("claude-agent-acp")
    (data / "machine.toml").write_text(text)
    agents.set_up(DEEPSEEK)
    agents.set_up(SetUpAgent(agent="qwen", provider="qwen", key="sk-sample-other"))
    env = (await agents.launch("claude", "")).env
    assert (env["A"], env["ANTHROPIC_API_KEY"], info("qwen").provider) == ("1", "sk-sample-new", "qwen")


def test_setting_up_writes_through_a_link(agents, data, home):
    (kept := home / "dotfiles.toml").write_text(GOOD)
    (data / "machine.toml").symlink_to(kept)
    agents.set_up(DEEPSEEK)
    assert "sk-sample-new" in kept.read_text()


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.lists(st.sampled_from(["1", "[\n1,\n# k0 = 1\n]", '"""\nk0 = 1\nk3 = 1\n"""', "{ k2 = 1 }\n"]), max_size=8))
def test_every_key_is_found_on_its_own_line(values):
    text, lines = "[t]\n", []
    for index, value in enumerate(values):
        lines.append(text.count("\n") + 1)
        text += f"k{index} = {value}\n"
    assert [line_of(text, ["t", f"k{index}"]) for index in range(len(values))] == lines
