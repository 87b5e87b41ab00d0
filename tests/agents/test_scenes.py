"""The whole product as people meet it: `make run`, Chromium, and real agents on the scripted model."""

import json
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.harness.browser import Tab, launch
from tests.harness.client import PASSWORD
from tests.harness.real_agents import credentials, server_with_agents, set_up_agent
from tests.harness.server import SETUP_TOKEN
from tests.harness.waiting import eventually

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def repository(tmp_path):
    (folder := tmp_path / "sample shop").mkdir()
    (folder / "README.md").write_text("A sample project.\n")
    git = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Sample commit"]):
        subprocess.run([*git, *command], cwd=folder, check=True)
    return folder


def test_one_form_then_a_real_agent_changes_a_repository_while_a_colleague_watches(
    browser, model, repository, tmp_path
):
    server = server_with_agents(tmp_path / "server")
    server.own_command = [
        "make",
        "-C",
        CHECKOUT,
        "--old-file=install",
        "run",
        "HOST=0.0.0.0",
        "PORT=0",
        f"DATA={server.data}",
    ]
    with server:
        owner, colleague = Tab(browser, server), Tab(browser, server, locale="zh-CN")
        owner.page.goto(f"/setup?token={SETUP_TOKEN}")
        owner.field("Username").fill("sample-admin")
        owner.field("Password").fill(PASSWORD)
        owner.page.get_by_role("radio", name="Qwen Code").check()
        account = credentials("qwen", model)
        owner.page.locator("[name=provider]").select_option(account.pop("provider"))
        for name, value in account.items():
            owner.page.locator(f"[name={name}]").fill(value)
        owner.page.get_by_role("radio", name="Clone").check()
        owner.page.locator("[name=url]").fill(str(repository))
        owner.button("Start chatting").click()
        expect(owner.composer).to_be_visible()

        admin = server.client().sign_in("sample-admin")
        group = admin.all("/groups")[0]["id"]
        colleague.page.goto(f"/invite/{admin.post('/invitations', group=group)['code']}")
        colleague.field("用户名").fill("示例同事")
        colleague.field("密码").fill(PASSWORD)
        colleague.button("加入").click()
        expect(colleague.composer).to_be_visible()
        folder = Path(eventually(lambda: admin.all(f"/groups/{group}/bots")[0]["workspace"]["path"]))

        owner.say(f"@Bot [[slow 12 0.25]] [[write {folder}/NOTES.md Sample notes]] [[say I added **NOTES.md**.]]")

        expect(colleague.cards).to_contain_text("word0", timeout=120_000)
        expect(colleague.cards).to_have_attribute("data-state", "running")
        for tab in (owner, colleague):
            expect(tab.cards).to_contain_text("+Sample notes")
        expect(colleague.cards).to_contain_text("sample-admin")
        assert not (folder / "NOTES.md").exists()
        owner.button("Allow once").click()
        for tab in (owner, colleague):
            expect(tab.cards).to_have_attribute("data-state", "completed")
            expect(tab.cards.locator("strong")).to_have_text("NOTES.md")
        assert subprocess.check_output(["git", "status", "--short"], cwd=folder) == b"?? NOTES.md\n"
        assert (folder / "NOTES.md").read_text() == "Sample notes\n"
        assert owner.errors + colleague.errors == []


# The task holds a directive of its own, for the second bot, spelled so that the model does not obey it for the first.
HANDOFFS = {
    "CLI": """[[run gonggong bot handoff qa 'Check the fix. [''[say Checked.]'']']]""",
    "MCP": r"""[[call handoff {"bot": "qa", "task": "Check the fix. \u005b\u005bsay Checked.\u005d\u005d"}]]""",
}


@pytest.mark.parametrize("way", HANDOFFS)
def test_background_a_screenshot_an_append_a_handoff_and_a_quote(browser, model, tmp_path, way):
    Image.new("RGB", (320, 200), "teal").save(screenshot := tmp_path / "截图.png")
    background = f"The sample login answers 500 ({way})."
    with server_with_agents(tmp_path / "server") as server:
        admin, member = server.set_up(), server.person("sample-member", can_host=False)
        group = admin.create_group(member)
        for name, agent in (("dev", "claude"), ("qa", "codex")):
            set_up_agent(admin, agent, model)
            admin.add_bot(group, name, agent)
        tab = Tab(browser, server).sign_in(member.username, f"/chats/{group}")
        dev, qa, qa_again = (tab.cards.nth(index) for index in range(3))

        with tab.page.expect_file_chooser() as chooser:
            tab.button("Image").click()
        chooser.value.set_files(screenshot)
        tab.composer.fill(background)
        tab.button("Send").click()
        expect(tab.button("View full size: 截图.png", tab.timeline)).to_be_visible()
        tab.say("@dev find out why [[slow 600 0.2]]")
        expect(dev).to_contain_text("word1", timeout=120_000)
        expect(tab.button("1 message of background")).to_be_visible()
        assert any(background in (sent := json.dumps(body)) and "image/png" in sent for body in model.requests)

        tab.button("Interrupt and append").click()
        tab.say(f"Have it checked too. {HANDOFFS[way]} [[say Fixed.]]")

        expect(qa.locator(".markdown")).to_have_text("Checked.", timeout=120_000)
        expect(dev.locator(".markdown")).to_have_text("Fixed.")
        expect(tab.button("Handoff 1 · from dev")).to_be_visible()
        expect(qa).to_have_attribute("data-state", "completed")

        qa.click(button="right", position={"x": 200, "y": 10})
        tab.page.get_by_role("menuitem", name="Quote reply").click()
        tab.say("[[recall Check the fix.]]")

        expect(qa_again.locator(".markdown")).to_have_text("recall=yes", timeout=120_000)
        runs = member.all(f"/groups/{group}/runs")[::-1]
        assert [(run["hop"], run["requester"]) for run in runs] == [(0, member.id), (1, member.id), (0, member.id)]
        assert (runs[1]["bot"], tab.errors) == (runs[2]["bot"], [])
