def names(client, group):
    return [member["name"] for member in client.all(f"/groups/{group}/members")]


def test_a_stranger_finds_nothing_even_as_the_servers_admin(server, owner, group, bot):
    run = owner.ask(group, "@dev [[run touch asked]]")
    approval = owner.approval(run)["id"]
    for method, route in [
        *(("GET", f"/groups/{group}{part}") for part in ("", "/messages", "/members", "/bots", "/runs")),
        *(("GET", f"/runs/{run}{part}") for part in ("", "/steps", "/approvals")),
        *(("POST", f"/runs/{run}/{verb}") for verb in ("stop", "retry")),
        *(("POST", f"/groups/{group}/{part}") for part in ("messages", "members", "read")),
        *((method, f"/bots/{bot}") for method in ("GET", "PATCH", "DELETE")),
        ("POST", f"/approvals/{approval}/decision"),
        ("PUT", f"/groups/{group}/bots/{bot}/workspace"),
        ("DELETE", f"/groups/{group}/members/{owner.id}"),
    ]:
        body = {"text": "hello", "client_id": "1", "user": server.admin.id, "seq": 1}
        assert server.admin.refusal(method, route, **body) == (404, "not_found"), route
    assert owner.finish(run, "once")["state"] == "completed"


def test_admins_manage_people_and_members_bring_their_own_bots(server, owner, member, group, bot):
    third = server.person()
    assert member.refusal("POST", f"/groups/{group}/members", user=third.id) == (403, "group_admin_only")
    assert member.refusal("PATCH", f"/groups/{group}", name="Mine") == (403, "group_admin_only")
    assert member.refusal("DELETE", f"/groups/{group}/members/{bot}") == (403, "group_admin_only")
    assert member.refusal("POST", f"/groups/{group}/members", bot=owner.create_bot("other")) == (404, "not_found")

    own_bot = member.create_bot("mine", machine=None)
    member.post(f"/groups/{group}/members", bot=own_bot)
    member.delete(f"/groups/{group}/members/{own_bot}")
    owner.patch(f"/groups/{group}/members/{member.id}", is_admin=True)
    member.post(f"/groups/{group}/members", user=third.id)

    assert member.patch(f"/groups/{group}", name="前端小组")["name"] == "前端小组"
    assert names(third, group) == [owner.username, member.username, "dev", third.username]


def test_a_group_always_has_an_admin(owner, member, group, bot):
    assert owner.refusal("PATCH", f"/groups/{group}/members/{owner.id}", is_admin=False) == (409, "last_group_admin")
    owner.delete(f"/groups/{group}/members/{owner.id}")
    assert member.get(f"/groups/{group}")["is_admin"]
    assert names(member, group) == [member.username], "the bot left with its owner"


def test_two_bots_of_one_name_get_different_names_in_a_group(server, owner, group):
    other = server.person()
    owner.post(f"/groups/{group}/members", user=other.id)
    first, second = owner.add_bot(group, "Claude"), other.add_bot(group, "claude")

    assert names(owner, group)[-2:] == ["Claude", "claude-2"]
    assert owner.run(owner.ask(group, "@claude hello"))["bot"] == first
    assert owner.run(owner.ask(group, "@Claude-2 hello"))["bot"] == second


def test_a_pair_has_one_direct_chat(server, owner, member):
    chat = owner.post("/direct-chats", user=member.id)
    assert member.post("/direct-chats", user=owner.id)["id"] == chat["id"]
    assert (chat["kind"], {peer["id"] for peer in chat["peers"]}) == ("direct", {owner.id, member.id})
    assert owner.refusal("POST", f"/groups/{chat['id']}/members", user=server.admin.id) == (409, "direct_chat_fixed")
    assert owner.refusal("POST", "/direct-chats", user=owner.id) == (400, "chat_with_self")
    assert owner.refusal("POST", "/direct-chats") == (400, "user_or_bot")


def test_a_direct_chat_with_a_bot_needs_no_mention(owner):
    bot = owner.create_bot()
    chat = owner.post("/direct-chats", bot=bot)["id"]
    owner.set_workspace(chat, bot, kind="empty")
    assert owner.finish(owner.ask(chat, "[[say hello]]"))["reply"] == "hello"


def test_unread_counts_what_others_wrote_since_the_read_mark(server, owner, member, group):
    def unread(person):
        return next(chat for chat in person.all("/groups") if chat["id"] == group)["unread"]

    first, second, _ = (owner.send(group, f"message {number}") for number in range(3))
    assert (unread(owner), unread(member)) == (0, 3)
    with member.socket() as other_tab:
        member.post(f"/groups/{group}/read", seq=second["seq"])
        assert other_tab.until("group.read")["data"] == {"read_seq": second["seq"], "unread": 1}
    member.post(f"/groups/{group}/read", seq=first["seq"])
    assert unread(member) == 1
    member.post(f"/groups/{group}/read", seq=10**30)
    owner.send(group, "one more")
    assert unread(member) == 1
    assert member.get(f"/groups/{group}")["last_message"]["text"] == "one more"

    newcomer = server.person()
    owner.post(f"/groups/{group}/members", user=newcomer.id)
    assert unread(newcomer) == 0
