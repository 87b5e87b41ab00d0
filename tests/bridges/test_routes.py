import subprocess


def test_the_first_matching_route_picks_the_bot_the_model_and_a_tighter_mode(server, bridge, owner, member, group, bot):
    qa = owner.add_bot(group, "qa", approval_mode="yolo", trigger_list=[member.id])
    team = bridge.linked_chat(owner, group)
    ann, bob = bridge.twin(owner), bridge.person(member, team)
    for_all = server.admin.post("/routes", connection=bridge.id, bot=bot, approval_mode="yolo")
    chosen = {"bot": qa, "model": "mock-large", "approval_mode": "ask"}
    for_bob = server.admin.post("/routes", chat=team.id, user=bob.open_id(bridge.app), **chosen)
    assert owner.refusal("POST", "/routes", bot=bot) == (403, "admin_only")
    for route in (for_all, for_bob):
        owner.post(f"/routes/{route['id']}/accept")
    server.admin.patch(f"/routes/{for_bob['id']}", position=1)

    for person, name in ((bob, "qa"), (ann, "dev")):
        card = team.wait_for("touch made", button="Deny", after=person.say(team, bridge.app, "[[run touch made]]"))
        assert name in card.text
        ann.click(card, "Allow once")
    team.wait_for("mock-large", after=bob.say(team, bridge.app, "[[settings]]"))

    owner.delete(f"/routes/{for_bob['id']}")
    assert "dev" in team.wait_for("xx", after=bob.say(team, bridge.app, "[[big 2]]")).text


def test_a_route_to_another_workspace_leads_to_a_separate_group(server, bridge, owner, group, bot, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    team, ann = bridge.linked_chat(owner, group), bridge.twin(owner)
    root = ann.say(team, "a topic")
    opening = ann.say(team, "in its thread", thread=root)
    team.wait_for("is idle", after=ann.say(team, "/status"))
    workspace = {"kind": "directory", "path": str(tmp_path)}
    route = server.admin.post("/routes", thread=opening.thread_id, bot=bot, workspace=workspace, approval_mode="auto")
    owner.post(f"/routes/{route['id']}/accept")

    ann.say(team, bridge.app, "[[write routed.txt sample]] [[big 3]]", thread=root)

    assert team.wait_for("xxx").thread is root
    assert ((tmp_path / "routed.txt").exists(), owner.all(f"/groups/{group}/runs")) == (True, [])
    assert len(owner.all("/groups")) == 2


def test_an_unlinked_direct_chat_is_a_group_of_its_own_with_its_persons_bots(bridge, owner, group, bot):
    owner.finish(owner.ask(group, "@dev remember pineapple"))
    ann, direct = bridge.person(owner), bridge.direct(owner)
    direct.wait_for("recall=no", after=ann.say(direct, "[[recall pineapple]]"))
    (own,) = (each for each in owner.all("/groups") if each["id"] != group)
    assert [run["reply"] for run in owner.all(f"/groups/{own['id']}/runs")] == ["recall=no"]
