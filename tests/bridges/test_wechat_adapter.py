"""The WeChat adapter against the fake, with no server: its wire, its errors and its Markdown."""

import asyncio
import os
import socket

import httpx
import pytest

from gonggong.bridges import wechat as product
from gonggong.bridges.contract import failures
from gonggong.bridges.contract.events import Place
from gonggong.bridges.contract.posts import Envelope, Post, Ticket, Upload
from gonggong.bridges.wechat import adapter as sending
from gonggong.bridges.wechat import api, cdn, markdown, polling, settings
from tests.harness.wechat import WeChat
from tests.harness.wechat.messages import partial


class Core:
    """Both sides that an adapter talks to: its host, and the page on which someone scans."""

    def __init__(self):
        self.memory, self.events, self.shown = {}, asyncio.Queue(), asyncio.Queue()
        self.told, self.pins = [], []
        self.show = self.shown.put

    async def store(self, events, memory=None):
        self.memory = memory
        for event in events:
            self.events.put_nowait(event)

    async def online(self, problem=None):
        self.told.append(problem)

    async def tell(self, progress):
        self.told.append(progress.code)

    async def ask_pin(self, prompt):
        self.told.append(prompt.code)
        return self.pins.pop(0)


@pytest.fixture(scope="module")
def wechat():
    with WeChat() as wechat, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GONGGONG_WECHAT_URL", wechat.url)
        wechat.limits.lift_rates()
        yield wechat


@pytest.fixture
def ann(wechat):
    return wechat.phone("Ann")


@pytest.fixture
async def adapter(ann):
    async with httpx.AsyncClient(trust_env=False, verify=False) as http:
        yield product.WeChat("wechat", api.Binding(**ann.bind()), http)


@pytest.fixture
async def core(adapter):
    listening = asyncio.create_task(adapter.listen(core := Core()))
    yield core
    listening.cancel()
    await asyncio.wait([listening])


async def send(adapter, ann, post, key="key"):
    place = Place(id=ann.user_id, kind="direct")
    prepared = await adapter.prepare(place, post)
    return await adapter.send(Envelope(place, key, ticket=Ticket(ann.context_token, 1), prepared=prepared), post)


async def fetch(adapter, core):
    (media,) = (await core.events.get()).media
    return b"".join([chunk async for chunk in adapter.download(media)])


async def test_a_scan_goes_through_expiry_a_blocked_pin_a_redirect_and_a_wrong_pin(wechat, ann, adapter):
    core = Core()
    core.pins = ["1", "2", "3", "4", "2468"]
    scanning = asyncio.create_task(product.WeChat.scan("wechat", adapter.http, core))
    wechat.expire(await core.shown.get())
    ann.scan(await core.shown.get(), pin="2468")
    ann.scan(await core.shown.get(), pin="2468", redirect=True)

    scanned = await scanning

    assert (scanned.scanner, scanned.credentials.account) == (ann.user_id, ann.user_id)
    assert (scanned.credentials.bot_token, scanned.credentials.base_url) == (ann.token, wechat.url)
    assert ann.token not in repr(scanned)
    steps = "code_expired enter_pin wrong_pin wrong_pin pin_blocked enter_pin wrong_pin scanned"
    assert core.told == [f"wechat_{step}" for step in steps.split()]
    with pytest.raises(failures.SignedOut):
        await adapter.check()


async def test_a_scan_ends_after_three_codes(wechat, adapter):
    scanning = asyncio.create_task(product.WeChat.scan("wechat", adapter.http, core := Core()))
    for _ in range(3):
        wechat.expire(await core.shown.get())
    with pytest.raises(failures.SignedOut):
        await scanning


async def test_no_address_that_wechat_names_leads_anywhere_else(ann, adapter, core):
    with WeChat() as other:
        for how in ({"redirect": other.url.removeprefix("http://")}, {"base_url": other.url}):
            scanning = asyncio.create_task(product.WeChat.scan("wechat", adapter.http, core))
            ann.wechat.phone().scan(await core.shown.get(), **how)
            with pytest.raises(failures.Failure, match="im_foreign_host"):
                await scanning
        ann.send_file("a.txt", b"sample", url=f"{other.url}/c2c/download")
        with pytest.raises(failures.Failure, match="im_foreign_host"):
            await fetch(adapter, core)
        ann.limits.full_upload_urls = other.url
        with pytest.raises(failures.Failure, match="im_foreign_host"):
            await send(adapter, ann, Post(upload=Upload("a.txt", b"sample")))
    assert not other.calls


async def test_a_malformed_message_costs_only_itself_and_ids_stay_exact(ann, core):
    for junk in (None, "text", {}, {"item_list": 5}, {"item_list": [{"text_item": {"text": []}}]}):
        ann.push(junk)
    ann.say("our own echo", message_type=2)
    ann.say("in a group", group_id="sample@chatroom")
    first = ann.say("half an emoji \ud83d", create_time_ms=None)
    ann.send(ann.text_item("no id") | {"msg_id": "v1:77"}, message_id=None, quote=first)

    one, two = await core.events.get(), await core.events.get()

    assert (one.id, one.words, one.reply_token) == (str(first.id), ["half an emoji ?"], first.context_token)
    assert (two.id, two.quote, two.quoted) == ("v1:77", str(first.id), None)
    assert core.memory["cursor"]


async def test_every_form_of_key_and_address_gives_the_file_and_a_wrong_key_gives_none(ann, adapter, core):
    for size, key, url in ((0, "hex", None), (16, "raw", True), (300_001, "hex", True)):
        ann.send_file("a.bin", data := os.urandom(size), key=key, url=url)
        assert await fetch(adapter, core) == data
    for key in ("field", "raw", None):
        ann.send_image(b"sample picture", key=key)
        assert await fetch(adapter, core) == b"sample picture"
    for key in ("wrong", None):
        ann.send_file("a.bin", b"sample", key=key)
        with pytest.raises(failures.Failure, match="wechat_wrong_key"):
            await fetch(adapter, core)
    assert cdn._encrypt(b"gonggong", bytes(range(16)))[0].hex() == "99168d8c82fcc82fc5e91ba60347710c"


async def test_uploads_are_tried_three_times_and_not_again_after_a_refusal(ann, adapter):
    ann.say("hello")
    ann.fail("upload", times=2)
    await send(adapter, ann, Post(upload=Upload("a.png", b"picture", is_image=True)))
    ann.limits.full_upload_urls = False
    await send(adapter, ann, Post(upload=Upload("a.MP4", b"16 bytes of film")))
    await send(adapter, ann, Post(upload=Upload("录音.mp3", b"speech")))
    assert [(file.kind, file.name, file.data) for message in ann.received for file in message.files] == [
        ("image", "", b"picture"),
        ("video", "", b"16 bytes of film"),
        ("file", "录音.mp3", b"speech"),
    ]
    refusal = ann.fail("upload", status=403, times=3)
    with pytest.raises(failures.Failure, match="wechat_upload_failed"):
        await send(adapter, ann, Post(upload=Upload("a.txt", b"sample")))
    assert (refusal.hits, ann.refusals) == (1, [])


async def test_each_way_that_a_send_fails_says_whether_it_may_have_arrived(ann, adapter, monkeypatch):
    async def outcome(key="key"):
        with pytest.raises(failures.Failure) as raised:
            await send(adapter, ann, Post(text="sample"), key)
        return next(kind.__name__ for kind in raised.type.__mro__ if kind.__module__ == failures.__name__)

    ann.say("hello")
    for fault, expected in (
        ({"code": -2}, "WindowClosed"),
        ({"code": -14}, "SignedOut"),
        ({"status": 503}, "TryLater"),
        ({"status": 502}, "OutcomeUnknown"),
        ({"status": 200}, "OutcomeUnknown"),
    ):
        ann.fail("send", **fault)
        assert await outcome() == expected
    ann.fail("send", -77, times=3)
    assert [await outcome() for _ in range(3)] == ["TryLater", "TryLater", "ContentRefused"]
    ann.lose_answer()
    assert await outcome() == "OutcomeUnknown"
    monkeypatch.setattr(sending, "SEND_SECONDS", 0.05)
    with ann.hang("send"):
        assert await outcome() == "OutcomeUnknown"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GONGGONG_WECHAT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert await outcome() == "TryLater"


async def test_a_platform_that_fails_or_stalls_ends_the_connection_for_a_while(ann, adapter, monkeypatch):
    async def pause():
        with pytest.raises(failures.TryLater) as raised:
            await adapter.listen(Core())
        return raised.value.wait

    ann.fail("poll", -2)
    ann.fail("poll", times=2)
    assert [await pause() for _ in range(3)] == [2, 2, 30]

    monkeypatch.setattr(polling, "GRACE_SECONDS", 0.05 - api.POLL_SECONDS)
    ann.fail("start", times=2)
    with ann.hang("poll"):
        assert await pause() == 30


async def test_a_setting_that_makes_no_sense_is_named_and_its_default_used(adapter, monkeypatch, request):
    monkeypatch.setenv("GONGGONG_WECHAT_REPLIES", "ten")
    monkeypatch.setenv("GONGGONG_WECHAT_WINDOW_SECONDS", "120")
    settings._read.cache_clear()
    request.addfinalizer(settings._read.cache_clear)
    window = adapter.abilities("direct").window
    assert (window.count, window.seconds) == (10, 120)
    assert [problem.params["name"] for problem in (await adapter.check()).problems] == ["GONGGONG_WECHAT_REPLIES"]


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("heading", ["", "**tester** · the test\n\n"])
async def test_a_partial_quote_is_found_however_the_phone_counted(adapter, heading, relative):
    whole = "the first test passes; the last test fails. 第二个测试失败了，第三个也失败了"
    for part in ("the last test", "第三个也失败了", "t"):
        assert adapter.excerpt(partial(heading + whole, part, relative), whole) == part
    assert adapter.excerpt(partial(whole, "last", relative) | {"quotemd5": "0" * 32}, whole) == ""


@pytest.mark.parametrize(
    ("post", "shown"),
    [
        (
            Post("dev", "Done", text="**ok** *fine* `*中*`", footer="2 files"),
            "**dev** · Done\n\n**ok** *fine* `*中*`\n\n2 files",
        ),
        (
            Post(text="这是*重点*，_也是_ ***都是*** **粗** a_中_b 2 * 三 * 4"),
            "这是重点，也是 **都是** **粗** a_中_b 2 * 三 * 4",
        ),
        (Post(text="##### small\n#### kept\n![chart](a.png 'title')"), "small\n#### kept\nchart a.png"),
        (Post(text="- a\n  ```\n  ##### *中* ![](x)\n  ```\n*中*"), "- a\n  ```\n  ##### *中* ![](x)\n  ```\n中"),
        (Post(text='<a href="weixin://sample">1</a> `<a b>`'), '＜a href="weixin://sample">1</a> `<a b>`'),
        (
            Post("*x*", text="#3 rm *a* `b`\n1. snake_case", literal=True),
            "` *x* `\n\n`` #3 rm *a* `b` ``\n1. snake_case",
        ),
        (Post(verbatim="echo ```\n*中*"), "````\necho ```\n*中*\n````"),
        (Post("dev", "Done", text="**ok**", plain=True), "dev · Done\n\n**ok**"),
    ],
)
def test_markdown_is_reduced_to_what_wechat_shows_and_plain_words_stay_plain(post, shown):
    assert markdown.render(post) == shown
