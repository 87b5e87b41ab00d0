from playwright.sync_api import expect

from tests.browser.looks import check


def test_a_schedule_is_added_changed_run_paused_and_deleted(team):
    tab = team.open(team.member, timezone_id="Asia/Shanghai")
    firings = tab.dialog.get_by_role("list", name="Next").get_by_role("listitem")
    tab.button("Schedules").click()
    tab.button("Add a schedule").click()
    tab.field("Task").fill("[[say <b>Summary</b>]]")
    tab.field("Repeat").select_option("cron")
    tab.field("Expression").fill("0 25 * * *")
    expect(tab.dialog).to_contain_text("“25” is not an hour")
    tab.field("Repeat").select_option("weekly")
    expect(firings).to_contain_text(["Mon"] * 3)
    check(tab)
    tab.button("Add", tab.dialog).click()
    expect(tab.dialog).to_contain_text("Every Monday at 09:00")
    check(tab)

    tab.choose("Schedule #1", "Edit")
    tab.field("Time").fill("18:30")
    tab.button("Save").click()
    expect(tab.dialog).to_contain_text("Every Monday at 18:30")
    (schedule,) = team.owner.all(f"/groups/{team.group}/schedules")
    assert (schedule["cron"], schedule["time_zone"]) == ("30 18 * * 1", "Asia/Shanghai")
    team.owner.patch(f"/schedules/{schedule['id']}", paused=True)
    expect(tab.dialog).to_contain_text(f"{team.owner.username} paused it.")
    tab.choose("Schedule #1", "Run now")
    expect(tab.cards.locator(".markdown")).to_have_text("<b>Summary</b>")

    tab.button("Schedules").click()
    tab.choose("Schedule #1", "Delete")
    tab.button("Delete", tab.dialog).click()
    expect(tab.dialog).to_contain_text("No schedules yet")
