def test_a_bot_made_for_someone_else_is_inert_until_they_confirm_it(server, owner, member, group):
    admin = server.admin
    owner.post(f"/groups/{group}/members", user=admin.id)
    with owner.socket() as socket:
        bot = admin.create_bot("gift", owner=owner.id, approval_mode="yolo", approvers=[admin.id])
        socket.until("bot.updated", id=bot)
    (offer,) = owner.all("/bots")
    assert (offer["offered_by"], offer["approval_mode"], offer["approvers"]) == (admin.id, "yolo", [admin.id])
    assert admin.refusal("POST", f"/groups/{group}/members", bot=bot) == (404, "not_found")
    owner.seat_bot(group, bot)

    def maker_is_shut_out():
        for method, route, body in [
            ("POST", f"/bots/{bot}/confirm", {}),
            ("PATCH", f"/bots/{bot}", {"trigger_list": [admin.id]}),
            ("PUT", f"/groups/{group}/bots/{bot}/workspace", {"kind": "empty"}),
            ("DELETE", f"/bots/{bot}", {}),
        ]:
            assert admin.refusal(method, route, **body) == (403, "bot_owner_only")

    maker_is_shut_out()
    owner.patch(f"/bots/{bot}", role="Sample role", offered_by=None)
    for person in (admin, owner):
        refused = person.reach(person.ask(group, "@gift hello"), "refused")
        assert (refused["reason"], owner.username in refused["reason_text"]) == ("bot_unconfirmed", True)

    assert owner.post(f"/bots/{bot}/confirm")["offered_by"] is None
    assert owner.finish(member.ask(group, "@gift hello"))["state"] == "completed"
    maker_is_shut_out()
    assert owner.refusal("PATCH", f"/bots/{bot}", owner=member.id) == (400, "owner_is_fixed")

    owner.delete(f"/bots/{admin.create_bot('unwanted', owner=owner.id)}")
    settled = [entry["text"] for entry in admin.all("/audit", actor=owner.id) if entry["action"].startswith("bot_")]
    assert {"Declined the bot unwanted", "Confirmed the bot gift"} <= set(settled)


def test_only_an_admin_makes_one_and_it_gives_no_right_to_a_machine(server, owner, member):
    fields = {"name": "gift", "agent": "mock", "owner": member.id}
    assert owner.refusal("POST", "/bots", **fields) == (403, "admin_only")
    hosted = server.admin.machine()["id"]
    assert server.admin.refusal("POST", "/bots", **fields, machine=hosted) == (403, "hosting_not_allowed")
    assert member.all("/bots") == []
