import os
import shutil
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.harness.server import Server


@pytest.fixture
def silent_address():
    """Takes connections and never answers, so a download from it stays under way."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_banners_carry_their_fix_to_whoever_can_apply_it(team, silent_address):
    team.owner.post(f"/groups/{team.group}/members", bot=team.owner.create_bot("fresh"))
    owner, member = team.open(team.owner), team.open(team.member)
    banners = owner.page.get_by_role("region", name="Problems")
    expect(member.page.get_by_role("region", name="Problems")).to_contain_text(f"{team.owner.username}, can fix this")
    expect(member.button("Set workspace")).to_have_count(0)

    owner.say("@fresh hello")
    owner.button("Set workspace", owner.cards).click()
    owner.field("Clone").check()
    owner.field("Repository URL").fill(f"{silent_address}/sample.git")
    owner.button("Save").click()
    expect(member.page.get_by_role("region", name="Problems")).to_contain_text("Cloning the repository for fresh")
    owner.button("Cancel", banners).click()
    expect(banners).to_contain_text("The clone was cancelled")
    owner.button("Change workspace", banners).click()
    owner.field("New repository").check()
    owner.button("Save").click()
    expect(banners).to_be_hidden()
    owner.button("Retry").click()
    expect(member.cards.last.locator(".markdown")).to_have_text("ok")


def test_an_admin_sets_up_an_agent_and_sees_a_mistake_in_machine_toml(own_server, open_chat):
    admin = own_server.set_up()
    group = admin.create_group()
    admin.add_bot(group, "coder", agent="opencode")
    tab = open_chat(own_server, admin, group)
    banners = tab.page.get_by_role("region", name="Problems")
    expect(banners).to_contain_text("coder needs OpenCode, which is not installed")

    tab.go("Bots")
    row = tab.page.get_by_role("region", name="Machines").get_by_role("listitem").filter(has_text="OpenCode")
    tab.button("Set up", row).click()
    tab.field("Provider").select_option("deepseek")
    tab.field("API key").fill("sample-key")
    tab.button("Save").click()
    expect(row).to_contain_text("DeepSeek")

    settings = own_server.data / "machine.toml"
    assert "sample-key" in settings.read_text()
    settings.write_text("[agents\n")
    tab.page.goto(f"/chats/{group}")
    expect(banners).to_contain_text("line 1")
    settings.write_text("")
    tab.button("Check again").click()
    expect(banners).not_to_contain_text("line 1")


def test_an_admin_installs_a_missing_agent_from_its_banner(tmp_path, open_chat, silent_address):
    node = str(Path(shutil.which("npm")).parent)
    server = Server(tmp_path, env={"NPM_CONFIG_REGISTRY": silent_address})
    server.env["PATH"] = os.pathsep.join([node, server.env["PATH"]])
    with server:
        admin, member = server.set_up(), server.person()
        group = admin.create_group(member)
        admin.add_bot(group, "coder", agent="codex")
        tab, watcher = open_chat(server, admin, group), open_chat(server, member, group)
        banners = watcher.page.get_by_role("region", name="Problems")
        expect(banners).to_contain_text("An admin can fix this")
        tab.button("Install").click()
        expect(banners).to_contain_text("Installing Codex for coder")
