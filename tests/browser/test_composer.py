from playwright.sync_api import expect

from tests.harness.waiting import eventually


def stored(team):
    return [message["text"] for message in reversed(team.owner.all(f"/groups/{team.group}/messages"))]


def test_keys_and_the_picker(team):
    tab = team.open(team.owner)
    keyboard, options = tab.page.keyboard, tab.page.get_by_role("option")
    tab.composer.press_sequentially("＠")
    expect(options).to_contain_text(["dev", team.member.username])
    for ime_enter in ({"isComposing": True}, {"keyCode": 229}):
        tab.composer.dispatch_event("keydown", {"key": "Enter", **ime_enter})
    expect(tab.composer).to_have_value("＠")
    keyboard.press("ArrowDown")
    keyboard.press("Tab")
    keyboard.press("Shift+Enter")
    keyboard.type("mail@d")
    expect(options).to_have_count(0)
    keyboard.type(" @d")
    expect(options.first).to_contain_text("dev")
    keyboard.press("Escape")
    tab.composer.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    text = f"@{team.member.username} \nmail@d @d"
    expect(tab.composer).to_have_value(text)
    keyboard.press("Enter")
    eventually(lambda: stored(team) == [text])
    expect(tab.timeline.locator("mark")).to_have_text(f"@{team.member.username}")


def test_drafts_are_kept_for_each_person_and_group(team):
    team.owner.create_group(name="Other group")
    tab = team.open(team.owner)
    tab.composer.fill("half a thought")
    tab.go("Other group")
    expect(tab.composer).to_have_value("")
    tab.page.reload()
    tab.go("[Draft]")
    expect(tab.composer).to_have_value("half a thought")
    tab.go("Account")
    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    tab.sign_in(team.member.username, f"/chats/{team.group}")
    expect(tab.composer).to_have_value("")


def test_failed_sends_outlast_a_reload_and_keep_their_order(team):
    tab = team.open(team.owner)
    sent = []

    def lose(route):
        sent.append(route.request.post_data_json)
        route.abort()

    tab.page.route("**/messages", lambda route: lose(route) if route.request.method == "POST" else route.fallback())
    for text in ("first", "unwanted", "mistyped", "last"):
        tab.say(text)
    expect(tab.timeline.get_by_role("alert")).to_contain_text("Not sent")
    tab.page.reload()
    expect(tab.texts()).to_have_text(["first", "unwanted", "mistyped", "last"])
    rows = tab.timeline.get_by_role("article")
    tab.button("Discard", rows.filter(has_text="unwanted")).click()
    tab.button("Edit", rows.filter(has_text="mistyped")).click()
    expect(tab.composer).to_have_value("mistyped")

    tab.page.unroute("**/messages")
    tab.button("Resend").click()
    eventually(lambda: stored(team) == ["first", "last"])
    expect(tab.texts()).to_have_text(["first", "last"])
    first = team.owner.all(f"/groups/{team.group}/messages")[-1]
    assert {body["client_id"] for body in sent} == {first["client_id"]}


def test_a_send_whose_answer_is_lost_shows_once(team):
    tab = team.open(team.owner)
    held = []
    tab.page.route("**/messages", lambda route: held.append(route) if route.request.post_data else route.fallback())
    with tab.page.expect_request(lambda request: request.method == "POST"):
        tab.say("only once")
    expect(tab.field("Sending")).to_be_visible()
    team.owner.post(f"/groups/{team.group}/messages", **held[0].request.post_data_json)
    expect(tab.field("Sending")).to_have_count(0)
    held[0].abort()
    team.member.send(team.group, "later")
    expect(tab.texts()).to_have_text(["only once", "later"])


def test_a_refused_text_stays_in_the_composer(team):
    tab = team.open(team.owner)
    tab.say("长" * 32_001)
    expect(tab.page.get_by_role("alert")).to_contain_text("A message holds up to")
    expect(tab.composer).to_have_value("长" * 32_001)
    assert stored(team) == []


def test_picking_a_bot_starts_its_agent_early(team):
    tab = team.open(team.owner)
    tab.composer.press_sequentially("@d")
    with tab.page.expect_response("**/early-start") as response:
        tab.page.get_by_role("option", name="dev").click()
    assert response.value.json() == {"asked": True}
