from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.looks import check


def test_a_paused_card_is_stopped_and_then_a_stand_in_is_named(team, gate):
    team.member.add_bot(team.group, "spare")
    tab = team.open(team.owner, timezone_id="Asia/Tokyo")
    until = datetime.now(UTC) + timedelta(hours=2)
    request = f"@dev [[say Half done.]] [[limit {gate} You've hit your limit · resets {until:%H:%M} (UTC)]]"
    team.owner.send(team.group, request)
    expect(tab.cards).to_contain_text(f"Paused until {until + timedelta(hours=9):%-I:%M %p}")
    check(tab)
    tab.button("Stop", tab.cards).click()
    expect(tab.cards).to_contain_text("Stopped by")

    tab.go("Bots")
    tab.choose("Actions for dev", "Edit")
    tab.dialog.get_by_role("tab", name="Limits").click()
    tab.field("At its provider's limit").select_option(label=f"Hand the request to spare ({team.member.username})")
    tab.button("Save").click()
    expect(tab.dialog).to_be_hidden()
    tab.page.go_back()
    team.owner.send(team.group, request)
    expect(tab.cards.nth(1)).to_contain_text("Handed over")
    expect(tab.cards.nth(2)).to_contain_text("Paused until")
