from playwright.sync_api import expect

from tests.browser.looks import check


def test_a_project_is_listed_searched_and_used_and_a_conversation_comes_and_goes(team, server, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "notes.txt").write_text("the <b>launch</b> is in May")
    session = server.begin_in_terminal(folder, "an idea at home")
    tab = team.open(team.owner)
    chip, rows = (
        tab.page.get_by_role("region", name="Bots in this chat").get_by_role("button", name="dev"),
        tab.dialog.get_by_role("listitem"),
    )
    chip.click()
    tab.button("Projects").click()
    tab.field("Add a directory on its machine").fill(str(folder))
    tab.button("Add", tab.dialog).click()
    expect(rows).to_contain_text(["In use", "shop"])
    check(tab)

    tab.page.get_by_role("tab", name="Search files").click()
    tab.field("Text to find").fill("launch")
    tab.page.keyboard.press("Enter")
    expect(rows).to_contain_text(["the <b>launch</b> is in May"])
    tab.page.get_by_role("tab", name="Conversations").click()
    expect(rows).to_contain_text(["an idea at home"])
    tab.button("Attach", tab.dialog).click()
    expect(tab.timeline).to_contain_text("carries it on, in the project “shop”")

    tab.say("@dev [[recall idea]]")
    tab.button("Continue in a terminal").click()
    expect(tab.dialog).to_contain_text(f"cd {folder} && mock --resume {session}")
    tab.page.keyboard.press("Escape")
    tab.say("/search all launch")
    expect(tab.timeline).to_contain_text("shop · notes.txt:1 · the <b>launch</b> is in May")

    chip.click()
    tab.button("Projects").click()
    tab.button("Use", tab.dialog).click()
    expect(tab.timeline).to_contain_text("moved dev to the project “Sample group - dev”")

    other = team.open(team.member)
    expect(other.timeline).to_contain_text(f"The answer is for {team.owner.username} alone")
    expect(other.cards).to_contain_text("recall=yes")
    expect(other.button("Continue in a terminal")).to_have_count(0)
