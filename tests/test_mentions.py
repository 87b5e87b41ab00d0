import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gonggong.groups.mentions import parse_mentions

NAMES = ["dev", "后端助手", "后端", "Atlas", "Atlas copy", "Claude Code", "C++ (beta)", "my_bot"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@DEV look, @dev", ["dev"]),
        ("交给@后端助手处理，抄送 ops@dev.example.com", ["后端助手"]),
        ("＠后端助手\u3000看下日志", ["后端助手"]),
        ("看下bug@后端", ["后端"]),
        ("请@dev看一下", ["dev"]),
        ("@Atlas copy run tests", ["Atlas copy"]),
        ("@Atlas copying is slow", ["Atlas"]),
        ("@claude\u2005code hello", ["Claude Code"]),
        ("@C++ (beta) and @my_bot.", ["C++ (beta)", "my_bot"]),
        ("@dev@Atlas go", ["dev", "Atlas"]),
        ("**@dev** check it", ["dev"]),
        ("> quoted\n\n- _@dev_", ["dev"]),
        ("see https://example.com/a，@dev", ["dev"]),
        ("one ` tick, then @dev", ["dev"]),
        ("@developer @dev2 @dev-ops @dev_x @nobody dev", []),
        ("ssh root@dev, or write to 张三@dev.example.com", []),
        ("https://example.com/@dev and www.example.com/?by=@dev", []),
        ("ops@后端助手.cn, ops_@dev, ops+@dev, example.com/@dev", []),
        ("@dev/@Atlas go", ["dev", "Atlas"]),
        ("`@dev` and ``a ` @dev``", []),
        ("```\n@dev\n```\n~~~\n@Atlas", []),
        ("> ```\n> @dev\n> ```", []),
        ("- item\n\n  ```\n  @dev\n  ```", []),
    ],
)
def test_who_is_mentioned(text, names):
    assert parse_mentions(text, NAMES).names == names


@pytest.mark.parametrize(
    ("text", "request_text"),
    [
        (" @dev @Claude Code  fix it, ask @Atlas\n", "fix it, ask @Atlas"),
        ("@后端助手，看下日志", "看下日志"),
        ("@dev\n```\n  code\n```", "```\n  code\n```"),
        ("please @dev fix it", "please @dev fix it"),
        ("@developer @dev hello", "@developer @dev hello"),
    ],
)
def test_the_request_loses_only_its_opening_mentions(text, request_text):
    assert parse_mentions(text, NAMES).request == request_text


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*NAMES, *"@＠`~*>-\\ \n", "```", "://", "x", "好"]), max_size=30).map("".join))
def test_an_opening_mention_counts_whatever_follows(rest):
    mentions = parse_mentions(f"@Atlas: {rest}", NAMES)
    assert mentions.names[0] == "Atlas"
    assert len(set(mentions.names)) == len(mentions.names)
    assert rest.rstrip().endswith(mentions.request)
