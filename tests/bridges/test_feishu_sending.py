"""The adapter's way out: cards, streams, uploads, and what each refusal means."""

import time
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gonggong.bridges.contract.events import Person
from gonggong.bridges.contract.failures import ContentRefused, Failure, OutcomeUnknown, Screened, TryLater
from gonggong.bridges.contract.posts import Button, Post, Sent, Upload
from gonggong.bridges.feishu import Feishu as Adapter
from gonggong.bridges.feishu.cards import card_for
from gonggong.bridges.feishu.markup import compact, inert
from gonggong.system.wording import catalogue
from tests.bridges.feishu_rig import Rig, both_brands
from tests.harness.feishu.cards import show_card
from tests.harness.feishu.samples import png

ABILITIES = Adapter.abilities("group")
CONTROLS = (Button("Stop", "stop:1", "danger"), Button("Append", "append:1", asks="What else?"))
RUNNING = Post(author="dev", status="Running", tone="busy", buttons=CONTROLS, live=True)
TAGS = ["<at id=all></at>", '<at user_id="all">x</at>', "<font color='red'>", "![x](img_1)", "<b>", "<a href='x'>"]
MARKS = [*'`\\\n\r|<!["中', "``", "```", "~~~", "\n\n", "    ", "> ", "- ", "\n|-|-|\n", "[x]: <a b>\n", "<https://"]
TRICKY = st.lists(st.sampled_from(TAGS + MARKS), max_size=14).map("".join)


@pytest.fixture(scope="module")
def feishu():
    with both_brands() as (feishu, _):
        yield feishu


@pytest.fixture
def rig(feishu):
    with Rig(feishu) as rig:
        yield rig


def updates(rig):
    return [call.kind.removeprefix("card.") for call in rig.app.calls if call.kind in ("card.stream", "card.replace")]


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(TRICKY)
@example("`a\nb` <at id=all></at> `c`")
@example("| `a | <at id=all></at> ` |\n|-|-|")
@example("[x]: <a b>\n    <font color='red'>")
def test_no_text_comes_alive_in_a_card_and_its_size_is_known(feishu, text):
    app = next(iter(feishu.apps.values()), None) or feishu.app()
    for literal in (False, True):
        post = Post(author=text, status=text, text=text, literal=literal, verbatim=text, footer=text)
        shown = show_card(app, card_for(post))
        assert (shown.mentions, shown.markup, shown.images) == ([], [], [])
    assert text in show_card(app, card_for(Post(verbatim=text))).text
    assert text in show_card(app, card_for(Post(text=text, literal=True))).text
    assert ABILITIES.measure(text) == sum(map(ABILITIES.measure, text))
    assert ABILITIES.measure(text) >= len(compact(compact(inert(text))[1:-1]).encode()) - 2


def test_ordinary_markdown_and_code_are_left_alone(rig):
    text = (
        "**Done** if a < b: `List<String>`, `vec![1]`\n\n```html\n<a href='x'><at id=all></at> &lt;\n```\n<at id=all>"
    )
    assert rig.send(Post(text=text)).text == text


@pytest.mark.parametrize("plain", [False, True])
def test_only_the_posts_own_mentions_ping(rig, plain):
    ann, everyone = Person(id=rig.ann.open_id(rig.app)), Person(id="all")
    for text in ("simple", " ".join(TAGS)):
        message = rig.send(Post(author="dev", text=text, mentions=(ann, everyone), plain=plain))
        assert (message.mentions, message.markup) == ([rig.ann], [])
        assert text in message.text
    assert [each.type for each in rig.team.log] == (["text", "post"] if plain else ["interactive"] * 2)


@pytest.mark.parametrize("piece", ["x", "汉", '"', "<", "![", "\x01", "😀"])
def test_the_fullest_post_fits(rig, piece):
    people = tuple(Person(id=rig.feishu.person().open_id(rig.app)) for _ in range(20))
    buttons = [Button("选" * 40, "a" * 99) for _ in range(ABILITIES.buttons - 1)]
    text = piece * (ABILITIES.max_text // ABILITIES.measure(piece))
    post = Post("名" * 64, "态" * 600, "busy", people, text, footer="脚" * 900, buttons=(*buttons, CONTROLS[1]))
    for form in (post, replace(post, plain=True), replace(post, text="", verbatim=text), replace(post, live=True)):
        assert len(rig.send(form).mentions) == 20
    rig.edit(post)


def test_a_live_card_streams_takes_clicks_and_ends_with_a_full_replace(rig):
    rig.listen()
    card = rig.send(RUNNING)
    rig.edit(replace(RUNNING, text="One"))
    rig.edit(replace(RUNNING, text="One <at id=all></at>"))
    assert (card.streaming, card.buttons, card.mentions) == (True, ["Stop", "Append"], [])

    stop, append = rig.heard(rig.ann.click(card, "Stop")), rig.heard(rig.ann.submit(card, {"words0": "加上测试"}))
    assert (stop.action, stop.words, stop.chat, stop.sender.id) == ("stop:1", "", rig.team.id, rig.ann.open_id(rig.app))
    assert (append.action, append.words) == ("append:1", "加上测试")

    rig.edit(replace(RUNNING, text="Rewritten, and longer than it was"))
    rig.edit(replace(RUNNING, text="Rewritten, and longer than it was.", status="Waiting"))
    rig.edit(Post(author="dev", text="The answer", footer="2 files"))
    assert updates(rig) == ["stream", "stream", "replace", "replace", "replace"]
    assert (card.text, card.streaming, card.buttons) == ("dev\nThe answer\n2 files", False, [])
    assert not rig.app.refusals


def test_a_cards_sequence_rises_after_a_crash_and_after_the_clock_is_set_back(rig, monkeypatch):
    card, first = rig.send(RUNNING), rig.sent
    for text in ("a", "ab", "abc"):
        rig.edit(replace(RUNNING, text=text))
    now = time.time()
    for seconds, lost in ((5, first), (10, Sent(first.id))):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        rig.sent = lost
        rig.edit(replace(RUNNING, text=f"after {seconds}"))
    assert not rig.app.refusals
    monkeypatch.undo()
    rig.sent = first
    rig.edit(Post(text="The answer"))
    assert card.text == "The answer"


@pytest.mark.parametrize("closed", ["200850", "300309", "by our clock"])
def test_a_closed_stream_is_not_tried_again(rig, closed):
    card = rig.send(RUNNING)
    if closed == "by our clock":
        rig.sent.handle["card"]["created"] -= 590
    else:
        rig.app.fail("card.stream", int(closed))
    for text in ("a", "ab", "abc"):
        rig.edit(replace(RUNNING, text=text))
        assert text in card.text.splitlines()
    assert updates(rig) == ["stream"] * closed.isdecimal() + ["replace"] * 3


def test_without_cardkit_a_live_card_is_replaced(rig):
    rig.app.scopes.remove("cardkit:card:write")
    card = rig.send(RUNNING)
    rig.edit(Post(text="The answer"))
    assert (card.text, card.buttons) == ("The answer", [])


def test_replies_go_on_without_a_target_that_is_gone(rig):
    asked, post = rig.ann.say(rig.team, "hello"), Post(text="hi")
    assert rig.send(post, reply_to=asked.id).quote is asked
    assert rig.send(post, reply_to=asked.id, in_thread=True).thread is asked
    rig.team.allows_threads = False
    assert rig.send(post, reply_to=asked.id, in_thread=True).parent is None
    rig.ann.recall(asked)
    answer = rig.send(post, reply_to=asked.id)
    assert answer.parent is None
    for _ in range(2):
        rig.run(rig.adapter.recall(rig.place, answer.id))
    assert answer.recalled


def test_an_image_that_the_platform_refuses_goes_as_a_file(rig, tmp_path):
    (path := tmp_path / "report").write_bytes(b"figures")
    uploads = [Upload("a.png", png(), True), Upload("wide.png", png(13000), True), Upload('报告 "1".pdf', path)]
    sent = [rig.send(Post(upload=upload)) for upload in uploads]
    assert [(each.type, each.files[0].name, each.files[0].data) for each in sent] == [
        ("image", "", png()),
        ("file", "wide.png", png(13000)),
        ("file", '报告 "1".pdf', b"figures"),
    ]
    for content, code in ((b"", "feishu_file_empty"), (tmp_path / "absent", "feishu_file_gone")):
        with pytest.raises(Failure, match=code):
            rig.send(Post(upload=Upload("a", content)))


@pytest.mark.parametrize("post", [Post(text="once"), RUNNING])
def test_a_send_whose_answer_is_lost_makes_one_message(rig, post):
    rig.app.lose_answer()
    with pytest.raises(OutcomeUnknown):
        rig.send(post)
    rig.app.expire_tokens()
    sent = rig.run(rig.adapter.send(rig.envelope, post))
    assert [message.id for message in rig.team.log] == [sent.id]


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        (OutcomeUnknown, [None]),
        (TryLater, [99991400, 230020, 230049, 200810, 99991663, 99991668]),
        (ContentRefused, [230025, 200860, 300305, 230099]),
        (Failure, [99991403, 99991672, 230027, 230006, 230001, 230055, 99992361]),
        (Screened, [230022, 230028]),
        (Failure, [230002, 232009, 230013, 230035, 230053]),
    ],
)
def test_each_error_code_has_its_meaning(rig, kind, codes):
    for code in codes:
        with rig.app.fail("send", code, times=2, reset=7), pytest.raises(Failure) as raised:
            rig.send(Post(text="hello"))
        assert (code, raised.type) == (code, kind)
        assert raised.value.reason.code in catalogue()
        assert code != 99991400 or raised.value.wait == 7


def test_a_call_without_its_scope_names_it(rig):
    rig.app.scopes.remove("im:resource")
    with pytest.raises(Failure) as raised:
        rig.send(Post(upload=Upload("a.txt", b"a")))
    assert raised.value.reason.params["url"] == f"{rig.feishu.url}/app/{rig.app.id}/auth?q=im:resource"
