import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def check(tab):
    expect(tab.page.get_by_role("status", name="Loading…")).to_have_count(0)
    serious = [
        (violation["id"], [node["html"] for node in violation["nodes"]])
        for violation in Axe().run(tab.page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert serious == []
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= tab.page.viewport_size["width"]


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, {"color_scheme": "dark"}, PHONE], ids=str)
def test_screens_have_nothing_serious_and_fit_the_width(server, team, new_tab, options):
    owner, group = team.owner, team.group
    server.admin.patch(f"/users/{owner.id}", is_admin=True)
    owner.post(f"/groups/{group}/members", bot=owner.create_bot("homeless"))
    owner.finish(owner.ask(group, "@dev [[error sample]]"))
    owner.approval(owner.ask(group, "@dev [[plan +A | >B | C]][[think hm]][[usage 190000]][[write a.txt text]]"))
    owner.send(group, f"@{owner.username} [link](https://example.com)\n- [x] done\n```js\nlet a = 'b' // c\n```")

    tab = new_tab(server, **options)
    tab.page.goto("/")
    expect(tab.button("Sign in")).to_be_visible()
    check(tab)
    tab.sign_in(owner.username, f"/chats/{group}")
    expect(tab.button("Allow once")).to_be_visible()
    tab.composer.fill("@")
    expect(tab.page.get_by_role("listbox")).to_be_visible()
    check(tab)
    tab.button("Process").last.click()
    expect(tab.page.get_by_role("list", name="Steps")).to_be_visible()
    check(tab)
    tab.button("Close").click()
    tab.button("Group settings").click()
    check(tab)

    tab.page.goto("/inbox")
    for screen in ("Inbox", "Admin", "Account", "Bots"):
        tab.go(screen)
        expect(tab.page.get_by_role("heading", level=1)).to_contain_text("People" if screen == "Admin" else screen)
        check(tab)
    tab.button("New bot").click()
    check(tab)


def test_a_phone_shows_one_column_and_actions_on_a_tap(team):
    team.member.send(team.group, "tap me")
    tab = team.open(team.owner, **PHONE)
    chat_list = tab.page.get_by_role("navigation", name="Chats")
    expect(chat_list).to_be_hidden()
    tab.texts().tap()
    expect(tab.button("Copy message").locator("..")).to_have_css("opacity", "1")
    tab.field("Back to chats").tap()
    expect(chat_list).to_be_visible()
    expect(tab.composer).to_have_count(0)
