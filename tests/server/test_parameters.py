"""Parameters in a group, and the check that each has a test and a place in the manual."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def marked():
    """The names in `@pytest.mark.parameter(...)`, on tests that go on to set them."""
    for file in ROOT.glob("tests/**/test_*.py"):
        if "mark.parameter(" not in (source := file.read_text()):
            continue
        for test in ast.parse(source).body:
            keywords = {node.arg for node in ast.walk(test) if isinstance(node, ast.keyword)}
            for mark in getattr(test, "decorator_list", []):
                if ast.unparse(mark).startswith("pytest.mark.parameter("):
                    yield from keywords & {name.value for name in mark.args}


@pytest.fixture
def definitions(server):
    return server.admin.all("/parameters/definitions")


def test_every_parameter_has_a_test(definitions):
    assert set(marked()) == {definition["name"] for definition in definitions}


def test_the_manual_gives_every_default_and_range(definitions):
    manual = (ROOT / "docs/parameters.md").read_text()
    rows = ["| `{name}` | {default:,} | {minimum:,} to {maximum:,} |".format(**one) for one in definitions]
    assert [row for row in rows if row not in manual] == []


def test_a_groups_admin_overrides_a_parameter_for_that_group_alone(server, owner, member, group, bot, set_parameters):
    def background(group):
        for number in range(4):
            owner.send(group, f"sample {number}")
        return len(owner.finish(owner.ask(group, "@dev hello"))["background"]["messages"])

    route, other = f"/groups/{group}/parameters", owner.create_group()
    owner.seat_bot(other, bot)
    set_parameters(background_messages=3)
    assert member.refusal("PATCH", route, background_messages=1) == (403, "group_admin_only")
    assert server.admin.refusal("PATCH", route, background_messages=1)[0] == 404
    assert owner.refusal("PATCH", route, background_messages=201) == (400, "invalid")
    assert owner.refusal("PATCH", route, background_messages=1, message_days=1) == (400, "not_a_group_parameter")
    assert set(member.get(route).values()) == {None}

    assert owner.patch(route, background_messages=0)["background_messages"] == 0
    assert (background(group), background(other)) == (0, 3)
    owner.patch(route, background_messages=None)
    assert background(group) == 3

    reset, made, *_ = server.admin.all("/audit", group=group)
    assert (made["action"], made["actor"]) == ("parameter_overridden", owner.id)
    assert made["params"] == {"name": "background_messages", "before": "3", "after": "0"}
    assert reset["text"] == "Reset “Background messages” from 0 to the system's value, 3"


@pytest.mark.parameter("max_handoff_depth", "max_chain_runs")
def test_the_limits_on_handoffs(owner, group, bot, set_parameters):
    def notices():
        run = owner.finish(owner.ask(group, "@dev [[run gonggong bot handoff qa hello]]"), "once")
        return [notice["code"] for notice in run["notices"]]

    owner.add_bot(group, "qa")
    set_parameters(max_handoff_depth=0, max_chain_runs=1)
    assert notices() == ["handoff_too_deep"]
    assert owner.patch(f"/groups/{group}", max_handoff_depth=1)["max_handoff_depth"] == 1
    assert notices() == ["chain_too_long"]
    owner.patch(f"/groups/{group}/parameters", max_chain_runs=2)
    assert notices() == []


@pytest.mark.parameter("approval_seconds", "question_seconds")
def test_the_times_to_approve_and_to_answer(owner, group, bot, set_parameters):
    set_parameters(approval_seconds=1)
    owner.add_bot(group, "qa")
    owner.patch(f"/groups/{group}/parameters", question_seconds=1)
    approving, asking = owner.ask(group, "@dev [[write a.txt a]]"), owner.ask(group, "@qa [[question Which? | A | B]]")
    for run, kind in ((approving, "approvals"), (asking, "questions")):
        owner.finish(run)
        assert [asked["state"] for asked in owner.all(f"/runs/{run}/{kind}")] == ["expired"]
