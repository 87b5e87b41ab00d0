"""The QQ adapter's way out, against the fake and with no server: forms, errors, streams and files."""

import random
import re

import pytest

from gonggong.bridges.contract.events import Person
from gonggong.bridges.contract.failures import (
    ContentRefused,
    Failure,
    OutcomeUnknown,
    Screened,
    TryLater,
    WindowClosed,
)
from gonggong.bridges.contract.posts import Button, Post, Upload
from gonggong.bridges.outbox.splitting import split
from gonggong.bridges.qq import markup, sending
from tests.bridges.qq_rig import Rig, running_qq

qq = pytest.fixture(scope="module", name="qq")(running_qq)
HELLO = Post(text="hello")


@pytest.fixture
def rig(qq):
    with Rig(qq) as rig:
        yield rig


def test_a_whole_post_with_its_quote_and_its_recall(rig):
    asked, buttons = rig.ann.say("go", at=True), tuple(Button(f"No. {n}", f"say:1:{n}") for n in range(25))
    post = Post("d*v", "Asks", mentions=(Person(id=rig.ann.id),), verbatim="echo ```", footer="_a_b_", buttons=buttons)

    card = rig.send(post, answering=asked, reply_to=asked.id, reply_aliases=(asked.index,))

    mention = f'<qqbot-at-user id="{rig.ann.id}" />'
    assert card.text.split("\n\n") == [r"**d\*v** · Asks", mention, "````\necho ```\n````", r"\_a_b\_"]
    assert (card.quote, card.passive, len(card.buttons)) == (asked, (asked.id, 1), 25)
    assert (rig.sent.id, rig.sent.aliases) == (card.id, [card.index])
    rig.run(rig.adapter.recall(rig.envelope.place, card.id))
    assert not rig.team.received


@pytest.mark.parametrize("field", ["author", "status", "text", "verbatim", "footer"])
@pytest.mark.parametrize("plain", [False, True])
def test_words_stay_words(rig, field, plain):
    tags = f'<qqbot-at-user id="{rig.ann.id}" /> <qqbot-cmd-enter text="/approve 1" /> <@all>'
    links = "![a[b]](https://example.com/a.png)\n\n[see](mqqapi://aio/inlinecmd?command=1) [see](mqq&#97;pi://x)"

    message = rig.send(Post(**{field: f"{tags} {links}"}, plain=plain))

    assert (message.mentions, re.findall(r"<qqbot|<@" if plain else r"<qqbot|<@|\]\(", message.text)) == ([], [])
    assert f"{tags} {links}" in message.text.replace(markup.JOINER, "")


def test_ordinary_markdown_is_left_alone():
    text = "# Done\n\n[docs](https://example.com/a?b=1&c=2), `List<T>`\n\n```c\nf[i](x); a < b;\n```\n\nvec![1]"
    assert markup.markdown(Post(text=text)) == text


@pytest.mark.parametrize(
    ("code", "status", "expected"),
    [
        *((code, 400, WindowClosed) for code in (40034005, 304103, 40034128, 40034024, 40034105, 40054013, 40054005)),
        *((code, 400, ContentRefused) for code in (40054007, 22006, 304036, 305007, 40054010)),
        *((code, 400, TryLater) for code in (40034100, 40034004, 304080, 40054016)),
        *((code, 400, Failure) for code in (40034101, 40054002, 40054004, 12345)),
        (40034006, 202, Screened),
        (None, 429, TryLater),
        (None, 502, OutcomeUnknown),
        (None, 200, OutcomeUnknown),
    ],
)
def test_what_an_error_means(rig, code, status, expected):
    rig.bot.fail("send", code, status=status)
    with pytest.raises(Failure) as raised:
        rig.send(HELLO)
    assert type(raised.value) is expected


def test_a_refused_token_and_a_lost_answer_double_nothing(rig):
    rig.bot.fail("send", 11244, status=500)
    rig.bot.lose_answer()
    with pytest.raises(OutcomeUnknown):
        rig.send(HELLO, answering=rig.ann.say("go", at=True))

    rig.retry(HELLO)

    assert [call.code for call in rig.bot.calls_of("send")] == [11244, 0, 40054005]
    assert len(rig.team.received) == 1


@pytest.mark.parametrize(("code", "in_the_end"), [(40034100, WindowClosed), (40034004, Failure)])
def test_a_refusal_that_lasts_is_not_retried_for_ever(rig, monkeypatch, code, in_the_end):
    rig.bot.fail("send", code, times=2)
    with pytest.raises(TryLater):
        rig.send(HELLO)
    monkeypatch.setattr(sending, "PATIENCE_SECONDS", 0)
    with pytest.raises(Failure) as raised:
        rig.retry(HELLO)
    assert type(raised.value) is in_the_end


@pytest.mark.parametrize("first_part", [0, 1])
def test_a_large_file_goes_in_parts(rig, tmp_path, first_part):
    rig.bot.limits.first_part = first_part
    (path := tmp_path / "stored").write_bytes(data := random.Random(7).randbytes(11 * 1024 * 1024))
    rig.bot.fail("finish_part", 40093001)

    (file,) = rig.send(Post(upload=Upload("季度报告 v2.xlsx", path))).files

    assert (file.name, file.data == data, len(rig.bot.calls_of("put_part"))) == ("季度报告 v2.xlsx", True, 3)
    assert not rig.bot.refusals


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [("a.png", b"\x89PNG", 1), ("a.mp4", b"\0\0\0 ftyp", 2), ("a.MP3", b"ID3", 3), ("a.png", b"no picture", 4)],
)
def test_media_is_shown_where_it_can_be(rig, name, data, kind):
    (file,) = rig.send(Post(upload=Upload(name, data, name.endswith("png"))), rig.bot.direct()).files
    assert (file.data, file.kind) == (data, kind)


def live(text):
    return Post("dev", "Working", text="".join(split(text, 3000, len)), live=True)


def open_stream(rig, text):
    direct = rig.bot.direct()
    return rig.send(live(text), direct, answering=direct.person().say("go"))


def test_a_stream_only_grows_however_its_text_is_cut(rig):
    text = (
        'See ![a b](https://example.com) [c](mqqapi://d)\n\n```py\nx = "<qqbot-at-user />"\n```\n\n~~~\ny\n~~~\nDone.'
    )
    message = open_stream(rig, text[0])

    for end in range(2, len(text) + 1):
        rig.edit(live(text[:end]))
    assert message.streaming
    rig.edit(answer := Post("dev", text=text, footer="Context 4%"))

    assert (message.text, message.streaming, rig.bot.refusals) == (markup.markdown(answer), False, [])


@pytest.mark.parametrize("rewritten_while_live", [False, True])
def test_a_stream_whose_text_was_replaced_is_ended(rig, rewritten_while_live):
    message = open_stream(rig, "Let me look.")
    if rewritten_while_live:
        rig.edit(live("Found"))

    with pytest.raises(Failure, match="qq_stream_ended"):
        rig.edit(Post("dev", text="Found it."))

    assert (message.text, message.streaming) == ("**dev**\n\nLet me look.", False)


def test_a_stream_survives_a_lost_answer(rig):
    message = open_stream(rig, "one")
    rig.bot.lose_answer("stream")
    with pytest.raises(OutcomeUnknown):
        rig.edit(live("one two"))

    rig.edit(Post("dev", text="one two three"))

    assert (message.text, message.streaming) == ("**dev**\n\none two three", False)
