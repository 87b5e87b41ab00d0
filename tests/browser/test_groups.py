from playwright.sync_api import expect


def test_a_group_from_its_making_to_leaving(server, new_tab):
    founder, colleague = server.person(), server.person()
    founder.create_bot("helper")
    tab, other = (new_tab(server).sign_in(person.username) for person in (founder, colleague))
    tab.choose("New chat", "New group")
    tab.field("Group name").fill("Draft name")
    tab.button("Create").click()

    tab.button("Group settings").click()
    tab.button("Add person").click()
    tab.dialog.get_by_role("radio", name=colleague.username).check()
    tab.button("Add").click()
    other.go("Draft name")
    tab.field("Group name").fill("后端组")
    tab.button("Rename").click()
    expect(other.page.get_by_role("heading", level=1)).to_have_text("后端组")

    tab.button("Add bot", tab.dialog).click()
    tab.field("Directory").check()
    tab.field("Directory path").fill("relative")
    tab.button("Add").click()
    expect(tab.dialog.get_by_role("alert")).to_contain_text("not an absolute path")
    tab.field("New repository").check()
    tab.button("Add").click()
    expect(other.page.get_by_role("region", name="Bots in this chat")).to_contain_text("helperIdle")

    tab.choose(f"Actions for {colleague.username}", "Make admin")
    other.button("Group settings").click()
    other.choose("Actions for helper", "Remove")
    other.button("Remove").click()
    expect(tab.dialog).not_to_contain_text("helper")
    tab.button("Leave group").click()
    tab.button("Leave group", tab.page.get_by_role("dialog", name="Leave 后端组?")).click()
    expect(tab.page.get_by_text("No chats yet")).to_be_visible()
    expect(other.dialog).not_to_contain_text(founder.username)


def test_a_removed_member_loses_the_chat_at_once(team):
    tab = team.open(team.member)
    team.owner.delete(f"/groups/{team.group}/members/{team.member.id}")
    expect(tab.page.get_by_text("This chat is not available")).to_be_visible()


def test_a_bot_is_made_chatted_with_edited_and_deleted(server, new_tab):
    owner, friend = server.person(), server.person()
    tab = new_tab(server).sign_in(owner.username, "/bots")
    tab.button("New bot").click()
    tab.field("Name").fill("a@b")
    tab.button("Create").click()
    expect(tab.field("Name")).to_have_attribute("aria-invalid", "true")
    tab.field("Name").fill("后端助手")
    tab.button("🦊").click()
    tab.field("Role prompt").fill("Sample role")
    tab.button("Create").click()

    tab.choose("Actions for 后端助手", "Direct chat")
    tab.button("Open chat").click()
    expect(tab.page.get_by_text("No @ needed")).to_be_visible()
    tab.say("[[say heard]]")
    expect(tab.cards.locator(".markdown")).to_have_text("heard")

    tab.go("Bots")
    tab.choose("Actions for 后端助手", "Edit")
    tab.field("Runs at once").fill("3")
    tab.page.get_by_role("tab", name="Access").click()
    tab.field("Listed people").check()
    tab.page.get_by_role("group", name="The list").get_by_label(friend.username).check()
    tab.button("Save").click()
    expect(tab.dialog).to_have_count(0)
    (bot,) = owner.all("/bots")
    wanted = {
        "avatar": "🦊",
        "role": "Sample role",
        "max_runs": 3,
        "trigger_scope": "list",
        "trigger_list": [friend.id],
    }
    assert {name: bot[name] for name in wanted} == wanted

    tab.choose("Actions for 后端助手", "Delete")
    tab.button("Delete").click()
    expect(tab.page.get_by_text("You have no bots yet")).to_be_visible()


def test_a_direct_chat_counts_unread_until_it_is_opened(team):
    sender, reader = team.open(team.owner), team.open(team.member)
    sender.choose("New chat", "Direct chat")
    sender.dialog.get_by_role("radio", name=team.member.username).check()
    sender.button("Open chat").click()
    expect(sender.page.get_by_role("heading", level=1)).to_have_text(team.member.username)
    sender.say("one")
    sender.say("two")
    expect(reader.page).to_have_title("(2) gonggong")
    reader.go(team.owner.username)
    expect(reader.timeline.get_by_text("New messages")).to_be_visible()
    expect(reader.texts()).to_have_text(["one", "two"])
    expect(reader.page).to_have_title("gonggong")
