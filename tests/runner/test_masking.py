"""What counts as a secret. Every value is made up, and put together here so that no scanner takes it for real."""

import base64
import io
import json
import random
import string
import textwrap
from urllib.parse import quote

import pytest

from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.masking import Masker, learn, mask, mask_file
from gonggong.runner.patches import unified_patch

DICE = random.Random(4)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "7" + "".join(DICE.choices(alphabet, k=length - 1))


def block(label, size=200, width=64):
    lines = textwrap.wrap(base64.b64encode(DICE.randbytes(size)).decode(), width)
    return [f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"]


UUID = "-".join(noise(length, "0123456789abcdef") for length in (8, 4, 4, 4, 12))
PASSWORD = 'Zq"8 /' + noise(8)
TOKENS = [
    *(prefix + noise(48) for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "github_pat_", "xoxb-", "ya29.")),
    *(prefix + noise(36) for prefix in ("ghp_", "ghs_", "glpat-", "sk_live_", "hf_", "npm_", "gsk_")),
    "sk-" + noise(32, "0123456789abcdef"),
    "AKIA" + noise(16, string.ascii_uppercase),
    "LTAI" + noise(20),
    "AKID" + noise(32),
    "AIza" + noise(35),
    "pypi-AgE" + noise(90),
    f"eyJ{noise(20)}.eyJ{noise(60)}.{noise(43)}",
]
KEY = block("RSA PRIVATE" + " KEY")
SSH_KEY = block("OPENSSH PRIVATE" + " KEY", 241, 70)
KEY_FORMS = {
    "a file": "\n".join,
    "CRLF": "\r\n".join,
    "JSON": lambda lines: json.dumps({"private_key": "\n".join(lines)}),
    "on one line": " ".join,
    "run together": "".join,
    "YAML": lambda lines: "key: |\n" + "".join(f"    {line}\n" for line in lines),
    "numbered": lambda lines: "".join(f"{number:6}→{line}\n" for number, line in enumerate(lines, 1)),
    "grep": lambda lines: "".join(f"deploy/id_rsa:{line}\n" for line in lines),
    "added": lambda lines: unified_patch("key", None, "\n".join(lines)),
    "removed": lambda lines: unified_patch("key", "\n".join(lines), ""),
    "a hunk in its middle": lambda lines: f"@@ -3,2 +3,2 @@ {lines[1]}\n {lines[2]}\n-{lines[3]}\n+{lines[4]}\n",
    "a hunk at its end": lambda lines: f"@@ -6,2 +6,3 @@\n {lines[-2]}\n {lines[-1]}\n+more\n",
    "its tail": lambda lines: "\n".join(lines[2:]),
    "its head": lambda lines: "\n".join(lines[:3]),
    "after a mention": lambda lines: f"Find {lines[0]} {'. ' * 80}{json.dumps(chr(10).join(lines))}",
}
ORDINARY = [
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    noise(64, "0123456789abcdef"),
    "id = 123e4567-e89b-12d3-a456-426614174000",
    'api_key = os.environ["OPENAI_API_KEY"]; password = form.cleaned_data["password"]',
    '<div class="sk-fading-circle-container task-0123456789012345678901">',
    "PubkeyAcceptedAlgorithms sk-ecdsa-sha2-nistp256-cert-v01@openssh.com",
    "from huggingface_hub import hf_hub_download; npm_config_registry; ASIA_PACIFIC",
    "http://localhost:8000/@me http://localhost:8000?to=a@example.com ssh://git@example.com:22/a.git",
    "打开 http://localhost:8000，然后@小助手",
    "postgres://user:${PASSWORD}@db postgres://user:password@db f'redis://:{password}@db'",
    "curl http://a:b;reboot;@c http://a:b$(reboot)@c",
    "Authorization: Bearer $TOKEN; the bearer responsibilities-and-obligations",
    f'if line == "{KEY[0]}":\n    return parsePKCS8PrivateKey(line)\n',
    f'"integrity": "sha512-{base64.b64encode(DICE.randbytes(64)).decode()}"',
    "\n".join(block("CERTIFICATE", 900)),
    "\n".join(block("PUBLIC KEY")),
    "\n".join(textwrap.wrap(base64.b64encode(DICE.randbytes(570)).decode(), 76)),
    "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-one\n+two\n" + "-" * 64 + "\n" + "/" * 70,
]


@pytest.fixture(autouse=True)
def values(no_known_secrets):
    learn([("DEMO_API_TOKEN", UUID), ("db_password", PASSWORD)])


def pieces_of(secrets, text):
    return [secret for secret in secrets if any(secret[at : at + 8] in text for at in range(len(secret) - 7))]


@pytest.mark.parametrize("token", [*TOKENS, UUID], ids=lambda token: token[:6])
def test_a_token_is_masked_wherever_it_stands(token):
    for place in (
        "{}",
        "KEY={}\n",
        '"{}"',
        "-{}",
        "密钥是{}。",
        "a\\n{}",
        "\x1b[32m{}\x1b[0m",
        "?a%3D{}&b",
        "It is {}.",
    ):
        assert mask(place.format(token)) == place.format("[secret]")


@pytest.mark.parametrize(
    "place", ["postgres://app:{}@db:5432/app", "redis://:{}@cache", "https://me@example.com:{}@example.com/a.git"]
)
@pytest.mark.parametrize("password", ["hunter2", "p@ss:w%2Frd!"])
def test_only_the_password_of_a_url_is_masked(place, password):
    assert mask(place.format(password)) == place.format("[secret]")


def test_a_bearer_token_needs_no_known_shape():
    assert mask(f"-H 'Authorization: Bearer {noise(30)}'") == "-H 'Authorization: Bearer [secret]'"


@pytest.mark.parametrize("form", KEY_FORMS)
@pytest.mark.parametrize("key", [KEY, SSH_KEY], ids=["PEM", "OpenSSH"])
def test_a_private_key_is_masked_and_its_lines_stay_lines(key, form):
    if form == "a hunk at its end" and key is KEY:
        key = block("EC PRIVATE" + " KEY", 121)  # with a last line long enough to tell
    text = KEY_FORMS[form](key) + "\nThat is all."
    masked = mask(text)
    assert pieces_of(key[1:-1], masked) == []
    assert masked.endswith("\nThat is all.")
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_text_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("OPENAI_API_KEY", "sample-value", True),
        ("PGPASSWORD", "hunter2", True),
        ("MYSQL_PWD", "swordfish", True),
        ("GH_PAT", "sample-value", True),
        ("npm_config__authToken", "sample-value", True),
        ("AWS_SECRET_ACCESS_KEY", "/" + noise(39), True),
        ("USE_TOKEN", "true", False),
        ("SKIP_AUTH", "1", False),
        ("AUTH", "disabled", False),
        ("MAX_OUTPUT_TOKENS", "10000000", False),
        ("SSH_AUTH_SOCK", "/tmp/ssh-aB3/agent.12", False),
        ("GOOGLE_APPLICATION_CREDENTIALS", "~/keys/account.json", False),
        ("GIT_AUTHOR_EMAIL", "sample@example.com", False),
        ("KEYBOARD", "us-international", False),
        ("AUTH_TYPE", "oauth-personal", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_which_variables_hold_secrets(name, value, secret):
    learn([(name, value)])
    assert mask(f"it is {value}") == f"it is {'[secret]' if secret else value}"


def test_a_known_value_is_masked_when_escaped_or_without_its_scheme():
    token = noise(24)
    learn([("MCP_AUTHORIZATION", f"Token {token}")])
    assert mask(f"{json.dumps(PASSWORD)} {quote(PASSWORD, safe='')} {token}") == '"[secret]" [secret] [secret]'


@pytest.mark.parametrize("words", ["Looking", "Here it is:", "我先看看", "See http://localhost:8000/", "done\n"])
def test_words_that_cannot_become_a_secret_are_not_held_back(words):
    assert Masker(prose=True).add(words) == words


def test_a_possible_beginning_is_held_back_until_it_is_decided():
    masker = Masker(prose=True)
    said = [masker.add(piece) for piece in ("Use sk-", "learn or ", UUID[:9], "x or ghp_")]
    assert [*said, masker.end()] == ["Use ", "sk-learn or ", "", f"{UUID[:9]}x or ", "ghp_"]


@pytest.mark.parametrize("seed", range(20))
def test_any_chunking_gives_the_same_text_and_no_piece_of_a_secret(seed):
    dice = random.Random(seed)
    password = noise(12)
    secrets = [UUID, PASSWORD, password, *TOKENS]
    whole = [UUID, PASSWORD, *TOKENS, f"https://me:{password}@host", f"Bearer {password * 2}"]
    whole += [form(SSH_KEY) for form in KEY_FORMS.values()]
    for _ in range(15):
        # Whole secrets stand apart, so none may show. Among scraps, only the sameness can be checked.
        apart = dice.random() < 0.5
        parts = dice.choices(whole + ORDINARY, k=6)
        if not apart:
            parts = [part[dice.choice([0, dice.randrange(len(part))]) :][: dice.randint(1, 300)] for part in parts * 2]
        text = "".join(part + ("\n@@\n" if apart else dice.choice(["", " ", "\n", "\n+", "\\n"])) for part in parts)
        masker, shown, at, longest = Masker(), "", 0, dice.choice([1, 5, 40, 400])
        while at < len(text):
            shown += masker.add(text[at : (at := at + dice.randint(1, longest))])
        shown += masker.end()
        assert shown == mask(text)
        assert not (apart and pieces_of([secret[-20:] for secret in secrets] + SSH_KEY[1:-1], shown))


@pytest.mark.parametrize("unit", ["sk-", "eyJ-", "://a:", "Bearer ", "\n", "-", "a", f"{KEY[0]}\n", "A1b+"])
def test_what_is_held_back_is_bounded(unit):
    masker = Masker()
    masker.add(f"{KEY[0]}\n" + unit * (100_000 // len(unit)))
    assert masker.held < 25_000


@pytest.mark.parametrize("cut", [clip, clip_line])
def test_a_cut_leaves_no_half_of_a_secret(cut):
    for margin in range(120):
        assert pieces_of([UUID], cut(f"{'.' * margin}{UUID}{'.' * 200}{UUID}{'.' * margin}", 120)) == []


def copied(content):
    mask_file(io.BytesIO(content), target := io.BytesIO())
    return target.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_only_the_secrets_of_a_text_file_change(encoding):
    text = "密钥 = {0}\r\n" * 15_000 + "结束"  # several blocks long
    assert copied(text.format(UUID).encode(encoding)) == text.format("[secret]").encode(encoding)


@pytest.mark.parametrize("content", [b"", b"\x89PNG\0" + UUID.encode() * 10_000], ids=["empty", "binary"])
def test_other_files_are_copied_as_they_are(content):
    assert copied(content) == content
