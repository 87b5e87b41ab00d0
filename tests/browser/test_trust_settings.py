from playwright.sync_api import expect

from tests.browser.looks import check


def test_an_owner_sets_modes_and_whom_to_trust(server, team):
    owner, member = team.owner, team.member
    peer = member.add_bot(team.group, "qa")
    tab, other = team.open(owner), team.open(member)
    tab.page.get_by_role("button", name="dev Idle").click()
    tab.field("Yolo").click()
    tab.button("Switch to yolo").click()
    other.page.get_by_role("button", name="dev Idle Yolo").click()
    expect(other.dialog).to_contain_text("Approval mode · Yolo")
    expect(other.field("Yolo")).to_have_count(0)
    member.send(team.group, "@dev [[run touch a]]")
    expect(other.cards).to_contain_text(f"{member.username} is not on it")

    def show(name):
        tab.page.get_by_role("tab", name=name).click()
        return tab.page.get_by_role("tabpanel", name=name)

    tab.go("Bots")
    tab.choose("Actions for dev", "Edit")
    access = show("Access")
    expect(access).to_contain_text("decides for itself when to ask")
    access.get_by_role("group", name="The list").get_by_label(member.username).check()
    check(tab)
    approvals = show("Approvals")
    for name in (member.username, "Requesters decide", "qa Owned by"):
        approvals.get_by_role("checkbox", name=name).first.check()
    show("Rules")
    tab.button("Add a rule").click()
    tab.page.keyboard.type(".env*")
    tab.field("Kind of rule 1").select_option("read")
    tab.button("Add a rule").click()
    check(tab)
    show("A2A").get_by_label("Publish an agent card").check()
    tab.field("Description").fill("Fixes the backend")
    expect(show("A2A")).to_contain_text(f"/a2a/{team.bot}")
    show("General").get_by_label("Name").fill("two words@")
    show("Rules")
    tab.button("Save").click()
    expect(tab.field("Name")).to_be_focused()
    tab.field("Name").fill("dev")
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)
    assert (
        server.client().get(f"{server.url}/a2a/{team.bot}/.well-known/agent-card.json")["description"]
        == "Fixes the backend"
    )

    bot = owner.get(f"/bots/{team.bot}")
    wanted = {
        "trigger_scope": "members",
        "trigger_list": [member.id],
        "approvers": [member.id],
        "requesters_decide": True,
        "trusted_bots": [peer],
        "deny_rules": [{"kind": "read", "pattern": ".env*"}],
    }
    assert {name: bot[name] for name in wanted} == wanted
    assert owner.seat(team.group, team.bot)["approval_mode"] == "yolo"

    tab.choose("Actions for dev", "Edit")
    show("Access").get_by_role("radio", name="Auto Also").check()
    tab.button("Save").click()
    expect(other.page.get_by_role("region", name="Bots in this chat")).to_contain_text("Auto")


def test_an_admin_filters_pages_and_exports_the_audit_log(server, team):
    owner = team.owner
    for mode in ["auto", "ask"] * 26:
        owner.patch(f"/groups/{team.group}/bots/{team.bot}", approval_mode=mode)
    server.admin.patch(f"/users/{owner.id}", is_admin=True)
    tab = team.open(owner)
    tab.go("Admin")
    tab.page.get_by_role("link", name="Audit log").click()
    rows = tab.page.get_by_role("main").get_by_role("listitem")
    tab.field("Person").select_option(owner.id)
    tab.field("Action").select_option("mode_changed")
    with tab.page.expect_response("**/audit?*until=*"):
        tab.field("To").fill(tab.page.evaluate("new Date().toLocaleDateString('sv')"))
    expect(rows).to_have_count(50)
    check(tab)
    tab.button("Show more").click()
    expect(rows).to_have_count(52)

    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Export CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 52

    tab.field("Group name").fill("no such group")
    tab.button("Clear the filters").click()
    expect(rows).to_have_count(50)
    tab.field("From").fill("2999-01-01")
    expect(tab.page.get_by_text("No entries match")).to_be_visible()
