import shlex
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.browser.looks import check
from tests.harness.laptop import Laptop

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def test_a_member_binds_a_laptop_puts_a_bot_on_it_and_sees_it_come_and_go(server, new_tab, open_chat, tmp_path, gate):
    owner, colleague = server.person(can_host=False), server.person(can_host=False)
    tab, laptop = new_tab(server).sign_in(owner.username, "/bots"), Laptop(tmp_path, owner)

    tab.button("New bot").click()
    tab.button("Bind a machine", tab.dialog).click()
    expect(tab.dialog).to_contain_text("for 30 minutes")
    server.sql("UPDATE bots_machinecode SET expires_at = %s WHERE owner_id = %s", LONG_AGO, owner.id)
    tab.button("Get a new one").click()
    expect(tab.dialog).to_contain_text("Nothing is encrypted")
    check(tab)
    tab.button("Copy the command").click()
    *_, url, code, flag = shlex.split(tab.clipboard())
    assert (url, flag) == (tab.origin, "--allow-http")

    # Only the browser knows that host name.
    assert laptop.cli("bind", laptop.cable.url, code)[0] == 0
    expect(tab.dialog.get_by_role("status")).to_contain_text("Waiting for it to connect")
    (laptop.id,) = [machine["id"] for machine in owner.all("/machines") if machine["kind"] == "bound"]
    laptop.start()
    try:
        expect(tab.dialog.get_by_role("status")).to_contain_text("is connected")
        expect(tab.dialog.get_by_role("listitem").filter(has_text="mock")).to_contain_text("Ready")
        tab.dialog.get_by_text("Add an agent").click()
        tab.button("Set up", tab.dialog.get_by_role("listitem").filter(has_text="OpenCode")).click()
        tab.field("Provider").select_option("deepseek")
        tab.field("API key").fill("sample-key")
        tab.button("Save").click()
        expect(tab.field("API key")).to_have_count(0)
        expect(tab.dialog).to_contain_text("DeepSeek")
        assert "sample-key" in (laptop.data / "machine.toml").read_text()
        check(tab)
        tab.button("Make a bot here").click()
        tab.field("Name").fill("dev")
        tab.button("Create").click()
        tab.choose(f"Actions for {laptop.seen()['name']}", "Rename")
        tab.field("Name").fill("<b>Laptop</b>")
        tab.button("Save").click()
        card = tab.page.get_by_role("article", name="<b>Laptop</b>")
        expect(card).to_contain_text("Online")

        (bot,) = owner.all("/bots")
        assert (bot["machine"], bot["agent"]) == (laptop.id, "mock")
        owner.seat_bot(group := owner.create_group(colleague), bot["id"])
        chat = open_chat(server, colleague, group)
        banners = chat.page.get_by_role("region", name="Problems")
        chat.say(f"@dev [[say before]] [[wait {gate}]] [[say after]]")
        expect(chat.cards.last).to_contain_text("before")
        laptop.cable.cut()
        expect(chat.cards.last).to_contain_text("out of reach")
        expect(banners).to_contain_text(f"{owner.username}, can fix this")
        expect(card).to_contain_text("Last seen")
        gate.touch()
        laptop.cable.mend()
        expect(chat.cards.last).to_have_attribute("data-state", "completed")
        expect(banners).to_be_hidden()
    finally:
        laptop.stop()
        laptop.cable.close()

    chat.say("@dev [[say late]]")
    expect(chat.cards.last).to_contain_text("starts by itself when the machine is back")
    server.sql("UPDATE runs_run SET unreachable_since = %s WHERE group_id = %s AND ended_at IS NULL", LONG_AGO, group)
    expect(chat.cards.last).to_contain_text("stayed offline for too long")
    expect(chat.button("Retry")).to_be_visible()

    server.sql("UPDATE bots_machine SET protocol = 0 WHERE id = %s", laptop.id)
    admin = new_tab(server).sign_in("admin", "/admin/machines")
    row = admin.page.get_by_role("listitem").filter(has_text=owner.username)
    expect(row).to_contain_text("Upgrade the machine")
    check(admin)
    admin.choose("Actions for <b>Laptop</b>", "Revoke")
    admin.button("Revoke", admin.dialog).click()
    expect(row).to_have_count(0)
    expect(tab.page.get_by_role("region", name="Machines")).to_contain_text("You have no machine yet")
    expect(banners).to_contain_text("was revoked")
