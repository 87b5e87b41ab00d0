import hashlib
import io
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import psutil
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from tests.harness.waiting import eventually

MEGABYTE = 1024 * 1024
register_heif_opener()


def encoded(image, kind, **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def copy_of(client, attachment, variant="preview"):
    response = client.http.get(f"/attachments/{attachment['id']}/{variant}", headers={"Accept": "image/*"})
    image = Image.open(io.BytesIO(response.content))
    assert response.headers["Content-Type"] == image.get_format_mimetype()
    return image


def test_an_upload_is_private_until_sent_and_then_the_groups(server, owner, member, group):
    name = "季度报告（终稿） v2.xlsx"
    attachment = owner.upload(group, name, b"sample")["id"]
    route = f"/attachments/{attachment}"
    borrowed = member.refusal("POST", f"/groups/{group}/messages", client_id="1", attachments=[attachment])
    assert (borrowed, member.refusal("GET", route)[0]) == ((400, "attachment_unusable"), 404)

    message = owner.post(f"/groups/{group}/messages", client_id="1", attachments=[attachment])

    assert (message["attachments"], message["files"][0]["name"]) == ([attachment], name)
    assert owner.post(f"/groups/{group}/messages", client_id="1", attachments=[attachment]) == message
    download = member.http.get(route)
    assert (download.content, quote(name) in download.headers["Content-Disposition"]) == (b"sample", True)
    assert server.admin.refusal("GET", route)[0] == 404

    owner.post(f"/messages/{message['id']}/recall")

    assert owner.refusal("GET", route)[0] == 404
    assert not (server.data / "server/attachments" / attachment).exists()


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../note.txt", "note.txt"),
        ("..\\..\\note.txt", "note.txt"),
        (".env", ".env"),
        (".git", "_.git"),
        ("...", "file"),
        ("photo\u202egpj.exe", "photogpj.exe"),
        ("长" * 100 + ".txt", "长" * 65 + ".txt"),
    ],
)
def test_names_are_made_safe(server, given, kept):
    assert server.admin.upload(server.admin.create_group(), given, b"")["name"] == kept


def test_html_and_svg_are_only_ever_downloads(owner, group):
    for name, kind in (("page.html", "text/html"), ("picture.svg", "image/svg+xml")):
        attachment = owner.upload(group, name, b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>", kind)
        headers = owner.http.get(f"/attachments/{attachment['id']}").headers
        assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
        assert headers["Content-Disposition"].startswith("attachment")
        assert owner.refusal("GET", f"/attachments/{attachment['id']}/preview")[0] == 404


def test_a_huge_rotated_photo_gets_an_upright_reduced_copy(owner, group):
    photo, exif = Image.new("RGB", (8000, 6000), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 4000, 6000))
    exif[0x0112] = 6  # to be turned a quarter clockwise, which takes its left side to the top
    original = encoded(photo, "JPEG", exif=exif)

    attachment = owner.upload(group, "photo.jpg", original)

    preview = copy_of(owner, attachment)
    assert preview.size == (attachment["width"], attachment["height"]) == (1176, 1568)
    assert (preview.getpixel((1100, 10))[0] > 200, dict(preview.getexif())) == (True, {})
    assert max(copy_of(owner, attachment, "thumbnail").size) == 640
    assert owner.http.get(f"/attachments/{attachment['id']}").content == original


def test_a_picture_is_judged_by_its_content(owner, group):
    heic = owner.upload(group, "截图.png", encoded(Image.new("RGB", (64, 48), "red"), "HEIF"), "image/png")
    assert (copy_of(owner, heic).format, heic["name"]) == ("JPEG", "截图.png")
    for mode in ("P", "LA", "I;16", "1"):
        assert owner.upload(group, "no extension", encoded(Image.new(mode, (8, 8)), "PNG"))["image"], mode
    too_many_pixels = encoded(Image.new("1", (8001, 8000)), "PNG")
    too_wide = encoded(Image.new("1", (70_000, 1)), "PNG")
    for content in (too_many_pixels, too_wide, encoded(Image.effect_noise((99, 99), 50), "PNG")[:200], b"text"):
        assert not owner.upload(group, "picture.png", content, "image/png")["image"]


@pytest.mark.parameter("max_attachment_mb", "max_attachments")
def test_limits_of_size_and_number(owner, group, set_parameters):
    def refusal(size):
        response = owner.http.post(f"/groups/{group}/attachments", files={"file": ("big", bytes(size))})
        return response.status_code, response.json()["code"]

    assert refusal(50 * MEGABYTE + 1) == refusal(60 * MEGABYTE) == (413, "attachment_too_large")
    ids = [owner.upload(group, "日志.txt", b"x")["id"] for _ in range(11)]
    route = f"/groups/{group}/messages"
    assert owner.refusal("POST", route, client_id="1", attachments=ids) == (400, "too_many_attachments")
    assert owner.post(route, client_id="1", attachments=ids[:0:-1])["attachments"] == ids[:0:-1]

    set_parameters(max_attachment_mb=1, max_attachments=1)
    assert refusal(MEGABYTE + 1) == (413, "attachment_too_large")
    two = [ids[0], owner.upload(group, "exact", bytes(MEGABYTE))["id"]]
    assert owner.refusal("POST", route, client_id="2", attachments=two) == (400, "too_many_attachments")
    broken = {"Content-Type": "multipart/form-data; boundary=x"}
    assert owner.http.post(f"/groups/{group}/attachments", content=b"--x\r\n", headers=broken).status_code == 400


def test_a_body_far_too_large_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(b"POST /api/v1/groups HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000000\r\n\r\n{")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_the_largest_file_is_never_held_whole(own_server):
    admin, process = own_server.admin, psutil.Process(own_server.process.pid)
    group = admin.create_group()
    admin.upload(group, "warm-up", bytes(3 * MEGABYTE))
    content = bytes(range(256)) * (50 * MEGABYTE // 256)
    sizes = [before := process.memory_info().rss]

    def up_and_down():
        attachment = admin.upload(group, "largest", content)["id"]
        with admin.http.stream("GET", f"/attachments/{attachment}") as download:
            for _ in range(30):  # the server gets on with other work while this download goes unread
                admin.get("/me")
            return hashlib.sha256(download.read()).digest()

    with ThreadPoolExecutor(1) as thread:
        transfer = thread.submit(up_and_down)
        eventually(lambda: sizes.append(process.memory_info().rss) or transfer.done())

    assert transfer.result() == hashlib.sha256(content).digest()
    assert max(sizes) - before < 25 * MEGABYTE
