from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness.browser import Tab, launch
from tests.harness.server import Server


# Playwright keeps an event loop running, which must be gone before any asyncio test starts.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared: each test brings its own people and groups."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.set_up().patch("/parameters", messages_per_minute=100_000)
        yield server


@pytest.fixture
def own_server(tmp_path):
    """Not yet set up, and free to be restarted or changed."""
    with Server(tmp_path) as server:
        yield server


@pytest.fixture
def new_tab(browser):
    tabs = []

    def new(server, **options):
        tabs.append(Tab(browser, server, **options))
        return tabs[-1]

    yield new
    for tab in tabs:
        tab.context.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def open_chat(new_tab):
    def open_(server, person, group, **options):
        tab = new_tab(server, **options).sign_in(person.username, f"/chats/{group}")
        expect(tab.composer).to_be_visible()
        return tab

    return open_


@pytest.fixture
def team(server, open_chat):
    """A group of two people, and the owner's bot, dev. `open` signs one of them in there."""
    owner, member = server.person(), server.person()
    group = owner.create_group(member)
    return SimpleNamespace(
        owner=owner,
        member=member,
        group=group,
        bot=owner.add_bot(group, "dev"),
        open=lambda person, **options: open_chat(server, person, group, **options),
    )
