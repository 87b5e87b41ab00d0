import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.looks import PHONE, check

PLAIN_ACTIONS = ["Quote reply", "Copy", "Copy link"]


def row(tab, text):
    return tab.timeline.get_by_role("article").filter(has=tab.page.locator(".markdown", has_text=text))


def item(tab, name):
    return tab.page.get_by_role("menuitem", name=name, exact=True)


def test_reactions_toggle_and_name_three_people(server, team):
    message = team.member.send(team.group, f"look, @{team.owner.username}")
    tab = team.open(team.owner)
    row(tab, "look").hover()
    tab.button("Add reaction").click()
    emoji = tab.page.get_by_role("menuitemcheckbox")
    expect(emoji).to_have_text(["👍", "✅", "👀", "🎉", "❤️", "😂"])
    emoji.nth(4).click()
    expect(tab.timeline.get_by_role("button", pressed=True)).to_have_text(f"❤️ {team.owner.username}")

    for person in [server.person() for _ in range(3)]:
        team.owner.post(f"/groups/{team.group}/members", user=person.id)
        person.put(f"/messages/{message['id']}/reactions/❤️")
    expect(tab.timeline.get_by_role("button", pressed=True)).to_contain_text("and others, 4 in all")
    check(tab)
    tab.timeline.get_by_role("button", pressed=True).click()
    expect(tab.timeline.get_by_role("button", name="❤️")).not_to_contain_text(re.compile(f"other|{team.owner.username}"))


def test_the_menu_copies_recalls_and_deletes(team):
    mine = team.owner.send(team.group, "my words")
    team.member.send(team.group, "their answer", quote=mine["id"])
    team.owner.send(team.group, "unwanted")
    owner, member = team.open(team.owner), team.open(team.member)
    items = owner.page.get_by_role("menuitem")

    row(owner, "their answer").click(button="right")
    expect(items).to_have_text(PLAIN_ACTIONS)
    check(owner)
    item(owner, "Copy link").click()
    assert owner.clipboard().startswith(f"{owner.origin}/chats/{team.group}")

    opener = owner.button("Add reaction", row(owner, "my words"))
    opener.press("Shift+F10")
    expect(items).to_have_text([*PLAIN_ACTIONS, "Recall", "Delete"])
    owner.page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    opener.press("Shift+F10")
    item(owner, "Copy").press("Enter")
    assert owner.clipboard() == "my words"
    opener.press("Shift+F10")
    item(owner, "Recall").click()
    owner.button("Recall", owner.dialog).click()
    expect(row(member, "their answer")).to_contain_text("This message was recalled")
    expect(member.page.locator("body")).not_to_contain_text("my words")

    owner.page.clock.set_fixed_time(datetime.now(UTC) + timedelta(hours=25))
    owner.button("More actions", row(owner, "unwanted")).click()
    expect(items).to_have_text([*PLAIN_ACTIONS, "Delete"])
    item(owner, "Delete").click()
    owner.button("Delete", owner.dialog).click()
    expect(owner.texts()).to_have_text(["their answer"])
    expect(owner.page.locator("body")).not_to_contain_text("unwanted")
    expect(member.texts()).to_have_text(["their answer", "unwanted"])

    row(member, "unwanted").click(button="right")
    item(member, "Quote reply").click()
    expect(member.composer).to_be_focused()
    member.say("why not")
    expect(row(member, "why not").get_by_role("button", name="unwanted")).to_be_visible()


def test_a_long_press_opens_the_menu_and_a_card_without_a_reply_takes_no_reaction(team, gate):
    team.member.send(team.group, f"@dev [[wait {gate}]]")
    tab = team.open(team.owner, **PHONE)
    expect(tab.cards).to_have_attribute("data-state", "running")
    box = tab.cards.bounding_box()
    touch = {"type": "touchStart", "touchPoints": [{"x": 180, "y": box["y"] + 15}]}
    finger = tab.context.new_cdp_session(tab.page)
    finger.send("Input.dispatchTouchEvent", touch)
    expect(tab.page.get_by_role("menu")).to_be_visible()
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    check(tab)
    expect(tab.page.get_by_role("menuitem")).to_have_text(["Quote reply", "Copy link"])
    expect(tab.page.get_by_role("menu")).to_be_in_viewport(ratio=1)
    expect(tab.page.get_by_role("menuitemcheckbox")).to_have_count(0)


def test_a_long_reply_folds_unless_it_was_watched_and_keeps_the_place(team, gate):
    for number in range(20):
        team.owner.send(team.group, f"earlier {number}")
    tab = team.open(team.owner)
    lines = "\n\n".join(f"line {number}." for number in range(90))
    team.owner.send(team.group, f"@dev [[say {lines}]][[wait {gate}]]")
    first, last = tab.cards.get_by_text("line 0."), tab.cards.get_by_text("line 89.")
    expect(last).to_be_in_viewport()
    expect(tab.button("Collapse")).to_have_count(0)
    gate.touch()
    expect(tab.button("Collapse")).to_be_in_viewport()
    tab.button("Collapse").click()
    expect(first).to_be_in_viewport()

    tab.page.reload()
    expect(tab.button("Show full text")).to_be_in_viewport()
    tab.button("Show full text").click()
    expect(tab.button("Jump to latest")).to_be_visible()
    expect(first).to_be_in_viewport()
    expect(tab.cards.get_by_text("line 12.")).to_be_in_viewport()  # it stands where the button stood


def test_a_bot_offers_buttons_and_suggests_another_bot(team):
    team.owner.add_bot(team.group, "qa")
    tab = team.open(team.member)
    tab.say("@dev [[run gonggong bot send 'Ship it?' --button 'Yes, ship' --mention-back]][[say @]][[say qa?]]")
    expect(row(tab, re.compile(r"Ship it\?$")).locator("mark.me")).to_be_visible()
    tab.button("Let qa handle it").click()
    expect(tab.composer).to_have_value("@qa ")
    tab.button("Yes, ship").click()
    expect(tab.cards.nth(1).locator(".markdown")).to_have_text("ok")
    sent = team.owner.all(f"/groups/{team.group}/messages")[1]
    assert (sent["text"], sent["author"]["id"]) == ("Yes, ship", team.member.id)
    assert "Ship it?" in sent["quoted"]["text"]
    expect(tab.composer).to_have_value("@qa ")

    tab.say("/help")
    expect(tab.timeline.get_by_role("term").first).to_have_text("/status")
    check(tab)
