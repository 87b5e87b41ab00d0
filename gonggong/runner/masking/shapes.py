"""Secrets that are known by their look. Every repetition is bounded, which keeps the time linear."""

import re
import string

from gonggong.runner.masking.sieve import Sieve, first

_TOKEN_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_LONGEST_TOKEN = 12_000
_TOKENS = {
    ("sk-ant-",): r"[\w-]{20,500}",  # Anthropic
    ("sk-",): r"(?!ecdsa-|ssh-)(?=[\w-]{0,40}[A-Z\d])[\w-]{20,500}",  # OpenAI and its likes, not CSS or SSH names
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"): r"[A-Za-z\d]{30,500}",  # GitHub
    ("github_pat_",): r"(?=\d)\w{40,500}",
    ("glpat-", "glrt-", "gldt-"): r"[\w-]{20,500}(?:\.\w{2}\.\w{9})?",  # GitLab
    ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"): r"\d[\w-]{20,500}",  # Slack
    ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"): r"[A-Za-z\d]{20,500}",  # Stripe
    ("AKIA", "ASIA"): r"[A-Z\d]{16}(?![A-Za-z\d])",  # AWS
    ("LTAI",): r"[A-Za-z\d]{12,20}(?![A-Za-z\d])",  # Alibaba Cloud
    ("AKID",): r"[A-Za-z\d]{32}(?![A-Za-z\d])",  # Tencent Cloud
    ("AIza",): r"[\w-]{35}(?![\w-])",  # Google
    ("ya29.", "GOCSPX-"): r"[\w-]{20,2000}",
    ("hf_", "npm_", "gsk_", "xai-"): r"[A-Za-z\d]{34,500}",  # Hugging Face, npm, Groq, xAI
    ("pypi-AgE",): r"[\w-]{50,2000}",
    ("gg_",): r"[\w-]{43}(?![\w-])",  # our own tokens and webhook addresses
    ("eyJ",): r"(?<![\w-][_-]eyJ)[\w-]{8,2000}+\.eyJ[\w-]{4,8000}+\.[\w-]{16,1500}",  # a signed JSON Web Token
}


def _opening(prefix: str) -> str:
    """At the start of a word, which may follow an escape or a colour code. A leading literal makes the search fast."""
    initial = prefix[0]
    after = "|".join(
        f"(?<={before}{initial})" for before in (r"[^A-Za-z\d]", r"\\[nrt]", r"[\d\[][mK]", r"%[\dA-F]{2}")
    )
    return f"{initial}(?={re.escape(prefix[1:2])})(?:{after}){re.escape(prefix[1:])}"


_PREFIXES = [prefix for prefixes in _TOKENS for prefix in prefixes]
_BEGINNINGS = sorted({prefix[:length] for prefix in _PREFIXES for length in range(1, len(prefix))})
_TOKEN = re.compile("|".join(_opening(each) + rest for prefixes, rest in _TOKENS.items() for each in prefixes), re.A)
_TOKEN_BEGUN = re.compile(
    "|".join([*map(_opening, _PREFIXES), *(_opening(part) + r"\Z" for part in _BEGINNINGS)]), re.A
)

# No shell operator counts as part of a password, so that a mask cannot hide a command from whoever approves it.
_IN_ADDRESS = r"[\w.~%!$*+,=^#?:@-]"
_NO_PASSWORD = r"[$*]|%s@|\d{1,5}[?#,]|(?i:pass|password|passwd|pwd|token)@"
_IN_BEARER = r"[\w.~+/=-]"


class Tokens(Sieve):
    def _find(self, text: str, start: int) -> re.Match[str] | None:
        return _TOKEN.search(text, start)

    def _undecided(self, text: str, start: int) -> int:
        end = text[-_LONGEST_TOKEN:]
        return first(_TOKEN_BEGUN, text, start, len(end) - len(end.rstrip(_TOKEN_CHARACTERS)))


class Credentials(Sieve):
    """The password in a URL, and the token in an Authorization header."""

    _WHOLE = re.compile(
        rf"/(?<=://)[\w.~%+@-]{{0,200}}+:(?!{_NO_PASSWORD})({_IN_ADDRESS}{{1,2000}})@"
        rf"|r (?<=[Bb]earer )(?={_IN_BEARER}{{0,40}}\d)({_IN_BEARER}{{20,2000}})",
        re.ASCII,
    )
    _BEGUN = re.compile(
        rf"/(?<=://){_IN_ADDRESS}{{0,2202}}+\Z|r(?<=[Bb]earer)(?: {_IN_BEARER}{{0,2000}}+)?\Z", re.ASCII
    )

    def _find(self, text: str, start: int) -> re.Match[str] | None:
        return self._WHOLE.search(text, start)

    def _undecided(self, text: str, start: int) -> int:
        return first(self._BEGUN, text, start, 2203)
