"""Access is closed by default, and no role on a connection overrides a bot's owner."""

import subprocess

from tests.harness.waiting import eventually


def command(server, *arguments):
    line = [*server.program, "bridge", "pairing", *arguments, "--data", str(server.data)]
    return subprocess.run(line, env=server.env, capture_output=True, text=True)


def test_an_unknown_sender_pairs_and_becomes_a_guest_in_a_group_of_their_own(server, bridge, owner, group, bot):
    admin, visitor = server.admin, bridge.fake.person(f"访客@{bridge.id[-6:]}")
    team = bridge.linked_chat(owner, group)
    team.add(visitor)
    route = admin.post("/routes", connection=bridge.id, chat_kind="direct", bot=bot)
    direct, code = bridge.pairing_code(visitor)
    assert owner.refusal("POST", f"/pairings/{code}/approve") == (403, "admin_only")

    assert code in command(server, "list").stdout
    assert "is let in" in command(server, "approve", code.lower()).stdout
    assert admin.refusal("POST", f"/pairings/{code}/approve") == (404, "im_no_such_pairing")
    direct.wait_for("You are let in")

    direct.wait_for("no group yet", after=visitor.say(direct, "before the owner accepts"))
    assert admin.refusal("POST", f"/routes/{route['id']}/accept") == (403, "bot_owner_only")
    owner.post(f"/routes/{route['id']}/accept")
    direct.wait_for("xxx", after=visitor.say(direct, "[[big 3]]"))
    (guest,) = (user for user in admin.all("/users") if user["username"] == f"访客{bridge.id[-6:]}")
    assert guest["is_guest"]

    team.wait_for("only members", after=visitor.say(team, "@dev pairing opens no group chat"))
    assert owner.all(f"/groups/{group}/runs") == []
    admin.patch(bridge.route, users=[])
    (entry,) = admin.get("/audit", action="connection_access_changed", limit=1)["results"]
    assert entry["text"].startswith(f"Removed {visitor.open_id(bridge.app)} from the users of ")
    direct.wait_for("pairing code", after=visitor.say(direct, "and now?"))
    other = bridge.fake.direct(newcomer := bridge.fake.person(), bridge.app)
    other.wait_for("pairing code", after=newcomer.say(other, "/groups"))


def test_a_declined_sender_is_not_answered_and_pairing_can_be_off(server, bridge):
    first, second = bridge.fake.person("First"), bridge.fake.person("Second")
    direct, code = bridge.pairing_code(first)
    server.admin.post(f"/pairings/{code}/reject")
    direct.wait_for("declined")
    direct.wait_for("wrong, used", after=(first.say(direct, "please"), first.say(direct, "/link guess"))[1])
    assert len(direct.sent_by(bridge.app)) == 3

    server.admin.patch(bridge.route, pairing=False)
    closed = bridge.fake.direct(second, bridge.app)
    closed.wait_for("no access", after=second.say(closed, "hi"))
    assert not [each for each in server.admin.all("/pairings") if each["connection"] == bridge.id]


def test_the_lists_and_allow_all_open_a_group_chat_but_a_removal_stands(server, bridge, owner, group, bot):
    team, listed, anyone = bridge.linked_chat(owner, group), bridge.fake.person("Listed"), bridge.fake.person("Anyone")
    for person in (listed, anyone):
        team.add(person)
    server.admin.patch(bridge.route, users=[listed.open_id(bridge.app)], groups=[team.id])
    team.wait_for("xx", after=listed.say(team, "@dev [[big 2]]"))
    team.wait_for("Anyone, only members", after=anyone.say(team, "@dev hello"))

    server.admin.patch(bridge.route, allow_all=True)
    team.wait_for("xxx", after=anyone.say(team, "@dev [[big 3]]"))

    owner.delete(f"/groups/{group}/members/{owner.all(f'/groups/{group}/runs')[-1]['requester']}")
    team.wait_for("Listed, only members", after=listed.say(team, "@dev again"))
    assert len(owner.all(f"/groups/{group}/runs")) == 2


def test_a_connections_roles_narrow_who_decides_and_never_widen_it(server, bridge, owner, member, group, bot):
    team = bridge.linked_chat(owner, group)
    ann, bob = bridge.twin(owner), bridge.person(member, team)
    server.admin.patch(bridge.route, admins=[bob.open_id(bridge.app)], approvers=[bob.open_id(bridge.app)])
    card = team.wait_for("touch made", button="Allow once", after=bob.say(team, "@dev [[run touch made]]"))
    team.wait_for(f"Only {owner.username} can decide", after=bob.say(team, "/approve"))
    team.wait_for("Only its owner", after=bob.say(team, "/yolo on"))

    owner.patch(f"/bots/{bot}", approvers=[member.id])
    server.admin.patch(bridge.route, admins=[], approvers=["ou_someone_else"])
    bob.click(card, "Allow once")
    team.wait_for("Only this connection's approvers")

    ann.click(card, "Always")
    bridge.fake.wait(lambda: f"{owner.username} allowed #1, always" in card.text and not card.buttons)


def test_secrets_are_encrypted_and_never_returned_and_only_admins_connect(server, bridge, owner):
    secret = bridge.app.secret
    assert secret not in str(server.admin.all("/connections")) + server.log.read_text()
    assert secret not in str(server.sql("SELECT * FROM bridges_connection"))
    assert (owner.all("/connections"), owner.refusal("POST", f"{bridge.route}/stop")) == ([], (404, "not_found"))
    again = {"platform": "feishu", "app_id": bridge.app.id, "app_secret": secret}
    assert owner.refusal("POST", "/connections", **again) == (403, "admin_only")
    assert server.admin.refusal("POST", "/connections", **again) == (409, "im_account_bound")
    assert server.admin.refusal("POST", "/connections", platform="lark", app_id="x")[1] == "im_credentials_incomplete"

    assert server.admin.post(f"{bridge.route}/stop")["state"] == "stopped"
    eventually(lambda: not bridge.app.sockets)
    server.admin.patch(bridge.route, app_id=bridge.app.id, app_secret="")
    assert bridge.reach("online")["account"] == bridge.app.id
    assert server.admin.post(f"{bridge.route}/check")["ok"]
