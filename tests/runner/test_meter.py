import pytest

from gonggong.runner.meter import Meter

TOOL = {"sessionUpdate": "tool_call"}
CONTEXT = {"sessionUpdate": "usage_update", "used": 700, "size": 1000}
COUNTS = {"inputTokens": 90, "outputTokens": 10, "totalTokens": 100}
ANSWER = {"stopReason": "end_turn", "usage": COUNTS}
CALL = {"sessionUpdate": "agent_message_chunk", "_meta": {"usage": COUNTS}}


def readings(counting, updates, answer):
    found = []
    meter = Meter("sample", counting, found.append)
    for update in updates:
        meter.hear(update)
    meter.close(answer)
    return found


@pytest.mark.parametrize(
    ("counting", "updates", "answer", "tokens", "partial"),
    [
        ("turn", [TOOL, CONTEXT], ANSWER, 100, False),
        ("turn", [], ANSWER | {"_meta": {"quota": {"model_usage": [{"token_count": COUNTS}] * 3}}}, 300, False),
        ("turn", [TOOL, CONTEXT], None, 700, True),
        ("turn", [CONTEXT], None, 0, True),  # that context may be the last turn's
        ("last_call", [], ANSWER, 100, False),
        ("last_call", [TOOL], ANSWER, 100, True),
        ("calls", [CALL, TOOL, CONTEXT, CALL], ANSWER, 200, False),
        ("calls", [CALL, TOOL, CONTEXT], {"stopReason": "cancelled"}, 100, True),
        ("session", [TOOL, CONTEXT], None, 0, False),
    ],
)
def test_each_way_of_counting(counting, updates, answer, tokens, partial):
    found = readings(counting, updates, answer)
    assert sum(one.tokens.input + one.tokens.output for one in found if one.tokens) == tokens
    assert any(one.partial for one in found) == partial


@pytest.mark.parametrize(
    "usage",
    [
        {"inputTokens": 20, "cachedReadTokens": 60, "cachedWriteTokens": 10, "outputTokens": 10},
        {"inputTokens": 90, "cachedReadTokens": 60, "outputTokens": 10, "totalTokens": 100},
        {"inputTokens": 30, "cachedReadTokens": 60, "outputTokens": 4, "thoughtTokens": 6, "totalTokens": 100},
        {"inputTokens": 30, "cachedReadTokens": 60, "outputTokens": 10, "thoughtTokens": 6, "totalTokens": 100},
    ],
)
def test_the_cache_and_thoughts_count_once(usage):
    (reading,) = readings("session", [], {"usage": usage})
    assert reading.tokens.model_dump() == {"input": 90, "cached": 60, "output": 10}


@pytest.mark.parametrize("bad", [-1, 0, 10**400, float("nan"), float("inf"), True, "7", None, []], ids=type)
def test_nonsense_is_not_reported(bad):
    cost = CONTEXT | {"cost": {"amount": bad, "currency": "USD"}}
    assert readings("session", [cost], {"usage": dict.fromkeys(COUNTS, bad)}) == []
