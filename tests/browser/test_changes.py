from playwright.sync_api import expect

from tests.browser.looks import PHONE, check
from tests.harness.waiting import eventually
from tests.runner.project import Project, lines


def project_of(team, tmp_path):
    project = Project(tmp_path / "我的 项目", tmp_path)
    project.git("init", "--initial-branch=main")
    project.commit({"a.py": "def f():\n    return 1\n", "文档/说明.md": lines(20), ".gitignore": "*.env\n"})
    team.owner.set_workspace(team.group, team.bot, kind="directory", path=str(project.folder))
    return project


def test_a_run_is_checked_and_undone_from_its_card(team, tmp_path):
    project = project_of(team, tmp_path)
    before = project.state()
    work = "mv 文档/说明.md '文档/新 说明.md'; printf 'def f():\\n    return \"<b>\"\\n' > a.py; printf '\\0' > b.png"
    team.owner.finish(team.member.ask(team.group, f"@dev [[run {work}; seq 40000 > 长.txt]][[run exit 3]]"), "once")
    tab = team.open(team.member)
    card, diff = tab.cards.first, tab.page.get_by_role("region", name="Diff")
    card.get_by_role("button", name="2 commands · 1 failed").click()
    expect(card.get_by_role("listitem").last).to_have_text("exit 3exit 3")

    card.get_by_role("button", name="4 files changed lines: 40001 added, 1 removed").click()
    expect(diff.locator("[data-sign='+'] .hljs-string")).to_have_text('"<b>"')
    expect(diff).to_contain_text("Binary file")
    expect(diff.get_by_role("button", name="文档/说明.md → 文档/新 说明.md Renamed")).to_be_visible()
    check(tab)
    expect(diff.get_by_role("button", name="长.txt Added Cut")).to_be_visible()
    # The list grows as its estimated heights are measured.
    eventually(lambda: diff.press("End") or "The patch is cut here" in diff.text_content())
    assert diff.locator("[data-sign]").count() < 400

    by_run = project.text("a.py")
    project.write({"a.py": "def f():\n    return 3\n"})
    tab.button("Undo", card).click()
    tab.button("Undo the changes").click()
    expect(tab.page.get_by_role("list", name="Files in conflict")).to_have_text("a.py")
    tab.button("OK").click()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)

    project.write({"a.py": by_run})
    tab.page.get_by_role("radio", name="Uncommitted").check()
    expect(diff).to_contain_text("b.png")
    tab.button("Undo", card).click()
    tab.button("Undo the changes").click()
    expect(card).to_contain_text(f"Undone by {team.member.username}")
    expect(tab.page.get_by_text("Everything is committed")).to_be_visible()
    assert project.state() == before


def test_a_workspace_is_browsed_from_its_bot_on_a_phone(team, tmp_path):
    project = project_of(team, tmp_path)
    project.git("switch", "-c", "feature")
    project.commit({"committed.txt": "1\n"})
    project.write({"local.env": "private\n"})
    tab = team.open(team.member, color_scheme="dark", **PHONE)
    tab.page.get_by_role("button", name="dev Idle").tap()
    tab.button("Browse files").tap()
    entries = tab.page.get_by_role("region", name="Folder").get_by_role("button")
    expect(entries).to_contain_text(["文档", ".gitignore", "a.py", "committed.txt"])
    expect(entries).to_have_count(4)
    entries.first.tap()
    tab.page.get_by_role("button", name="说明.md").tap()
    expect(tab.page.get_by_role("region", name="文档/说明.md")).to_contain_text("line 20")
    check(tab)
    tab.button("Workspace").tap()
    expect(entries).to_have_count(4)

    tab.page.get_by_role("tab", name="Changes").tap()
    tab.page.get_by_role("radio", name="Against base").check()
    expect(tab.page.get_by_role("region", name="Diff")).to_contain_text("committed.txt")
    expect(tab.page.get_by_text("Against main")).to_be_visible()
