from playwright.sync_api import expect

from tests.browser.looks import check


def test_webhooks_token_limits_trusted_sources_and_the_reference(server, team):
    tab = team.open(team.owner)
    tab.button("Group settings").click()
    tab.button("Webhooks").click()
    expect(tab.dialog).to_contain_text("Off on this server")
    refusal = team.owner.refusal("POST", f"/groups/{team.group}/outgoing-webhooks", name="CI", url=server.url)
    assert refusal == (403, "webhook_no_targets")
    tab.button("Add", tab.dialog).click()
    tab.field("Name").fill("Nightly")
    tab.button("Add", tab.dialog).click()
    address = tab.dialog.locator("code").first.inner_text()
    route = address.removeprefix(f"{tab.origin}/api/v1")
    server.client().post(route, text="The build failed")
    tab.button("Close", tab.dialog).click()
    expect(tab.button("Revoke Nightly")).to_be_visible()
    check(tab)
    tab.button("Revoke Nightly").click()
    tab.button("Revoke", tab.dialog).click()
    expect(tab.dialog).to_contain_text("None yet")
    assert server.client().refusal("POST", route, text="Again") == (404, "not_found")
    expect(tab.page.locator("[role=log]")).to_contain_text("via a webhook")

    tab.page.goto("/account")
    tab.button("New token").click()
    tab.dialog.locator("[name=name]").fill("Dashboard")
    for choice in ("Only read", "Chosen chats", "Sample group"):
        tab.field(choice).check()
    tab.button("Create").click()
    expect(tab.dialog.locator("code")).to_be_visible()
    token = team.owner.all("/tokens")[0]
    assert (token["groups"], token["read_only"]) == ([team.group], True)
    tab.button("Close", tab.dialog).click()
    reference = tab.page.get_by_role("link", name="API reference").get_attribute("href")

    tab.go("Bots")
    tab.choose("Actions for dev", "Edit")
    tab.page.get_by_role("tab", name="Approvals").click()
    tab.page.get_by_label("Incoming webhooks").check()
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)
    assert team.owner.get(f"/bots/{team.bot}")["trusted_doors"] == ["webhook"]

    assert "default-src 'self'" in tab.page.goto(reference).headers["content-security-policy"]
    tab.page.get_by_placeholder("Filter by tag").fill("me")
    tab.page.locator("#operations-me-me_retrieve").click()
    tab.button("Try it out").click()
    tab.button("Execute").click()
    expect(tab.page.locator(".live-responses-table")).to_contain_text(team.owner.username)
