"""Our own parsers, on made-up input. Keep what a longer run finds as an `example`."""

import os
import secrets

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gonggong.bridges.feishu.frames import Frame
from gonggong.bridges.outbox.splitting import split
from gonggong.groups.mentions import parse_mentions
from gonggong.runner.masking.masker import Masker, mask

EXAMPLES = int(os.environ.get("TEST_FUZZ_EXAMPLES", 200))
fuzz = settings(
    derandomize=True, database=None, deadline=None, max_examples=EXAMPLES, suppress_health_check=list(HealthCheck)
)


def soup(*pieces, most=30):
    """Texts of these pieces, with any others between."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=most).map("".join)


NAMES = ["dev", "dev ops", "C++", "后端", "İstanbul", "Straße", "a.b", "(x)", "😀"]


@fuzz
@given(soup(*NAMES, *"@＠`\\/ \n\t，", "```", "://", "    ", "@dev", "/queue "))
def test_mentions(text):
    found = parse_mentions(text, NAMES)
    assert len(found.names) == len(set(found.names) & set(NAMES)) <= text.count("@") + text.count("＠")
    assert text.strip().endswith(found.request)
    assert len(found.bare) <= len(found.with_end) <= len(found.request)


@fuzz
@given(soup(*"\n\r `~|-:\u200d😀", "```", "~~~~", "`" * 40, "|---|---|\n", "| a | b |\n", "x" * 70, "中" * 50, most=60))
def test_splitting(text):
    def size(part):
        return len(part.encode())

    parts = list(split(text, 200, size, max_tables=1))
    assert all(0 < size(part) <= 200 for part in parts)
    written = iter("".join(parts))  # a fence's line may be repeated, so this is a subsequence
    assert all(letter in written for letter in text if letter.isalnum())


FRAMES = st.builds(
    Frame,
    st.dictionaries(st.sampled_from([1, 2, 3, 4, 6, 7, 9, 1000]), st.integers(0, 2**64 - 1) | st.binary(max_size=9)),
    st.dictionaries(st.text(max_size=9), st.text(max_size=200), max_size=4),
    st.binary(max_size=300),
)


@fuzz
@given(FRAMES, st.integers(0, 200), st.integers(0, 9), st.binary(max_size=12))
def test_feishu_frames(frame, at, cut, noise):
    whole = frame.encode()
    assert Frame.decode(whole) == frame
    try:
        damaged = Frame.decode(whole[:at] + noise + whole[at + cut :])
    except ValueError:
        return
    assert Frame.decode(damaged.encode()) == damaged


TOKEN = "ghp_" + "Ab3" * 12
SECRETS = soup(
    *"\n :@=/\"'\\-_.",
    *["ghp_", "sk-", "AKIA", "eyJ", "Bearer ", "https://", "user:", "Ab3" * 12, "A7" * 32, "Authorization: "],
    *["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"],
)


@fuzz
@given(SECRETS, SECRETS, st.integers(1, 40))
def test_masking(before, after, step):
    text, masker = f"{before} {TOKEN} {after}", Masker()
    streamed = "".join(masker.add(text[start : start + step]) for start in range(0, len(text), step)) + masker.end()
    assert streamed == mask(text)
    assert f" {TOKEN} " not in streamed


WORDS = soup(
    *" \n\"'|,*/-",
    *["@dev", "1", "0", "-1", "²", "٣", "9" * 30, "9" * 5000, "always", "on", "status", "steer", "add", "delete"],
    *["pause", "--cron", "--at", "--tz", "0 9 * * *", "2999-01-01 09:00", "project", "default", "p1", "all"],
    most=6,
)


def test_commands(own_server):
    admin = own_server.admin
    admin.patch("/parameters", messages_per_minute=100_000)
    admin.add_bot(group := admin.create_group(), "dev")
    names = sorted(command["name"] for command in admin.get("/commands")["results"])

    @fuzz
    @given(st.sampled_from(names), st.lists(WORDS, max_size=3))
    def command(name, words):
        body = {"text": " ".join([f"/{name}", *words]), "client_id": secrets.token_hex(8)}
        answer = admin.http.post(f"/groups/{group}/messages", json=body)
        assert answer.is_success or answer.json()["message"] != answer.json()["code"]
        assert not answer.is_server_error, own_server.log.read_text()

    command()
    assert "Traceback" not in own_server.log.read_text()
