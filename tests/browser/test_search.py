import re
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.looks import PHONE, check


def test_search_finds_messages_files_and_runs(team):
    team.member.send(team.group, "登录接口 (a.*) 出错")
    team.member.send(team.group, "", attachments=[team.member.upload(team.group, "登录.log", b"sample")["id"]])
    team.owner.finish(team.owner.ask(team.group, "@dev [[say 已修复登]][[say 录]]"))
    tab = team.open(team.owner)
    field, hits = tab.dialog.get_by_role("combobox"), tab.dialog.get_by_role("option")
    tab.page.keyboard.press("Control+k")
    tab.page.keyboard.insert_text("登录")
    expect(hits).to_contain_text(["已修复登录", "登录.log", "登录接口"])
    expect(hits.locator("mark")).to_have_text(["登录"] * 3)
    for key in ("Enter", "Escape"):
        field.dispatch_event("keydown", {"key": key, "keyCode": 229})
    check(tab)
    tab.dialog.get_by_role("radio", name="Files").check()
    expect(hits).to_contain_text(["登录.log"])
    expect(hits).to_have_count(1)
    field.fill("(a.*")
    expect(tab.dialog).to_contain_text("Nothing found for “(a.*”")

    tab.page.route("**/search?*", lambda route: route.abort())
    tab.dialog.get_by_role("radio", name="All").check()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("The server cannot be reached.")
    tab.page.unroute("**/search?*")
    tab.button("Try again").click()
    expect(hits.locator("mark")).to_have_text(["(a.*"])
    field.press("Enter")
    expect(tab.dialog).to_have_count(0)


def test_an_old_message_opens_in_its_place_and_pages_both_ways(team):
    sent = [team.owner.send(team.group, f"line {number}.")["id"] for number in range(190)]
    tab = team.open(team.owner, **PHONE)

    def line(number):
        return tab.timeline.get_by_text(f"line {number}.", exact=True)

    def scroll_to(row, step):
        """Every line on the way follows the one before it."""
        for _ in range(200):
            numbers = [int(number) for number in re.findall(r"line (\d+)", tab.timeline.inner_text())]
            assert all(later == earlier + 1 for earlier, later in pairwise(numbers))
            if row.count():
                return
            tab.timeline.evaluate(
                "(box, top) => { box.scrollBy({top}); return new Promise(done => setTimeout(done, 50)) }", step
            )
        raise AssertionError("never came into view")

    tab.field("Back to chats").tap()
    tab.button("Search").tap()
    tab.page.keyboard.insert_text("line 60.")
    expect(tab.dialog.get_by_role("option")).to_have_count(2)
    tab.dialog.get_by_role("option").last.tap()
    expect(line(60)).to_be_in_viewport()
    team.member.send(team.group, "a new one")
    expect(tab.button("Jump to latest · 1 new")).to_be_visible()
    expect(line(60)).to_be_in_viewport()
    scroll_to(line(0), -500)
    scroll_to(line(110), 500)
    expect(tab.timeline.get_by_text("a new one")).to_have_count(0)
    scroll_to(tab.timeline.get_by_text("a new one"), 500)

    tab.page.goto(f"/chats/{team.group}?message={sent[20]}")
    expect(line(20)).to_be_in_viewport()
    tab.page.get_by_role("button", name="Jump to latest").tap()
    expect(tab.timeline.get_by_text("a new one")).to_be_in_viewport()

    team.member.send(team.group, "about that", quote=sent[80])
    tab.timeline.get_by_role("button", name="line 80.").tap()
    expect(line(80)).to_be_in_viewport()
    tab.field("Back to chats").tap()
    tab.go("Sample group")
    expect(line(80)).to_be_in_viewport()
    tab.say("from the past")
    expect(tab.timeline.get_by_text("from the past")).to_be_in_viewport()
    expect(line(189)).to_be_in_viewport()


def test_a_deleted_message_leaves_and_its_link_says_so(team):
    team.owner.send(team.group, "kept")
    deleted = team.owner.send(team.group, "deleted")["id"]
    tab = team.open(team.owner)
    chat_list = tab.page.get_by_role("navigation", name="Chats")
    expect(tab.texts()).to_have_text(["kept", "deleted"])
    team.owner.delete(f"/messages/{deleted}")
    expect(tab.texts()).to_have_text(["kept"])
    expect(chat_list).to_contain_text("kept")
    tab.page.goto(f"/chats/{team.group}?message={deleted}")
    expect(tab.page.get_by_text("That message is not available.")).to_be_visible()
    expect(tab.texts()).to_have_text(["kept"])
    team.member.post(f"/messages/{team.member.send(team.group, 'regretted')['id']}/recall")
    expect(chat_list).to_contain_text("This message was recalled")
