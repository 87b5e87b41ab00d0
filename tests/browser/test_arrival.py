import re

from playwright.sync_api import expect

from tests.harness.client import PASSWORD
from tests.harness.server import SETUP_TOKEN


def test_one_form_leads_to_a_working_bot(own_server, new_tab):
    tab = new_tab(own_server)
    page = tab.page
    page.goto("/")
    expect(page.get_by_role("heading")).to_have_text("Open the set-up link")
    page.goto("/setup?token=wrong")
    expect(page.get_by_role("heading")).to_have_text("This set-up link is not valid")

    (own_server.data / "machine.toml").write_text("")
    page.goto(f"/setup?token={SETUP_TOKEN}")
    assert page.evaluate("[isSecureContext, 'clipboard' in navigator, 'randomUUID' in crypto]") == [False] * 3
    shell = page.get_by_role("radio", name="Not an AI")
    expect(shell).to_be_checked()
    page.get_by_role("radio", name="OpenCode").check()
    expect(tab.field("API key")).to_be_visible()
    shell.check()
    tab.field("Username").fill("alice")
    tab.field("Password").fill(PASSWORD)

    page.get_by_role("radio", name="Directory").check()
    tab.field("Directory path").fill("not/absolute")
    tab.button("Start chatting").click()
    expect(page.get_by_role("alert")).to_contain_text("not an absolute path")
    page.get_by_role("radio", name="New repository").check()
    tab.button("Start chatting").click()

    page.get_by_role("button", name="@Bot git status").click()
    expect(tab.composer).to_have_value("@Bot git status")
    page.keyboard.press("Enter")
    expect(tab.cards).to_have_attribute("data-state", "completed")
    expect(tab.cards).to_contain_text("On branch")


def test_an_invitation_is_copied_and_used_once(server, new_tab, open_chat):
    group = server.admin.create_group(name="Invited group")
    admin = open_chat(server, server.admin, group)
    admin.go("Admin")
    admin.button("Invite people").click()
    admin.field("Joins the group").select_option(label="Invited group")
    admin.button("Create link").click()
    admin.button("Copy link").click()
    link = admin.clipboard()
    assert link.startswith(f"{admin.origin}/invite/")

    guest = new_tab(server, locale="zh-CN")
    guest.page.goto(link)
    expect(guest.page.get_by_role("heading")).to_have_text("加入 Invited group")
    guest.field("用户名").fill("小林")
    guest.field("密码").fill(PASSWORD)
    guest.button("加入").click()
    expect(guest.composer).to_have_attribute("placeholder", "发送给 Invited group")

    late = new_tab(server)
    late.page.goto(link)
    expect(late.page.get_by_role("heading")).to_have_text("This invitation cannot be used")


def test_sign_in_speaks_the_chosen_language(server, new_tab):
    tab = new_tab(server)
    tab.page.goto("/")
    tab.field("简体中文").check()
    tab.field("用户名").fill(server.person().username)
    tab.field("密码").fill("wrong password")
    tab.button("登录").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("密码")


def test_account_settings(server, new_tab):
    person = server.person()
    tab = new_tab(server).sign_in(person.username, "/account")
    page = tab.page

    tab.button("New token").click()
    tab.field("Token name").fill("sample script")
    tab.button("Create").click()
    tab.button("Copy token").click()
    program = server.client(tab.clipboard())
    assert program.get("/me")["id"] == person.id
    tab.button("Close").click()
    tab.button("Revoke", page.get_by_role("listitem").filter(has_text="sample script")).click()
    tab.button("Revoke", tab.dialog).click()
    expect(page.get_by_text("sample script")).to_have_count(0)
    assert program.refusal("GET", "/me")[0] == 401

    tab.field("Current password").fill(PASSWORD)
    tab.field("New password").fill("another sample password")
    tab.button("Change password").click()
    expect(page.get_by_text("Password changed")).to_be_visible()

    tab.field("Dark").check()
    tab.field("简体中文").click()
    tab.button("退出登录").click()
    expect(tab.button("登录")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")

    elsewhere = new_tab(server).sign_in(person.username, password="another sample password")
    expect(elsewhere.page.get_by_text("还没有会话")).to_be_visible()


def test_an_admin_manages_people(server, new_tab):
    admin = new_tab(server).sign_in("admin", "/admin")
    admin.button("New account").click()
    admin.field("Username").fill("carol")
    admin.field("Password").fill(PASSWORD)
    admin.button("Create").click()
    row = admin.page.get_by_role("listitem").filter(has_text="carol")
    expect(row).to_be_visible()

    carol = new_tab(server).sign_in("carol", "/bots")
    carol.button("New bot").click()
    expect(carol.dialog).to_contain_text("you need an admin's grant")
    admin.choose("Actions for carol", "Grant hosting")
    admin.button("Grant hosting").click()
    expect(row).to_contain_text("May host bots")
    admin.choose("Actions for carol", "Make admin")
    expect(row).to_contain_text("Admin")

    admin.choose("Actions for carol", "Disable")
    admin.button("Disable").click()
    expect(carol.button("Sign in")).to_be_visible()
    admin.choose("Actions for carol", "Enable")
    admin.choose("Actions for carol", "Reset password")
    admin.field("New password").fill("a reset sample password")
    admin.button("Reset password").click()
    expect(admin.page.get_by_text("Password changed")).to_be_visible()
    assert server.client().sign_in("carol", "a reset sample password").get("/me")["is_admin"]


def test_an_admin_revokes_an_invitation(server, new_tab):
    code = server.admin.post("/invitations", max_uses=17)["code"]
    tab = new_tab(server).sign_in("admin", "/admin")
    row = tab.page.get_by_role("listitem").filter(has_text=re.compile("Used 0 of 17"))
    tab.button("Revoke", row).click()
    expect(row).to_have_count(0)
    assert server.client().refusal("GET", f"/join/{code}")[0] == 404
