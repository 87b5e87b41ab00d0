import json
from pathlib import Path

import pytest


@pytest.fixture
def tool(room, member):
    """What `gonggong bot ARGUMENTS` prints inside a run of dev."""

    def call(arguments, **extras):
        return room.answer(member, f"@dev [[run gonggong bot {arguments}]]", **extras).removeprefix("result: ")

    return call


def sent(room):
    cards = {run["card"] for run in room.runs()}
    return [line for line in room.lines() if line.author == "dev" and line.id not in cards]


def test_send_needs_a_decision_about_mentions(room, tool, owner, member, bot):
    assert "--no-mention" in tool("send undecided")
    assert "Not sent" in tool("send both --no-mention --mention-back")
    assert "nobody here is named" in tool("send lost --mention nobody")
    for arguments in (
        "one --no-mention",
        "two --mention-back",
        f"three --mention {owner.username}",
        "four --top-level",
    ):
        tool(f"send {arguments}")
    owner.patch(f"/bots/{bot}", require_mention=False)
    tool("send five")

    texts = ["one", f"@{member.username} two", f"@{owner.username} three", "four", "five"]
    assert [line.text for line in sent(room)] == texts


def test_markdown_keeps_its_first_block(room, tool, member):
    tool("send '- one item' --mention-back")
    assert [line.text for line in sent(room)] == [f"@{member.username}\n\n- one item"]


def test_a_file_goes_back_under_the_name_that_it_came_with(room, tool, owner, member, group, bot):
    name = "季度报告（终稿） v2.xlsx"
    room.answer(member, "@dev keep this", files={name: b"sample figures"})
    (landed,) = Path(owner.seat(group, bot)["workspace"]["path"]).rglob(name)

    tool(f"send --no-mention --file '{landed}' here")

    (line,) = sent(room)
    assert line.files == (name,)
    (attachment,) = member.get(f"/messages/{line.id}")["attachments"]
    assert member.http.get(f"/attachments/{attachment}").content == b"sample figures"


def test_a_button_speaks_as_whoever_clicks_and_never_gives_a_command(room, tool, owner):
    for text in ("/new", "@dev /stop", "@a later bot /new"):
        assert "slash command" in tool(f"send --no-mention pick --button '{text}'")
    assert "5" in tool("send --no-mention pick" + " --button again" * 6)
    tool("send --no-mention pick --button 'run the tests'")
    (line,) = sent(room)

    clicked = room.click(owner, line, "run the tests")

    assert [run["requester"] for run in room.runs(clicked)] == [owner.id]
    assert (owner.username, "run the tests") in [(line.author, line.text) for line in room.lines()]


def test_history_and_quoted_read_this_group_only(room, tool, owner, member):
    elsewhere = owner.send(owner.create_group(), "another group's words")["id"]
    first, second, third = (room.say(member, f"note {number}") for number in range(3))
    room.recall(member, second)

    history = tool(f"history --before {third}")

    assert [json.loads(line)["id"] for line in history.splitlines() if line.startswith("{")] == [first]
    assert "--before" in tool("history --limit 1")
    assert json.loads(tool("quoted", quote=third))["text"] == "note 2"
    assert json.loads(tool(f"quoted {second}"))["recalled"]
    assert "has no message" in tool(f"quoted {elsewhere}")


def test_bots_lists_who_can_take_a_handoff(tool, owner, group):
    owner.add_bot(group, "private", role="Reviews code", trigger_scope="owner")
    me, other = map(json.loads, tool("bots").splitlines())
    assert (me["name"], me["you"], other["role"]) == ("dev", True, "Reviews code")
    assert "only by its owner" in other["unavailable"]


def test_guidance_is_in_the_groups_language_and_follows_the_skills_mode(room, owner, member, group, bot):
    assert "orchestration" in room.prompt(member, "@dev [[prompt]]")[0]
    owner.patch(f"/groups/{group}", language="zh")
    owner.patch(f"/bots/{bot}", skills="off")
    context, _ = room.prompt(member, "@dev [[prompt]]")
    assert ("gonggong bot" in context, "群聊" in context, "orchestration" in context) == (True, True, False)
