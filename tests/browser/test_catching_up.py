from playwright.sync_api import expect

from tests.harness.waiting import eventually


def test_a_tab_outlives_a_crash_of_the_server(own_server, open_chat):
    admin = own_server.set_up()
    group = admin.create_group()
    admin.add_bot(group, "dev")
    tab = open_chat(own_server, admin, group)
    tab.say("@dev [[sleep 600]]")
    expect(tab.cards).to_have_attribute("data-state", "running")

    own_server.kill()
    expect(tab.page.get_by_text("Reconnecting…")).to_be_visible()
    tab.say("typed meanwhile")
    expect(tab.timeline.get_by_role("alert")).to_contain_text("Not sent")
    own_server.start()

    expect(tab.cards).to_have_attribute("data-state", "failed")
    expect(tab.button("Retry")).to_be_visible()
    expect(tab.page.get_by_text("Reconnecting…")).to_have_count(0)
    eventually(lambda: admin.all(f"/groups/{group}/messages")[0]["text"] == "typed meanwhile")
    admin.send(group, "after")
    expect(tab.texts()).to_have_text(["@dev [[sleep 600]]", "typed meanwhile", "after"])


def test_a_tab_that_was_offline_misses_nothing(team, tmp_path):
    script = f"@dev [[say before]][[wait {tmp_path / 'go'}]][[say  during]][[wait {tmp_path / 'end'}]][[say  after]]"
    run = team.owner.ask(team.group, script)
    tab = team.open(team.member)
    reply = tab.cards.locator(".markdown")
    expect(reply).to_have_text("before")

    tab.context.set_offline(True)
    expect(tab.page.get_by_text("Reconnecting…")).to_be_visible()
    (tmp_path / "go").touch()
    eventually(lambda: team.owner.run(run)["reply"] == "before during")
    team.owner.send(team.group, "one")
    team.owner.send(team.group, "two")
    team.owner.create_group(team.member, name="Joined meanwhile")
    expect(reply).to_have_text("before")

    tab.context.set_offline(False)
    expect(tab.texts()).to_have_text([script, "before during", "one", "two"])
    expect(tab.page.get_by_role("link", name="Joined meanwhile")).to_be_visible()
    (tmp_path / "end").touch()
    expect(reply).to_have_text("before during after")


def test_a_slow_snapshot_loses_no_event(team):
    team.owner.send(team.group, "in the snapshot")
    path = f"/groups/{team.group}/messages"
    stale = team.member.get(path)
    tab = team.open(team.member)
    held = []
    tab.page.route(f"**{path}", lambda route: held.append(route), times=1)
    with tab.page.expect_request(f"**{path}"):
        tab.page.reload()
    team.owner.send(team.group, "overtook it")
    expect(tab.page.get_by_role("link", name="overtook it")).to_be_visible()
    held[0].fulfill(json=stale)
    expect(tab.texts()).to_have_text(["in the snapshot", "overtook it"])
