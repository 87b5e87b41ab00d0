import os
import socket
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.browser.looks import PHONE, check, latin_words
from tests.browser.sample_shop import SampleShop
from tests.browser.tour import Tour
from tests.harness.server import SETUP_TOKEN, Server

LOCALES, DEVICES = {"en": "en-US", "zh": "zh-CN"}, {"desktop": {}, "phone": PHONE}
EVERY_LOOK = list(product(LOCALES, ["light", "dark"], DEVICES))
LOOKS = EVERY_LOOK if os.environ.get("TEST_EVERY_LOOK") else [("en", "light", "desktop"), ("zh", "dark", "phone")]
# Names, terms and commands' arguments, which Chinese keeps as they are.
NAMES = """gonggong Agent Bot Token Webhook Cron App Secret Ctrl Shift Enter Esc English localhost git shell Shell
Python Lark Claude Code Codex OpenCode Qwen Gemini npm micromamba mcp
ask auto yolo followup steer collect interrupt status on off search always project default session all"""
SAMPLE_WORDS = "mock main Write echo Sample"


@pytest.fixture(scope="module")
def shop(tmp_path_factory, platforms, platforms_env, receiver):
    env = platforms_env | {"GONGGONG_WEBHOOK_TARGETS": receiver.url}
    with Server(tmp_path_factory.mktemp("shop"), env=env) as server:
        yield SampleShop(server, platforms["feishu"], receiver)


def english_on(tab):
    kept = {*NAMES.split(), *SAMPLE_WORDS.split()}
    return {word for word in latin_words(tab) - kept if word not in socket.gethostname()}


def options(language, theme, device):
    return DEVICES[device] | {"color_scheme": theme, "locale": LOCALES[language]}


@pytest.mark.parametrize("look", LOOKS, ids="-".join)
@pytest.mark.parametrize("role", ["stranger", "newcomer", "member", "owner", "admin"])
def test_every_screen_opens_by_keyboard_passes_axe_fits_and_is_translated(shop, new_tab, role, look):
    tab, language = new_tab(shop.server, **options(*look)), look[0]
    untranslated = {}
    for screen in getattr(Tour(tab, shop, language), role)():
        print(screen)  # pytest shows where a failed tour stopped
        check(tab)
        if language == "zh":
            untranslated |= dict.fromkeys(english_on(tab), screen)
    assert not untranslated, str(untranslated)


def test_so_does_the_set_up(own_server, new_tab):
    for look in LOOKS:
        tab = new_tab(own_server, **options(*look))
        tab.page.goto(f"/setup?token={SETUP_TOKEN}")
        expect(tab.page.locator("[name=username]")).to_be_focused()
        check(tab)
        assert bool(english_on(tab)) == (look[0] == "en"), english_on(tab)


def test_a_phone_shows_what_would_be_granted_in_english_too(shop, new_tab):
    """Its longer words wrap, so the list moves more than once as the form opens."""
    tab = new_tab(shop.server, **PHONE)
    screens = Tour(tab, shop, "en").owner()
    for expected in ("an approval", "approval.always"):
        assert next(screens) == expected
        check(tab)
    expect(tab.cards.locator("form pre")).to_be_in_viewport()


def test_the_tab_key_alone_leads_from_the_top_of_the_page_to_an_approval(team):
    run = team.owner.ask(team.group, "@dev [[write a.txt text]]")
    tab = team.open(team.owner)
    tab.page.goto("/inbox")
    expect(tab.button("Allow once")).to_be_visible()
    tab.page.keyboard.press("Tab")
    expect(tab.button("Skip to the content")).to_be_in_viewport()
    for key in ("Enter", "Tab"):
        tab.page.keyboard.press(key)
    expect(tab.button("Open chat")).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(tab.timeline.get_by_role("article", name="dev")).to_be_focused()
    for _ in range(5):  # the card's three buttons, and the diff
        tab.page.keyboard.press("Tab")
    expect(tab.button("Allow once")).to_be_focused()
    tab.page.keyboard.press("Enter")
    team.owner.reach(run, "completed")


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
