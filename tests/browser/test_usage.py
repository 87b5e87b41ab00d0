import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.looks import check


def test_usage_is_shown_exported_and_limited(team):
    owner, member, group = team.owner, team.member, team.group
    member.finish(member.ask(group, "@dev [[say Uncounted.]]"))
    owner.finish(owner.ask(group, "@dev [[think hm]] [[tokens 1200 34]] [[cost 0.25]]"))
    tab = team.open(owner, timezone_id="Asia/Shanghai")
    page = tab.page
    tab.button("Process", tab.timeline).last.click()
    expect(page.get_by_role("region", name="This run's usage")).to_contain_text(re.compile(r"1,234.*\$0\.25.*Time"))

    tab.go("Usage")
    people = page.get_by_role("region", name="By person").get_by_role("row")
    expect(people.nth(1)).to_contain_text(re.compile(rf"{owner.username}11,234\$0\.25"))
    expect(people.nth(2)).to_contain_text(f"{member.username}1Not reportedNot reported")
    expect(page.get_by_role("definition").filter(has_text="≥")).to_have_text(["≥ 1,234", "≥ $0.25"])
    check(tab)
    tab.button(member.username).click()
    expect(people).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    _, line = Path(download.value.path()).read_text().splitlines()
    assert (member.username in line, "+08:00" in line) == (True, True)

    tab.go("Bots")
    tab.choose("Actions for dev", "Edit")
    page.get_by_role("tab", name="Limits").click()
    expect(tab.dialog).to_contain_text("runs 2, tokens ≥ 1,234")
    tab.field("Runs per person").fill("1")
    tab.button("Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert "00:00 (Asia/Shanghai)" in member.finish(member.ask(group, "@dev again"))["reason_text"]


def test_an_admin_makes_a_bot_for_someone_who_reviews_and_confirms_it(server, team, new_tab):
    tab, admin = team.open(team.member), new_tab(server).sign_in("admin", "/bots")
    admin.button("New bot").click()
    admin.field("Name").fill("gift")
    admin.field("Owner").select_option(team.member.id)
    admin.page.get_by_role("tab", name="Approvals").click()
    admin.dialog.get_by_role("checkbox", name="admin", exact=True).check()
    admin.button("Create").click()

    expect(tab.page).to_have_title(re.compile("1 "))
    tab.go("Inbox")
    tab.button("Review").click()
    expect(tab.dialog).to_contain_text(f"Who decides its requests{team.member.username}, admin")
    expect(tab.dialog).to_contain_text("without asking you")
    check(tab)
    tab.button("Confirm").click()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    expect(tab.button("Review")).to_have_count(0)
    assert [(bot["name"], bot["offered_by"]) for bot in team.member.all("/bots")] == [("gift", None)]
