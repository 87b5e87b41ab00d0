from playwright.sync_api import expect

from tests.harness.waiting import eventually


def test_a_second_browser_watches_a_run_live(team, tmp_path):
    owner, member = team.open(team.owner), team.open(team.member)
    member.say(
        "@dev [[plan +Look | >Fix]][[think Weighing it]][[usage 150000]][[say 😀 Half]]"
        f"[[wait {tmp_path / 'go'}]][[say  and whole]][[write notes.txt hello]]"
        "[[run echo out$((6*7)) | tee out; exit 3]][[say All **done**]]"
    )
    for tab in (owner, member):
        expect(tab.cards.locator(".markdown")).to_have_text("😀 Half")
        expect(tab.cards.get_by_role("list", name="Plan")).to_have_text("LookFix")
    expect(owner.page.get_by_role("region", name="Bots in this chat")).to_contain_text("75%")
    member.button("Process").click()
    bench = member.page.get_by_role("complementary")
    expect(bench).to_contain_text("Weighing it")

    (tmp_path / "go").touch()
    expect(owner.cards.locator(".markdown")).to_have_text("😀 Half and whole")
    expect(member.cards).to_contain_text(f"Waiting for {team.owner.username}")
    expect(member.button("Allow once")).to_have_count(0)
    expect(owner.cards.locator(".text-good", has_text="+hello")).to_be_visible()
    owner.button("Allow once").click()
    expect(owner.cards).to_contain_text("Wants to run a command")
    owner.button("Allow once").click()

    for tab in (owner, member):
        expect(tab.cards).to_have_attribute("data-state", "completed")
        expect(tab.cards.locator(".markdown")).to_have_text("All done")
    for words in ("+hello", "out42", "exit 3"):
        expect(bench).to_contain_text(words)

    width = bench.bounding_box()["width"]
    member.field("Resize the workbench").press("ArrowLeft")
    eventually(lambda: bench.bounding_box()["width"] > width)
    member.page.keyboard.press("Escape")
    expect(member.button("Process")).to_be_focused()


def test_queue_stop_and_retry(team, tmp_path):
    team.owner.send(team.group, f"@dev [[wait {tmp_path / 'go'}]][[think nothing to say]]")
    team.owner.send(team.group, "@dev [[crash 3 sample crash]]")
    owner, member = team.open(team.owner), team.open(team.member)
    expect(member.cards.nth(1)).to_contain_text("Queued · #1")
    expect(member.page.get_by_role("region", name="Active runs").get_by_role("button")).to_have_text(
        ["devRunning", "devQueued · #1"]
    )
    member.button("Stop", member.cards.first).click()
    expect(owner.cards.first).to_contain_text(f"Stopped by {team.member.username}")
    expect(member.cards.nth(1)).to_contain_text("sample crash")
    expect(member.button("Retry")).to_have_count(0)

    (tmp_path / "go").touch()
    owner.button("Retry", owner.cards.first).click()
    expect(owner.cards.last).to_contain_text("Finished without a reply.")
    expect(owner.cards.first).to_contain_text("Retried")

    owner.say("/stop")
    expect(owner.timeline).to_contain_text("nothing to stop")


def test_the_inbox_leads_to_a_card_far_back(team):
    run = team.member.ask(team.group, "@dev [[run echo sample > note]]")
    team.owner.approval(run)
    for number in range(70):
        team.member.send(team.group, f"filler {number}")
    team.owner.send(team.group, "caught up")
    tab = team.open(team.owner)
    expect(tab.page.get_by_role("img", name="1 waiting for you")).to_be_visible()
    tab.go("Inbox")
    expect(tab.page.get_by_role("main")).to_contain_text("echo sample")
    expect(tab.page.get_by_role("main")).to_contain_text("notifications only over HTTPS")
    tab.button("Open chat").click()
    expect(tab.button("Deny")).to_be_in_viewport()

    tab.button("Jump to latest").click()
    expect(tab.texts().last).to_have_text("caught up")
    tab.page.get_by_role("button", name="Needs your approval").click()
    expect(tab.button("Deny")).to_be_in_viewport()
    tab.button("Deny").click()
    assert team.owner.finish(run)["reply"] == "denied"
    expect(tab.page.get_by_role("img", name="1 waiting for you")).to_have_count(0)
