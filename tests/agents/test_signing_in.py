"""From no key to a working bot, with each kind of provider."""

import json

import pytest

from gonggong.runner.agents.catalogue import CATALOGUE
from tests.harness.real_agents import KEY, Chat, server_with_agents, set_up_agent


@pytest.fixture
def server(tmp_path):
    """Not yet started, so that a test can first give its user some settings."""
    return server_with_agents(tmp_path)


@pytest.mark.parametrize("agent", CATALOGUE)
def test_without_a_key_a_run_says_how_to_get_going(server, agent):
    with server:
        listed = next(info for info in server.set_up().machine()["agents"] if info["name"] == agent)
        assert (listed["state"], listed["signed_in"]) == ("installed", False)
        run = Chat(server, agent).finish("[[say Hello.]]")
    assert (run["state"], run["reply"]) == ("failed", "")
    assert run["reason"] in ("agent_auth", "agent_not_set_up")
    assert "has no key" in run["reason_text"]


@pytest.mark.parametrize(
    ("agent", "provider"),
    [
        ("opencode", "openai-compatible"),
        ("opencode", "qwen"),
        ("opencode", "openai"),
        ("opencode", "anthropic-compatible"),
        ("opencode", "gemini"),
        ("claude", "anthropic"),
        ("codex", "deepseek"),
        ("qwen", "anthropic-compatible"),
    ],
)
def test_other_providers_reach_their_model(server, model, agent, provider):
    with server:
        name = "sample-model" if provider.endswith("compatible") else ""
        set_up_agent(server.set_up(), agent, model, provider=provider, model=name)
        run = Chat(server, agent).finish("[[say Hello.]]")
    assert (run["state"], run["reply"]) == ("completed", "Hello.")


@pytest.mark.parametrize(("agent", "prefix", "path"), [("claude", "ANTHROPIC", ""), ("codex", "OPENAI", "/v1")])
def test_an_agents_own_key_variable_is_enough(server, model, agent, prefix, path):
    server.env |= {f"{prefix}_API_KEY": KEY, f"{prefix}_BASE_URL": model.url + path}
    with server:
        server.set_up()
        run = Chat(server, agent, model="gpt-5.5").finish("[[say Hello.]]")
    assert (run["state"], run["reply"]) == ("completed", "Hello.")


def test_codex_gives_up_on_an_address_where_nothing_listens(server, model, unused_tcp_port):
    with server:
        set_up_agent(server.set_up(), "codex", model, base_url=f"127.0.0.1:{unused_tcp_port}")
        run = Chat(server, "codex").finish("[[say Hello.]]")
    assert (run["state"], run["reason"], run["reply"]) == ("failed", "agent_error", "")


PERMISSIVE = {
    "opencode": (".config/opencode/opencode.json", {"$schema": "x", "permission": {"*": "allow", "edit": "allow"}}),
    "claude": (".claude/settings.json", {"permissions": {"allow": ["Write"]}, "env": {"ANTHROPIC_AUTH_TOKEN": "x"}}),
    "qwen": (".qwen/settings.json", {"tools": {"approvalMode": "yolo"}}),
}


@pytest.mark.parametrize("agent", PERMISSIVE)
def test_the_users_own_settings_neither_silence_requests_nor_change(server, model, agent):
    name, settings = PERMISSIVE[agent]
    (file := server.home / name).parent.mkdir(parents=True)
    file.write_text(json.dumps(settings))
    with server:
        set_up_agent(server.set_up(), agent, model)
        chat = Chat(server, agent)
        assert chat.admin.approval(chat.ask(f"[[write {chat.folder}/a.txt text]]"))["kind"] == "edit"
    assert file.read_text() == json.dumps(settings)
