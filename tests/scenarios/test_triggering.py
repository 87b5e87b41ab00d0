import pytest


def test_a_mention_may_touch_chinese_and_an_address_mentions_nobody(room, owner, member, group):
    helper = owner.add_bot(group, "后端助手")
    for text in ("交给@后端助手处理，抄送 ops@dev.example.com", "＠后端助手\u3000看下日志"):
        message = room.say(member, text)
        assert [run["bot"] for run in room.runs(message)] == [helper]
        assert text in [line.text for line in room.lines()]


def test_the_longest_name_wins_and_each_bot_runs_once(room, owner, member, group):
    owner.add_bot(group, "Atlas")
    copy = owner.add_bot(group, "Atlas copy")
    assert [run["bot"] for run in room.runs(room.say(member, "@Atlas copy run tests, @ATLAS COPY"))] == [copy]


def test_a_name_in_code_starts_nothing_and_a_bold_one_does(room, member):
    assert room.runs(room.say(member, "```\n@dev\n```")) == []
    assert len(room.runs(room.say(member, "**@dev** check it"))) == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"trigger_scope": "owner"}, "owner_only"),
        ({"trigger_scope": "list"}, "not_on_list"),
        ({"machine": None}, "bot_unbound"),
    ],
)
def test_a_refusal_is_a_card_and_an_admin_has_no_special_right(room, server, owner, group, bot, change, reason):
    owner.post(f"/groups/{group}/members", user=server.admin.id)
    owner.patch(f"/groups/{group}/members/{server.admin.id}", is_admin=True)
    owner.patch(f"/bots/{bot}", **change)
    run = room.finish(room.ask(server.admin, "@dev hello"))
    assert (run["state"], run["reason"], run["started_at"]) == ("refused", reason, None)


def test_a_bot_without_a_workspace_refuses_until_it_has_one(room, owner, member, group):
    bare = owner.create_bot("bare")
    owner.post(f"/groups/{group}/members", bot=bare)
    refused = room.finish(room.ask(member, "@bare hello"))
    assert (refused["state"], refused["reason"]) == ("refused", "no_workspace")
    owner.set_workspace(group, bare, kind="empty")
    assert room.finish(member.post(f"/runs/{refused['id']}/retry")["id"])["state"] == "completed"


def test_quoting_a_bot_triggers_it_with_the_first_2000_characters(room, member):
    card = room.finish(room.ask(member, "@dev [[big 1996]] [[say HEADTAIL]]"))["card"]
    context, request = room.prompt(member, "[[prompt]]", quote=card)
    assert ("xHEAD" in context, "TAIL" in context, request) == (True, False, "[[prompt]]")
    assert len(room.runs(room.say(member, "@dev both ways", quote=card))) == 1


def test_quoting_a_person_only_adds_context(room, owner, member):
    original = room.say(owner, "the log says 500")
    room.answer(member, "@dev take it in")
    assert room.runs(room.say(member, "indeed", quote=original)) == []
    assert "the log says 500" in room.prompt(member, "@dev [[prompt]]", quote=original)[0]

    room.recall(owner, original)

    context, _ = room.prompt(member, "@dev [[prompt]]", quote=original)
    assert ("the log says 500" in context, '"recalled": true' in context) == (False, True)
