import json

import pytest

from gonggong.protocol.base import Problem
from gonggong.protocol.calls import SetUpAgent
from gonggong.runner.agents.catalogue import CATALOGUE

KEY = "sk-sample-key"


@pytest.fixture
def on_path(program):
    return {name: program(listing.program) for name, listing in CATALOGUE.items()}


def test_a_bare_machine_has_only_the_shell(agents):
    listed = agents.inventory().agents
    assert [(agent.name, agent.state, agent.signed_in) for agent in listed] == [
        *((name, "missing", False) for name in ("opencode", "claude", "codex", "qwen", "gemini")),
        ("shell", "installed", None),
    ]
    assert len(listed[0].providers) == max(len(agent.providers) for agent in listed)


@pytest.mark.parametrize(("name", "code"), [("claude", "agent_missing"), ("nobody", "agent_unknown")])
async def test_an_agent_that_is_not_there_is_refused(agents, name, code):
    with pytest.raises(Problem, match=code):
        await agents.launch(name, "")


async def test_an_agent_on_the_path_is_used(agents, on_path, info):
    assert (info("qwen").state, info("qwen").version) == ("installed", "")
    launch = await agents.launch("qwen", "big-model")
    assert launch.command[:4] == [on_path["qwen"], "--acp", "--approval-mode", "default"]
    assert launch.command[-2:] == ["--model", "big-model"]


async def test_a_custom_agent_follows_its_entry_without_a_restart(agents, data, program, info):
    file, path = data / "machine.toml", program("mine")
    file.write_text('[agents.mine]\ncommand = ["mine", "a b"]\nenv = { A = "1" }\nlabel = "我的"\nmode = "ask"')
    launch = await agents.launch("mine", "any model")
    assert (launch.label, launch.command, launch.mode, launch.model) == ("我的", [path, "a b"], "ask", "any model")
    assert (launch.env["A"], info("mine").source) == ("1", "custom")
    file.write_text(file.read_text().replace('"1"', '"2"'))
    assert (await agents.launch("mine", "")).env["A"] == "2"


@pytest.mark.parametrize("command", ["~/bin/mine", "../home/bin/mine"])
async def test_a_path_starts_at_home_or_at_the_file(agents, data, home, program, command):
    program("mine")
    (data / "machine.toml").write_text(f'[agents.mine]\ncommand = ["{command}"]')
    assert (home / "bin" / "mine").samefile((await agents.launch("mine", "")).command[0])


async def test_a_missing_program_is_named_without_its_arguments(agents, data, info):
    (data / "machine.toml").write_text(f'[agents.mine]\ncommand = ["mine --key {KEY}"]')
    assert (info("mine").state, info("mine").problem.params["program"]) == ("missing", "mine")
    with pytest.raises(Problem, match="agent_command_missing"):
        await agents.launch("mine", "")


async def test_an_entry_overrides_a_catalogue_agent(agents, data, program, info):
    path = program("wrapper")
    (data / "machine.toml").write_text('[agents.claude]\ncommand = ["wrapper"]\nenv.CLAUDE_CODE_MAX_RETRIES = "9"')
    launch = await agents.launch("claude", "")
    assert (launch.command, launch.mode, launch.env["CLAUDE_CODE_MAX_RETRIES"]) == ([path], "default", "9")
    assert (info("claude").state, info("claude").installable) == ("installed", False)


OWN_KEYS = {
    "opencode": "DEEPSEEK_API_KEY",
    "claude": "ANTHROPIC_API_KEY",
    "codex": "OPENAI_API_KEY",
    "gemini": "GEMINI_API_KEY",
}


@pytest.mark.parametrize("name", [*CATALOGUE, "shell"])
async def test_an_agent_sees_its_own_key_and_no_other_secret(agents, on_path, monkeypatch, name):
    for variable in (*OWN_KEYS.values(), "GONGGONG_SECRET_KEY", "DATABASE_URL", "AWS_SECRET_ACCESS_KEY", "NPM_TOKEN"):
        monkeypatch.setenv(variable, f"secret:{variable}")
    monkeypatch.setenv("https_proxy", "http://proxy.example:3128")
    env = (await agents.launch(name, "")).env
    assert [value for value in env.values() if "secret:" in value] == [
        f"secret:{key}" for agent, key in OWN_KEYS.items() if agent == name
    ]
    assert env["https_proxy"] == "http://proxy.example:3128"


@pytest.mark.parametrize(("name", "variable"), OWN_KEYS.items())
def test_a_key_variable_signs_an_agent_in(info, monkeypatch, name, variable):
    monkeypatch.setenv(variable, KEY)
    assert info(name).signed_in


@pytest.mark.parametrize(
    ("name", "file", "signed_out", "signed_in"),
    [
        ("opencode", ".local/share/opencode/auth.json", {}, {"deepseek": {"type": "api"}}),
        ("claude", ".claude.json", {"userID": "1"}, {"oauthAccount": {}}),
        ("codex", ".codex/auth.json", {}, {"tokens": {}}),
        ("qwen", ".qwen/settings.json", {"ui": {}}, {"security": {"auth": {"selectedType": "openai"}}}),
        ("gemini", ".gemini/settings.json", {"ui": {}}, {"security": {"auth": {"selectedType": "oauth-personal"}}}),
    ],
)
def test_an_agents_own_login_is_seen(info, home, name, file, signed_out, signed_in):
    (home / file).parent.mkdir(parents=True, exist_ok=True)
    for content in (signed_out, signed_in):
        (home / file).write_text(json.dumps(content))
        assert info(name).signed_in is (content is signed_in)


@pytest.mark.parametrize("name", CATALOGUE)
async def test_a_key_from_set_up_travels_only_in_the_environment(agents, on_path, info, data, home, monkeypatch, name):
    for variable in OWN_KEYS.values():
        monkeypatch.setenv(variable, "sk-sample-users")
    for provider in info(name).providers:
        agents.set_up(SetUpAgent(agent=name, provider=provider, key=KEY, base_url="llm.example/v1", model="small"))
        launch = await agents.launch(name, "")
        assert KEY in launch.env.values()
        assert "sk-sample-users" not in launch.env.values()
        assert KEY not in repr(launch) + agents.inventory().model_dump_json()
        assert await agents.launch(name, "") == launch != await agents.launch(name, "large")
    assert [file.name for file in data.rglob("*") if file.is_file() and KEY in file.read_text()] == ["machine.toml"]
    assert [path.name for path in home.iterdir()] == ["bin"]


@pytest.mark.parametrize("model", ["{file:~/notes.txt}", "--yolo", "two words"])
async def test_a_bots_model_cannot_become_an_option_or_a_setting(agents, on_path, model):
    with pytest.raises(Problem, match="provider_model"):
        await agents.launch("qwen", model)
