import hashlib
import json

import pytest
from playwright.sync_api import expect

from tests.browser.looks import check
from tests.harness.browser import Tab, launch_whole
from tests.harness.waiting import eventually

QUESTIONS = [
    {"text": "Which database?", "kind": "single", "options": ["SQLite", "PostgreSQL"]},
    {"text": "Which checks?", "kind": "multiple", "options": ["Lint", "Types", "Tests"]},
    {"text": "Keep the old table?", "kind": "yes_no"},
    {"text": "Name the branch", "kind": "text"},
]
# The real notifications, kept where the test can read and click them.
KEEP_NOTIFICATIONS = """
window.shown = [];
window.Notification = class extends Notification {
  constructor(...given) { super(...given); shown.push(this); }
};
"""


def request(tab, number):
    return tab.page.get_by_role("region", name=f"#{number} ")


def test_an_approver_decides_each_way_and_the_owner_revokes(team, tmp_path):
    outside = tmp_path / "sample.txt"
    outside.write_text("sample")
    owner, member = team.owner, team.member
    commands = ["touch a", "touch a", "git reset --hard", f"gonggong bot send hi --no-mention --file {outside}"]
    run = member.ask(team.group, "@dev " + "".join(f"[[run {command}]]" for command in commands))
    tab, approver = team.open(owner), team.open(member)
    expect(request(approver, 1)).to_contain_text(f"Waiting for {owner.username}")
    expect(request(approver, 1).get_by_role("timer")).to_contain_text("m ")
    expect(request(approver, 1).get_by_role("button")).to_have_count(0)

    tab.button("Always…").click()
    expect(request(tab, 1)).to_contain_text("exactly this command without asking:touch a")
    expect(tab.field(f"Only runs requested by {member.username}")).to_be_checked()
    tab.field("Everyone's runs").check()
    check(tab)
    tab.button("Always allow").click()
    expect(approver.cards).to_contain_text(f"Always allowed by {owner.username}")

    expect(request(approver, 2)).to_contain_text("git reset --hard")
    owner.patch(f"/bots/{team.bot}", approvers=[member.id])
    expect(request(approver, 2).get_by_role("button")).to_have_text(["Allow…", "Deny"])
    approver.button("Allow…").click()
    phrase = approver.field("Type CONFIRM 2 to allow it")
    phrase.fill("CONFIRM 1")
    phrase.press("Enter")
    expect(request(approver, 2).get_by_role("alert")).to_contain_text("still waiting")
    check(approver)
    phrase.fill("CONFIRM 2")
    phrase.press("Enter")

    expect(request(approver, 3)).to_contain_text(f"{outside}\n6 B\nSHA-256 {hashlib.sha256(b'sample').hexdigest()}")
    expect(approver.page).to_have_title("1 waiting for you · gonggong")
    owner.patch(f"/bots/{team.bot}", approvers=[])
    expect(approver.page).to_have_title("gonggong")
    tab.button("Deny").click()
    member.finish(run)
    approver.page.reload()
    expect(approver.cards.locator("summary").filter(has_text=" by ")).to_contain_text(
        ["Always allowed", f"Allowed once by {member.username}", f"Denied by {owner.username}"]
    )

    tab.say("@dev [[run touch b]][[run touch c]][[say both]]")
    tab.button("Allow for this conversation").click()
    expect(tab.cards.last.locator(".markdown")).to_have_text("both")
    tab.page.get_by_role("button", name="dev Idle").click()
    tab.button("Bot settings").click()
    tab.page.get_by_role("tab", name="Approvals").click()
    grants = tab.dialog.get_by_role("group", name="Grants")
    expect(grants).to_contain_text("touch aSample group · everyone's runs")
    check(tab)
    tab.button("Revoke").last.click()
    expect(grants).not_to_contain_text("touch a")
    assert [grant["kind"] for grant in owner.all(f"/bots/{team.bot}/grants")] == ["session"]


def test_questions_are_answered_on_the_card_or_time_out(team, set_parameters):
    run = team.member.ask(team.group, f"@dev [[questions {json.dumps(QUESTIONS)} ]]")
    tab = team.open(team.member)
    expect(tab.page.get_by_role("region", name="Active runs")).to_have_text("devNeeds your answer")
    tab.say("/answer 1 2")
    expect(tab.page.get_by_role("radio", name="PostgreSQL")).to_be_checked()
    for name in ("Lint", "Tests"):
        tab.page.get_by_role("checkbox", name=name).check()
    tab.field("Or in your own words").nth(1).fill("Docs")
    tab.page.get_by_role("radio", name="No").check()
    expect(tab.button("Send answer")).to_be_disabled()
    check(tab)

    tab.go("Inbox")
    tab.field("Your answer").fill("功能/登录")
    tab.button("Send answer").click()
    expect(tab.page.get_by_text("Nothing needs you")).to_be_visible()
    assert "功能/登录" in team.member.finish(run)["reply"]
    (asked,) = team.member.all(f"/runs/{run}/questions")
    assert asked["answers"] == [["PostgreSQL"], ["Lint", "Tests", "Docs"], ["no"], ["功能/登录"]]
    tab.go("Chats")
    tab.cards.get_by_text(f"Answered by {team.member.username}").click()
    expect(tab.cards.get_by_role("definition")).to_have_text(["PostgreSQL", "Lint · Tests · Docs", "No", "功能/登录"])

    set_parameters(question_seconds=1)
    tab.say("@dev [[question Anyone there?]]")
    tab.cards.last.get_by_text("Timed out").click()
    expect(tab.cards.last.get_by_role("definition")).to_have_text("No answer")


@pytest.fixture
def notifying_tab(browser, server):
    with launch_whole(browser) as whole:
        yield (tab := Tab(whole, server, permissions=["notifications"]))
    assert tab.errors == []


def test_the_inbox_notifies_once_asked_to_and_leads_to_the_message(server, team, notifying_tab):
    owner, member, tab = team.owner, team.member, notifying_tab
    tab.page.add_init_script(KEEP_NOTIFICATIONS)
    tab.sign_in(owner.username, f"http://127.0.0.1:{server.port}/inbox")
    owner.finish(owner.ask(team.group, "@dev [[error sample]]"))
    expect(tab.page.get_by_role("button", name="Your request to dev failed New")).to_be_visible()
    check(tab)
    tab.button("Mark all as read").click()
    expect(tab.page.get_by_role("img", name="waiting for you")).to_have_count(0)

    tab.button("Turn on").click()
    expect(tab.button("Turn off")).to_be_visible()
    tab.go("Bots")
    member.send(team.group, f"@{owner.username} please look")
    expect(tab.page.get_by_role("img", name="1 waiting for you")).to_be_visible()
    wanted = [[f"{member.username} mentioned you · Sample group", f"@{owner.username} please look"]]
    eventually(lambda: tab.page.evaluate("shown.slice(1).map(n => [n.title, n.body])") == wanted)
    tab.page.evaluate("shown[1].dispatchEvent(new Event('click'))")
    expect(tab.texts().last).to_contain_text("please look")
    expect(tab.page.get_by_role("img", name="waiting for you")).to_have_count(0)
