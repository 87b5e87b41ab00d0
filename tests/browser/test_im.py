import re

import pytest
from playwright.sync_api import expect

from tests.browser.looks import PHONE, check
from tests.harness.feishu import GROUP_MESSAGES
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding

MUTED = 230035


@pytest.fixture(scope="module")
def server(tmp_path_factory, platforms_env):
    with Server(tmp_path_factory.mktemp("im"), env=platforms_env) as server:
        server.set_up()
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(autouse=True)
def unbound(server):
    yield
    for connection in server.admin.all("/connections"):
        server.admin.delete(f"/connections/{connection['id']}")


@pytest.fixture
def bridge(server, platforms):
    return FeishuBridge(server, platforms["feishu"], name="Office")


@pytest.fixture
def admin_tab(server, new_tab):
    return new_tab(server).sign_in("admin", "/im")


def card_of(tab, name):
    return tab.page.get_by_role("article", name=name, exact=True)


def counter(card, name):
    return card.locator(f"dt:text-is('{name}') + dd")


def code_on(card, user):
    """The address in the QR code that the card shows."""
    shown = card.get_by_role("img", name=re.compile("QR code")).get_attribute("src")
    (scan,) = [each["scan"] for each in user.all("/connections") if each["scan"]]
    assert shown == scan["qr"]
    return scan["url"]


def close(tab):
    tab.button("Close", tab.dialog).click()


def test_an_app_is_connected_mended_checked_tested_stopped_and_unbound(platforms, admin_tab):
    feishu, tab = platforms["feishu"], admin_tab
    app = feishu.app(without=[GROUP_MESSAGES])
    tab.button("Add a connection").click()
    tab.field("App ID and secret").check()
    tab.field("App ID").fill(app.id)
    tab.field("App secret").fill("mistyped")
    check(tab)
    tab.button("Connect").click()
    card = card_of(tab, "Feishu")
    expect(card).to_contain_text("Expired")
    tab.button("Enter the secret").click()
    tab.field("App secret").fill(app.secret)
    tab.button("Save").click()
    expect(card).to_contain_text("Degraded")

    tab.button("Check the set-up").click()
    expect(tab.dialog.get_by_role("link")).to_have_attribute("href", re.compile(f"{app.id}/auth.*{GROUP_MESSAGES}"))
    app.scopes.add(GROUP_MESSAGES)
    tab.button("Check again").click()
    expect(tab.dialog).to_contain_text("found nothing amiss")
    close(tab)

    tab.choose("Actions for Feishu", "Stop")
    expect(card).to_contain_text("Stopped")
    tab.button("Start").click()
    expect(card).to_contain_text("Online")
    ann = feishu.person("Ann")
    direct = feishu.direct(ann, app)
    direct.wait_for("pairing", after=ann.say(direct, "hello"))
    expect(counter(card, "Received")).to_have_text("1")
    tab.button("Send a test").click()
    tab.button("Send").click()
    expect(tab.dialog).to_contain_text("Delivered to Ann.")
    direct.wait_for("admin")
    close(tab)
    expect(counter(card, "Sent")).to_have_text("2")
    assert app.secret not in tab.page.content()

    tab.choose("Actions for Feishu", "Unbind")
    tab.button("Unbind").click()
    expect(tab.page.get_by_text("No IM is connected yet")).to_be_visible()


def test_lark_is_set_up_by_a_scan_and_moved_to_a_webhook_with_its_secret_kept(server, platforms, admin_tab):
    tab = admin_tab
    tab.button("Add a connection").click()
    tab.field("Lark").check()
    tab.button("Show the code").click()
    card = card_of(tab, "Lark")
    app = platforms["lark"].person("Ann").scan(code_on(card, server.admin))
    expect(card).to_contain_text("Online")

    tab.choose("Actions for Lark", "Edit")
    tab.page.get_by_role("radio", name="Webhook").check()
    tab.field("Verification token").fill(app.verification_token)
    tab.field("Encrypt key").fill(app.encrypt_key)
    tab.button("Save").click()
    assert app.use_webhook(card.locator("code").inner_text().replace(tab.origin, server.url))
    expect(card).to_contain_text("Online")


def test_qq_is_set_up_by_a_scan_keeps_a_blank_secret_and_links_an_account(server, platforms, admin_tab):
    tab, bot = admin_tab, platforms["qq"].bot()
    tab.button("Add a connection").click()
    tab.field("QQ").check()
    tab.button("Show the code").click()
    card = card_of(tab, "QQ")
    bot.scan(code_on(card, server.admin), bot.direct())
    expect(card).to_contain_text("Online")
    tab.button("Add to a chat").click()
    expect(tab.dialog.get_by_role("img", name="QR code of the bot")).not_to_have_js_property("naturalWidth", 0)
    close(tab)

    tab.button("Link an account").click()
    bot.group().person("Ann").say(tab.dialog.locator("code").inner_text(), at=True)
    tab.button("Done").click()
    expect(tab.page.get_by_role("region", name="My IM accounts")).to_contain_text("Ann")

    tab.choose("Actions for QQ", "Edit")
    expect(tab.field("AppID")).to_have_value(bot.id)
    expect(tab.field("AppSecret")).to_have_value("")
    tab.page.get_by_role("radio", name="Webhook").check()
    tab.button("Save").click()
    bot.use_webhook(card.locator("code").inner_text().replace(tab.origin, server.url))
    expect(card).to_contain_text("Online")


def test_a_member_binds_wechat_on_a_phone_through_an_expired_code_and_a_wrong_pin(server, platforms, new_tab):
    member, phone = server.person(), platforms["wechat"].phone("Ann")
    tab = new_tab(server, color_scheme="dark", **PHONE).sign_in(member.username, "/im")
    tab.button("Bind WeChat").click()
    tab.button("Show the code").click()
    card = card_of(tab, "WeChat")
    platforms["wechat"].expire(code_on(card, member))
    expect(card).to_contain_text("That code has expired")
    phone.scan(code_on(card, member), pin="2468")
    tab.field("PIN shown on the phone").fill("1111")
    tab.button("Continue").click()
    expect(card).to_contain_text("digits were wrong")
    check(tab)
    tab.field("PIN shown on the phone").fill("2468")
    tab.button("Continue").click()
    expect(card).to_contain_text("Online")
    expect(tab.page.get_by_role("region", name="My IM accounts").get_by_role("listitem")).to_contain_text("WeChat")

    phone.expire_token()
    expect(card).to_contain_text("Expired")
    tab.button("Scan again").click()
    phone.scan(code_on(card, member))
    expect(card).to_contain_text("Online")


def test_an_invitation_makes_a_named_guest_who_stays_one_on_a_new_scan(server, platforms, admin_tab):
    tab, phone = admin_tab, platforms["wechat"].phone("Grace")
    tab.button("Add a connection").click()
    tab.field("WeChat").check()
    tab.field("Invite a guest").check()
    tab.field("The guest's name").fill("Grace")
    tab.button("Show the code").click()
    card = card_of(tab, "Grace")
    for again in (True, False):
        expect(card).to_contain_text("let in as a guest")
        phone.scan(code_on(card, server.admin))
        expect(card).to_contain_text("Online")
        if again:
            tab.choose("Actions for Grace", "Scan again")
    assert [user["is_guest"] for user in server.admin.all("/users") if user["username"] == "Grace"] == [True]
    assert server.admin.all("/me/identities") == []


def test_a_stranger_is_paired_and_reaches_a_bot_once_its_owner_accepts_the_route(server, bridge, admin_tab, new_tab):
    tab, owner, stranger = admin_tab, server.person(), bridge.fake.person("Sam")
    owner.create_bot("helper")
    direct = bridge.fake.direct(stranger, bridge.app)
    offer = direct.wait_for("pairing", after=stranger.say(direct, "hello"))
    (pairing,) = server.admin.all("/pairings")
    assert pairing["code"] in offer.text
    expect(tab.page.get_by_role("region", name="Waiting to be let in")).to_contain_text(pairing["code"])
    check(tab)
    tab.button("Approve").click()
    expect(tab.button("Approve")).to_have_count(0)

    tab.button("Access").click()
    expect(tab.dialog.get_by_role("group", name="Users").get_by_role("listitem")).to_have_text("Sam")
    tab.dialog.get_by_role("group", name="Approvers").get_by_role("combobox").select_option(label="Sam")
    tab.dialog.get_by_role("group", name="Group chats").get_by_role("textbox").fill("oc_one，oc_two")
    tab.page.get_by_role("checkbox", name="Allow all").check()
    check(tab)
    tab.button("Save").click()
    expect(card_of(tab, "Office")).to_contain_text("Open to all")
    saved, sam = bridge.connection(), [stranger.open_id(bridge.app)]
    assert (saved["users"], saved["approvers"], saved["groups"]) == (sam, sam, ["oc_one", "oc_two"])

    tab.button("Add a route").click()
    tab.field("Connection").select_option(label="Office")
    tab.field("Sender").select_option(label="Sam")
    tab.field("Bot").select_option(label=f"helper · {owner.username}")
    check(tab)
    tab.button("Add").click()
    waiting = tab.page.get_by_text("Waiting for its owner")
    expect(waiting).to_be_visible()
    owners = new_tab(server).sign_in(owner.username, "/im")
    expect(owners.page.get_by_role("region", name="Routes")).to_contain_text("Office · From Sam")
    owners.button("Accept").click()
    expect(waiting).to_have_count(0)
    direct.wait_for("routed", after=stranger.say(direct, "[[say rou]][[say ted]]"))


def test_a_chat_is_linked_by_a_code_and_its_messages_show_their_origin_and_fate(team, bridge):
    tab, ann = team.open(team.owner), bridge.twin(team.owner)
    chat = bridge.fake.group(ann, bridge.app, name="Team")
    tab.button("Group settings").click()
    tab.button("Link a chat").click()
    ann.say(chat, tab.dialog.locator("code").inner_text())
    expect(tab.dialog).to_contain_text("The chat is linked")
    tab.button("Done").click()
    close(tab)

    tab.say("from the web")
    expect(tab.timeline.get_by_role("img", name="Delivered to Team (Feishu).")).to_be_visible()
    ann.say(chat, "from the phone")
    expect(tab.timeline.get_by_role("article").filter(has_text="via Feishu")).to_contain_text("from the phone")
    with bridge.app.fail("send", MUTED):
        tab.say("while muted")
        expect(tab.timeline).to_contain_text(re.compile(r"Not delivered to Team \(Feishu\)\. The app may not speak"))
    tab.page.reload()
    expect(tab.button("Resend")).to_be_visible()
    check(tab)
    tab.button("Resend").click()
    chat.wait_for("while muted")
    expect(tab.button("Resend")).to_have_count(0)

    tab.button("Linked to Feishu").click()
    tab.field("Default bot").select_option(label="dev")
    tab.field("Send there").select_option(label="Only requests and answers")
    expect(tab.field("Send there")).to_have_value("requests")
    (link,) = team.owner.all(f"/groups/{team.group}/links")
    assert (link["default_bot"], link["mirror"]) == (team.bot, "requests")
    tab.button("Unlink Team").click()
    tab.button("Unlink").click()
    eventually(lambda: team.owner.all(f"/groups/{team.group}/links") == [])
    expect(tab.button("Linked to Feishu")).to_have_count(0)


def test_an_unknown_outcome_and_a_held_message_say_so_in_chinese(team, platforms):
    binding = WeChatBinding(team.member, platforms["wechat"], team.group)
    team.owner.patch("/me", language="zh")
    tab = team.open(team.owner)
    binding.phone.lose_answer()
    tab.say(f"@{team.member.username} 一")
    expect(tab.timeline).to_contain_text(f"不确定是否已送达 {team.member.username}（微信）")
    binding.phone.age(3 * 24 * 3600)
    tab.say(f"@{team.member.username} 二")
    (held,) = binding.wait_held(1)
    reason = team.owner.get(f"/deliveries/{held['id']}")["reason_text"]
    assert re.search("[一-鿿]", reason)
    expect(tab.timeline).to_contain_text(reason)
    binding.phone.say("/say 在")
    expect(tab.timeline).to_contain_text("来自微信")
    expect(tab.timeline).not_to_contain_text(reason)


def test_the_composer_offers_bots_and_append_and_keeps_a_link_code_out_of_the_chat(server, team, gate):
    tab = team.open(team.owner)
    tab.say(f"/link {team.owner.post('/link-codes')['code']}")
    expect(tab.page.get_by_role("alert")).to_contain_text("Send this in the IM chat")
    expect(tab.timeline.get_by_text("/link")).to_have_count(0)
    tab.composer.fill("/bo")
    tab.page.get_by_role("option", name="/bots").click()
    tab.composer.press("Enter")
    expect(tab.timeline).to_contain_text("@dev")
    team.owner.reach(team.owner.ask(team.group, f"@dev [[wait {gate}]]"), "running")
    tab.composer.fill("/app")
    tab.page.get_by_role("option", name="/append").click()
    tab.composer.press_sequentially("@d")
    tab.page.get_by_role("option", name="dev").click()
    tab.composer.press_sequentially("and the docs")
    tab.composer.press("Enter")
    eventually(lambda: server.times_prompted("and the docs") == 1)
