from playwright.sync_api import expect

from tests.browser.looks import check


def test_an_admin_looks_round_stops_a_run_and_sets_parameters(server, team, new_tab, gate):
    team.owner.upload(team.group, "sample.txt", b"x" * 2048)
    run = team.member.reach(team.member.ask(team.group, f"@dev [[wait {gate}]]"), "running")["id"]
    tab = new_tab(server).sign_in("admin", "/admin/runs")
    pages, rows = tab.page.get_by_role("navigation", name="Admin"), tab.page.get_by_role("listitem")
    row = rows.filter(has_text=team.member.username)
    expect(row).to_contain_text("Running")
    check(tab)
    tab.button("Stop", row).click()
    tab.button("Stop", tab.dialog).click()
    team.member.reach(run, "stopped")
    expect(row).to_have_count(0)

    pages.get_by_role("link", name="Bots").click()
    expect(rows.filter(has_text=team.owner.username)).to_contain_text("in 1 chat")
    pages.get_by_role("link", name="Storage").click()
    expect(tab.page.get_by_role("region", name="Attachments by chat")).to_contain_text("2 KB")
    expect(rows.filter(has_text=team.owner.seat(team.group, team.bot)["workspace"]["path"])).to_contain_text("dev")

    tab.page.get_by_role("link", name="Set retention").click()
    for label, name, default in (("Queue size", "queue_size", 32), ("Keep messages (days)", "message_days", 0)):
        tab.field(label).fill("90")
        tab.button("Save").click()
        if name == "message_days":
            expect(tab.dialog).to_contain_text("deleted for good")
            assert server.admin.get("/parameters")[name] == 0
            tab.button("Save and delete").click()
        expect(tab.button(f"Reset {label}")).to_be_visible()
        assert server.admin.get("/parameters")[name] == 90
        tab.button(f"Reset {label}").click()
        expect(tab.field(label)).to_have_value(str(default))
        assert server.admin.get("/parameters")[name] == default
    check(tab)
