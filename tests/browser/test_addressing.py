from playwright.sync_api import expect

from tests.browser.looks import check
from tests.browser.test_attachments import choose, tray
from tests.harness.waiting import eventually


def latest(team, text):
    return eventually(lambda: [m for m in team.owner.all(f"/groups/{team.group}/messages") if m["text"] == text])[0]


def test_pinyin_finds_a_name_and_backspace_takes_it_whole(team):
    team.owner.add_bot(team.group, "后端助手")
    tab = team.open(team.owner)
    keyboard, options = tab.page.keyboard, tab.page.get_by_role("option")
    tab.composer.press_sequentially("交给＠hdz")
    expect(options).to_have_text(["后端助手Bot"])
    keyboard.press("Enter")
    keyboard.press("Backspace")
    expect(tab.composer).to_have_value("交给@后端助手 ")
    keyboard.press("Backspace")
    expect(tab.composer).to_have_value("交给")
    tab.button("Mention").click()
    keyboard.type("houduan")
    expect(options).to_have_text(["后端助手Bot"])


def test_the_slash_picker_offers_our_commands_and_the_agents(team):
    team.owner.finish(team.owner.ask(team.group, "@dev [[commands review a b c d e]]"))
    tab = team.open(team.owner)
    keyboard, options = tab.page.keyboard, tab.page.get_by_role("option")
    tab.composer.press_sequentially("/")
    expect(options).to_contain_text(["/help", "/status", "/stop", "/new", "/compact", "/queue", "/review"])
    check(tab)
    keyboard.type("rev")
    keyboard.press("Enter")
    expect(tab.composer).to_have_value("@dev /review ")
    tab.composer.fill("@dev /status")
    expect(options).to_have_count(1)
    keyboard.press("Enter")
    assert latest(team, "@dev /status")["kind"] == "command"


def test_a_quote_stays_with_the_draft_and_with_a_failed_send(team):
    card = team.owner.finish(team.owner.ask(team.group, "@dev [[say the answer]]"))["card"]
    aside = team.member.send(team.group, "an aside")["id"]
    tab = team.open(team.owner)

    def quote(row):
        row.hover()
        tab.button("Quote reply", row).click()

    quote(tab.timeline.get_by_role("article").last)
    expect(tab.composer).to_have_accessible_description(
        f"Quoting {team.member.username} · The quoted content is sent too an aside"
    )
    team.member.post(f"/messages/{aside}/recall")
    expect(tab.page.locator("#composer-bar")).to_contain_text("This message was recalled")
    tab.page.keyboard.press("Escape")
    expect(tab.button("Cancel the quote")).to_have_count(0)

    quote(tab.timeline.get_by_role("article", name="dev"))
    tab.page.reload()
    expect(tab.composer).to_have_accessible_description(
        "Quoting dev · Same as @; the quoted content is sent too the answer"
    )
    tab.page.route("**/messages", lambda route: route.abort() if route.request.post_data else route.fallback())
    tab.say("go on")
    expect(tab.button("Resend")).to_be_visible()
    tab.page.unroute("**/messages")
    tab.button("Resend").click()
    message = latest(team, "go on")
    assert (message["quote"], len(message["runs"])) == (card, 1)


def test_an_append_joins_its_run_and_a_late_one_is_handed_back(team):
    run = team.owner.ask(team.group, "@dev [[sleep 600]]")
    tab = team.open(team.owner)
    tab.button("Interrupt and append").click()
    expect(tab.composer).to_have_accessible_description(
        "Interrupt and append to dev · changes so far are kept, still the same turn"
    )
    tab.say("more [[sleep 600]]")
    assert [addition["run"] for addition in latest(team, "more [[sleep 600]]")["additions"]] == [run]

    tab.button("Interrupt and append").click()
    choose(tab, "Attachment", {"notes.txt": b"sample"})
    tab.composer.fill("too late")
    team.owner.post(f"/runs/{run}/stop")
    tab.button("Send").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("This run has ended; send it directly")
    expect(tab.composer).to_have_value("@dev too late")
    expect(tray(tab)).to_contain_text(["notes.txt"])
    tab.composer.press("Enter")
    message = latest(team, "@dev too late")
    assert (len(message["runs"]), len(message["files"]), message["additions"]) == (1, 1, [])
