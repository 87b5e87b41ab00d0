"""One room: links, mirroring, and one app for all bots."""

from datetime import UTC, datetime

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.waiting import eventually


def said(reader, group):
    messages = reader.all(f"/groups/{group}/messages")[::-1]
    return [(message["author"]["name"], message["text"]) for message in messages if message["kind"] == "text"]


def runs(reader, group):
    return reader.all(f"/groups/{group}/runs")[::-1]


def test_a_code_works_once_expires_and_links_an_im_group_only_for_an_admin(server, bridge, owner, member, group):
    ann, bob = bridge.twin(owner), bridge.twin(member)
    chat = bridge.fake.group(ann, bob, bridge.app, name="Sample chat")
    chat.wait_for("not linked", after=ann.say(chat, bridge.app, "hello"))
    bridge.link(member, chat, group, expect="takes a code from an admin")
    assert server.admin.refusal("POST", "/link-codes", group=group) == (404, "not_found")

    old = owner.post("/link-codes", group=group)["code"]
    server.sql("UPDATE bridges_linkcode SET expires_at = %s WHERE user_id = %s", datetime.now(UTC), owner.id)
    chat.wait_for("wrong, used or expired", after=ann.say(chat, f"/link {old}"))
    code = owner.post("/link-codes", group=group)["code"]
    chat.wait_for("Linked: this chat", after=ann.say(chat, bridge.app, f"／link　{code.lower()}"))
    chat.wait_for("wrong, used or expired", after=bob.say(chat, f"/link {code}"))

    (link,) = member.all(f"/groups/{group}/links")
    assert (link["chat_name"], link["state"], owner.all(f"/groups/{group}/messages")) == ("Sample chat", "online", [])
    assert member.refusal("DELETE", f"/links/{link['id']}") == (403, "group_admin_only")
    chat.wait_for("admin", after=bob.say(chat, "/unlink"))
    chat.wait_for("no longer linked", after=ann.say(chat, "/unlink"))
    assert member.all(f"/groups/{group}/links") == []


def test_a_group_on_two_platforms_is_one_room(server, platforms, bridge, team, owner, member, group):
    lark = FeishuBridge(server, platforms["lark"], "lark")
    abroad = lark.linked_chat(owner, group)
    bob, stranger = bridge.person(member, team), bridge.fake.person("dev")
    team.add(stranger)

    owner.send(group, f"from the web, @{member.username}")
    team.wait_for("from the web")
    bob.say(team, "from feishu, with", bridge.twin(owner), "and", stranger)
    abroad.wait_for("from feishu")
    stranger.say(team, "from a stranger")
    abroad.wait_for("from a stranger")
    lark.twin(owner).say(abroad, "from lark")
    last = team.wait_for("from lark")

    assert said(owner, group) == [
        (owner.username, f"from the web, @{member.username}"),
        (member.username, f"from feishu, with @{owner.username} and @\u200bdev"),
        ("dev (Feishu)", "from a stranger"),
        (owner.username, "from lark"),
    ]
    for chat in (team, abroad):
        shown = [message.text for message in chat.messages]
        for where in ("the web", "feishu", "a stranger", "lark"):
            assert sum(f"from {where}" in text for text in shown) == 1
    assert (owner.username in last.text, team.wait_for("from the web").mentions) == (True, [bob])
    assert runs(owner, group) == []
    assert "online" in team.wait_for("Linked chats", after=bob.say(team, "/status")).text
    lark.unbind()


def test_a_link_can_mirror_only_requests_and_answers(bridge, team, owner, group):
    owner.patch(f"/links/{owner.all(f'/groups/{group}/links')[0]['id']}", mirror="requests")
    for text in ("lunch?", "/help", "@dev [[big 4]]"):
        owner.send(group, text)
    team.wait_for("xxxx")
    team.wait_for("is idle", after=bridge.twin(owner).say(team, "/status"))

    shown = " ".join(message.text for message in team.sent_by(bridge.app))
    assert ["@dev" in shown, "lunch" in shown, "/help" in shown] == [True, False, False]


def test_the_app_stands_for_the_only_bot_or_the_default_and_never_guesses(bridge, team, owner, group, bot):
    ann = bridge.twin(owner)
    assert "dev" in team.wait_for("xx", after=ann.say(team, bridge.app, "[[big 2]]")).text
    qa = owner.add_bot(group, "qa")
    team.wait_for("@dev @qa", after=ann.say(team, bridge.app, "which of you?"))
    owner.patch(f"/links/{owner.all(f'/groups/{group}/links')[0]['id']}", default_bot=qa)
    team.wait_for("xxx", after=ann.say(team, bridge.app, "[[big 3]]"))
    team.wait_for("xxxx", after=ann.say(team, bridge.app, "@dev [[big 4]]"))
    assert [run["bot"] for run in runs(owner, group)] == [bot, qa, bot]


def test_a_linked_direct_chat_shares_the_seats_until_its_person_leaves(bridge, owner, member, group, bot, gate):
    bob, direct = bridge.twin(member), bridge.direct(member)
    bridge.link(member, direct, group)
    owner.patch(f"/bots/{bot}", requesters_decide=True)
    owner.finish(owner.ask(group, "@dev remember pineapple"))
    direct.wait_for("recall=yes", after=bob.say(direct, "[[recall pineapple]]"))

    direct.wait_for("touch made", button="Deny", after=bob.say(direct, f"[[run touch made]] [[wait {gate}]]"))
    direct.wait_for("allowed", after=bob.say(direct, "1"))
    bob.say(direct, "/say only to the room")
    bob.say(direct, "/append [[big 5]]")
    direct.wait_for("xxxxx")
    assert (len(runs(owner, group)), (member.username, "only to the room") in said(owner, group)) == (3, True)

    owner.delete(f"/groups/{group}/members/{member.id}")
    owner.send(group, "after they left")
    direct.wait_for("no longer have access")
    assert not owner.all(f"/groups/{group}/links")
    assert "after they left" not in " ".join(message.text for message in direct.messages)


def test_a_direct_chat_switches_groups_and_still_gets_the_answer_that_it_waits_for(bridge, owner, group, bot, gate):
    other = owner.create_group(name="另一个群")
    ann, direct = bridge.twin(owner), bridge.direct(owner)
    bridge.link(owner, direct, group)
    direct.wait_for("", button="Stop", after=ann.say(direct, f"[[wait {gate}]] [[big 6]]"))

    assert "2. 另一个群" in direct.wait_for("Sample group ✓", after=ann.say(direct, "/groups")).text
    direct.wait_for("now the group 另一个群", after=ann.say(direct, "/use group 2"))
    owner.send(group, "in the former group")
    owner.send(other, "in the new group")
    gate.touch()

    direct.wait_for("xxxxxx")
    direct.wait_for("in the new group")
    assert "former" not in " ".join(message.text for message in direct.messages)


def test_reactions_cross_over_without_an_echo(bridge, team, owner, member, group):
    message = member.send(group, "ship it")["id"]
    copy = team.wait_for("ship it")
    eventually(lambda: owner.all(f"/groups/{group}/deliveries", state="sent"))  # until then, the copy's id is not known
    bridge.twin(owner).react(copy, "THUMBSUP")
    eventually(lambda: owner.get(f"/messages/{message}")["reactions"])
    member.put(f"/messages/{message}/reactions/🎉")
    bridge.fake.wait(lambda: len(copy.reactions) == 2)
    member.delete(f"/messages/{message}/reactions/🎉")
    bridge.fake.wait(lambda: len(copy.reactions) == 1)
    assert len(bridge.app.calls_of("react")) == 1
