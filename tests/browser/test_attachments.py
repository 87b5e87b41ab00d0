import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.looks import check
from tests.harness.waiting import eventually

PAGE = b"<script>document.title = 'ran'</script>"
TRANSFER = """name => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["sample"], name));
    return transfer;
}"""


def picture(width, height):
    Image.new("RGB", (width, height), "teal").save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def choose(tab, button, files):
    with tab.page.expect_file_chooser() as chooser:
        tab.button(button).click()
    kinds = {name: "image/png" if name.endswith(".png") else "text/plain" for name in files}
    chooser.value.set_files([{"name": name, "mimeType": kinds[name], "buffer": files[name]} for name in files])


def tray(tab):
    return tab.page.get_by_role("list", name="Files to send").get_by_role("listitem")


@pytest.fixture
def low_limits(server):
    before = server.admin.get("/parameters")
    server.admin.patch("/parameters", max_attachment_mb=1, max_attachments=2)
    yield
    server.admin.patch("/parameters", **before)


def test_files_come_by_button_paste_and_drop_and_outlast_a_reload(team):
    tab = team.open(team.owner)
    choose(tab, "Image", {"截图.png": picture(400, 300)})
    tab.composer.evaluate(
        "(field, clipboardData) => field.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}))",
        tab.page.evaluate_handle(TRANSFER, "pasted.txt"),
    )
    drag = {"dataTransfer": tab.page.evaluate_handle(TRANSFER, "dropped.txt")}
    tab.page.get_by_text("Give dev its first job").dispatch_event("dragenter", drag)
    tab.page.get_by_text("Drop files here").dispatch_event("drop", drag)
    names = ["截图.png", "pasted.txt", "dropped.txt"]
    expect(tray(tab)).to_contain_text(names)
    expect(tab.button("Send")).to_be_enabled()
    tab.page.reload()
    expect(tray(tab)).to_contain_text(names)
    tab.button("Remove pasted.txt").click()
    tab.composer.press("Enter")
    (message,) = eventually(lambda: team.owner.all(f"/groups/{team.group}/messages"))
    assert [file["name"] for file in message["files"]] == ["截图.png", "dropped.txt"]
    expect(tray(tab)).to_have_count(0)
    expect(tab.page.get_by_role("navigation", name="Chats")).to_contain_text("[Image] 截图.png")


def test_a_message_waits_for_its_uploads(team):
    tab = team.open(team.owner)
    held = []
    tab.page.route("**/attachments", lambda route: held.append(route))
    choose(tab, "Attachment", {"slow.png": picture(40, 30), "unwanted.txt": b"sample"})
    expect(tab.page.get_by_role("progressbar")).to_have_count(2)
    expect(tray(tab).locator("img")).to_have_js_property("naturalWidth", 40)
    tab.say("with a file")
    expect(tab.page.get_by_text("You can send once the uploads have finished.")).to_be_visible()
    tab.button("Cancel the upload of unwanted.txt").click()
    held[0].abort()
    expect(tray(tab)).to_contain_text(["The server cannot be reached."])
    expect(tab.button("Send")).to_be_disabled()
    check(tab)
    tab.page.unroute("**/attachments")
    tab.button("Upload slow.png again").click()
    tab.button("Send").click()
    (message,) = eventually(lambda: team.owner.all(f"/groups/{team.group}/messages"))
    assert (message["text"], [file["name"] for file in message["files"]]) == ("with a file", ["slow.png"])


def test_limits_are_the_servers(team, low_limits):
    tab = team.open(team.owner)
    choose(tab, "Attachment", {"big": bytes(2**20 + 1), "a": bytes(2**20), "b": b"", "c": b"c"})
    expect(tab.page.get_by_role("alert")).to_have_text(
        "A single attachment can't exceed 1 MB At most 2 attachments per message"
    )
    expect(tray(tab)).to_have_text(["a1 MB", "b0 B"])


def test_files_are_viewed_and_downloaded_but_never_run(team):
    contents = {"wide.png": picture(2000, 500), "tall.png": picture(300, 600), "报告.html": PAGE, "a.bin": bytes(9)}
    ids = [team.member.upload(team.group, name, content)["id"] for name, content in contents.items()]
    message = team.member.send(team.group, "", attachments=ids)
    tab = team.open(team.owner)
    tab.button("View full size: wide.png").click()
    expect(tab.dialog.get_by_role("img", name="wide.png")).to_have_js_property("naturalWidth", 1568)
    tab.page.keyboard.press("ArrowRight")
    expect(tab.dialog).to_contain_text("2 / 2")
    check(tab)
    tab.page.keyboard.press("Escape")
    expect(tab.button("View full size: wide.png")).to_be_focused()

    workbench, files = tab.page.get_by_role("complementary"), tab.timeline.get_by_role("listitem")
    tab.button("View in workbench", files.filter(has_text="a.bin")).click()
    expect(workbench).to_contain_text("This file cannot be shown here")
    tab.button("View in workbench", files.filter(has_text="报告.html")).click()
    expect(workbench.locator("pre")).to_have_text(PAGE.decode())
    check(tab)
    with tab.page.expect_download() as download:
        workbench.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == PAGE
    expect(tab.page).to_have_title("gonggong")
    team.member.post(f"/messages/{message['id']}/recall")
    expect(workbench).to_have_count(0)
