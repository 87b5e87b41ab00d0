from playwright.sync_api import expect

from tests.harness.waiting import eventually

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def test_html_stays_text_and_images_wait_for_a_click(team):
    tab = team.open(team.owner)
    fetched = []

    def serve(route):
        fetched.append(route.request.headers.get("referer"))
        route.fulfill(body=PICTURE, content_type="image/svg+xml")

    tab.page.route("http://images.test/**", serve)
    html = '<img src="http://images.test/a" onerror="alert(1)"><script>alert(2)</script>'
    team.member.send(team.group, f"{html} [bad](javascript:alert(3)) [good](https://example.com)")
    team.member.send(team.group, "@dev [[say ![chart](http://images.test/b) ]]")
    expect(tab.texts().first).to_have_text(f"{html} bad good")
    expect(tab.timeline.get_by_role("link", name="good")).to_have_attribute("rel", "noopener noreferrer")
    expect(tab.timeline.get_by_role("link", name="bad")).to_have_count(0)
    expect(tab.cards).to_have_attribute("data-state", "completed")
    assert fetched == []
    tab.cards.get_by_role("button", name="Load image from images.test").click()
    expect(tab.cards.get_by_role("img", name="chart")).to_have_js_property("naturalWidth", 9)
    assert fetched == [None]


def test_code_is_highlighted_and_copied(team):
    text = "See:\n```python\nreturn 1\n```"
    team.member.send(team.group, text)
    tab = team.open(team.owner)
    expect(tab.timeline.locator(".hljs-keyword")).to_have_text("return")
    tab.button("Copy code").click()
    assert tab.clipboard() == "return 1"
    tab.button("Copy message").click()
    assert tab.clipboard() == text


def test_pathological_messages_leave_the_page_working(team):
    tab = team.open(team.owner)
    for text in ("[" * 32_000, ">" * 32_000, "- " * 15_999 + "a", f"http://a/{'!' * 31_000}a"):
        team.member.send(team.group, text)
        expect(tab.texts().last).to_have_text(text)
    tab.say("still **here**")
    expect(tab.texts().last.locator("strong")).to_be_in_viewport()


def test_history_pages_in_and_keeps_its_place(team):
    for number in range(120):
        team.owner.send(team.group, f"line {number}" + "\nmore" * (number % 3))
    team.owner.create_group(name="Other group")
    tab = team.open(team.owner)
    expect(tab.timeline.get_by_text("line 119")).to_be_in_viewport()
    assert tab.texts().count() < 50
    one_line = tab.composer.bounding_box()["height"]
    tab.composer.fill("a\ntall\ndraft\n")
    tab.composer.press_sequentially("typed")
    assert tab.composer.bounding_box()["height"] > 2 * one_line
    expect(tab.timeline.get_by_text("line 119")).to_be_in_viewport(ratio=1)

    held = []
    tab.page.route("**/messages?cursor=*", lambda route: held.append(route), times=1)
    oldest = tab.timeline.get_by_text("line 71")
    tab.timeline.hover()
    tab.page.mouse.wheel(0, -100_000)
    expect(tab.button("Loading earlier messages…")).to_be_visible()
    tab.page.wait_for_function("document.querySelector('[role=log]').scrollTop === 0")
    expect(oldest).to_be_in_viewport()
    top = oldest.bounding_box()["y"]

    def in_place():
        # The page's first message loses its date and name to the one before it.
        return abs(oldest.bounding_box()["y"] - top) < 80

    held[0].continue_()
    expect(tab.timeline.get_by_text("line 69")).to_be_attached()
    eventually(in_place)

    team.member.send(team.group, "a new one")
    expect(tab.button("Jump to latest · 1 new")).to_be_visible()
    assert in_place()
    tab.go("Other group")
    tab.go("Sample group")
    eventually(in_place)

    tab.button("Jump to latest · 1 new").click()
    expect(tab.timeline.get_by_text("a new one")).to_be_in_viewport()
    team.member.send(team.group, "@dev [[say " + "row\n" * 60 + "the end]]")
    expect(tab.cards).to_have_attribute("data-state", "completed")
    tab.page.wait_for_function(
        "box => box.scrollHeight - box.scrollTop - box.clientHeight < 2", arg=tab.timeline.element_handle()
    )
    expect(tab.page).to_have_title("gonggong")


def test_streaming_is_followed_only_at_the_bottom(team):
    team.owner.send(team.group, "the top")
    run = team.owner.ask(team.group, "@dev [[big 8000]][[slow 3000 0.02]]")
    tab = team.open(team.owner)
    expect(tab.cards).to_contain_text("word5 ")
    tab.timeline.hover()
    tab.page.mouse.wheel(0, -100_000)
    expect(tab.timeline.get_by_text("the top")).to_be_in_viewport()
    words = len(tab.cards.inner_text().split("word"))
    expect(tab.cards).to_contain_text(f"word{words + 40} ")
    expect(tab.timeline.get_by_text("the top")).to_be_in_viewport()
    team.owner.post(f"/runs/{run}/stop")
    tab.page.get_by_role("button", name="Jump to latest").click()
    expect(tab.cards.get_by_text("Stopped by")).to_be_in_viewport()


def test_a_chat_opens_at_its_first_unread_message(team):
    for number in range(80):
        (team.owner if number < 10 else team.member).send(team.group, f"line {number}")
    tab = team.open(team.owner)
    expect(tab.timeline.get_by_text("New messages")).to_be_in_viewport()
    expect(tab.timeline.get_by_text("line 10", exact=True)).to_be_in_viewport()
    tab.button("Jump to latest · 70 new").click()
    expect(tab.page).to_have_title("gonggong")


def test_a_failed_load_says_so_and_can_be_tried_again(team):
    tab = team.open(team.owner)
    team.member.send(team.group, "hello")
    tab.page.route("**/messages", lambda route: route.fulfill(status=502, body="Bad gateway"))
    tab.page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("502")
    tab.page.unroute("**/messages")
    tab.button("Try again").click()
    expect(tab.texts()).to_have_text(["hello"])


def test_what_retention_deletes_leaves_an_open_tab(server, team, set_parameters):
    old = team.member.send(team.group, "ancient words")["id"]
    long_ago = "0" * 8 + old[8:]  # an id begins with its time
    server.sql("UPDATE groups_searchentry SET message_id = %s WHERE message_id = %s", long_ago, old)
    server.sql("UPDATE groups_message SET id = %s WHERE id = %s", long_ago, old)
    team.member.send(team.group, "young words", quote=long_ago)
    tab = team.open(team.owner)
    expect(tab.timeline.get_by_text("ancient words")).to_have_count(2)
    set_parameters(message_days=1)
    expect(tab.timeline.get_by_text("ancient words")).to_have_count(0)
    expect(tab.texts()).to_have_text(["young words"])
