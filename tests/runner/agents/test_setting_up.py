import re
from pathlib import Path

import pytest

import gonggong
from gonggong.protocol.base import Problem
from gonggong.protocol.calls import SetUpAgent
from gonggong.system.wording import catalogue


@pytest.fixture
def set_up(agents, program):
    """Sets an agent up, and gives the environment that it is then launched with."""
    program("qwen")
    program("claude-agent-acp")

    async def call(agent, provider, key="sk-sample", **others):
        agents.set_up(SetUpAgent(agent=agent, provider=provider, key=key, **others))
        return (await agents.launch(agent, "")).env

    return call


@pytest.mark.parametrize(
    ("pasted", "address"),
    [
        (" https://llm.example/v1/ \n", "https://llm.example/v1"),
        ("https://llm.example/api/v4/chat/completions/", "https://llm.example/api/v4"),
        ("https://llm.example/chat/completions", "https://llm.example"),
        ("https://llm.example", "https://llm.example/v1"),
        ("llm.example/v1", "https://llm.example/v1"),
        ("localhost:11434", "http://localhost:11434/v1"),
        ("192.0.2.7:8000/v1", "http://192.0.2.7:8000/v1"),
        ("“https：//LLM.example/v1”", "https://llm.example/v1"),
    ],
)
async def test_an_address_is_taken_as_pasted(set_up, pasted, address):
    assert (await set_up("qwen", "openai-compatible", base_url=pasted, model="m"))["OPENAI_BASE_URL"] == address


@pytest.mark.parametrize(
    ("provider", "pasted", "address"),
    [
        ("deepseek", "", "https://api.deepseek.com/anthropic"),
        ("deepseek", "https://api.deepseek.com/v1", "https://api.deepseek.com/anthropic"),
        ("qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", "https://dashscope.aliyuncs.com/apps/anthropic"),
        ("anthropic-compatible", "https://llm.example/claude/v1/messages", "https://llm.example/claude"),
    ],
)
async def test_an_agent_gets_the_address_of_the_api_that_it_speaks(set_up, provider, pasted, address):
    assert (await set_up("claude", provider, base_url=pasted, model="m"))["ANTHROPIC_BASE_URL"] == address


@pytest.mark.parametrize("pasted", [" sk-a_1\r\n", '"sk-a_1"', "Bearer sk-a_1", "\ufeffsk-a_1\u200b", "sk-a_1\u3000"])
async def test_a_key_is_taken_as_pasted(set_up, pasted):
    assert (await set_up("qwen", "deepseek", pasted))["OPENAI_API_KEY"] == "sk-a_1"


async def test_a_server_of_ones_own_needs_no_key(set_up, info):
    assert (await set_up("qwen", "openai-compatible", "", base_url="localhost:1", model="m:7b"))["OPENAI_API_KEY"]
    assert info("qwen").signed_in


async def test_a_new_provider_leaves_nothing_of_the_old(set_up, info):
    await set_up("qwen", "openai-compatible", base_url="llm.example", model="old")
    assert (await set_up("qwen", "deepseek"))["OPENAI_BASE_URL"] == "https://api.deepseek.com"
    assert (info("qwen").provider, info("qwen").model) == ("deepseek", "deepseek-v4-pro")


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"agent": "shell"}, "agent_not_in_catalogue"),
        ({"provider": "nobody"}, "provider_unknown"),
        ({"agent": "claude", "provider": "openai-compatible"}, "provider_unknown"),
        ({"provider": "openai-compatible", "model": "m"}, "provider_address"),
        ({"provider": "openai-compatible", "base_url": "llm.example"}, "provider_model"),
        ({"base_url": "https://me:password@llm.example"}, "provider_address"),
        ({"base_url": "https://llm.example/v1?key=1"}, "provider_address"),
        ({"base_url": "file:///notes"}, "provider_address"),
        ({"key": " "}, "provider_key"),
        ({"key": "密钥 sk-a"}, "provider_key"),
        ({"key": "sk-a\nsk-b"}, "provider_key"),
        ({"key": "sk-\0"}, "provider_key"),
    ],
)
async def test_a_bad_set_up_is_refused_and_changes_nothing(set_up, data, given, code):
    await set_up("qwen", "qwen")
    before = (data / "machine.toml").read_bytes()
    with pytest.raises(Problem, match=code):
        await set_up(**{"agent": "qwen", "provider": "deepseek"} | given)
    assert (data / "machine.toml").read_bytes() == before


def test_every_reason_is_worded():
    package = Path(gonggong.__file__).parent
    source = "".join(file.read_text() for file in (package / "runner/agents").glob("*.py"))
    assert set(re.findall(r'(?:Problem|_Mistake)\("(\w+)"', source)) <= catalogue().keys()
