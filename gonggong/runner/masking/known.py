"""The secrets whose values this process has been given."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from gonggong.runner.masking.sieve import Sieve

_SECRET_NAME = re.compile(
    r"(KEYS?|TOKEN|SECRETS?|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|AUTHORIZATION|COOKIE)(?![A-Z])"
    r"|(?<![A-Z])(AUTH|PASS|PAT)(?![A-Z])|_PWD$",
    re.IGNORECASE,
)
_ABOUT_A_SECRET = re.compile(
    r"_(FILE|PATH|DIR|SOCK|URL|URI|HOST|TYPE|METHOD|MODE|NAME|USER|USERNAME)$|PUBLIC_KEY|^GIT_CONFIG_KEY_",
    re.IGNORECASE,
)
_SWITCHES = {"disabled", "required", "optional", "undefined", "placeholder"}
_PATH = re.compile(r"(~|\.{0,2})/")
_BASE64 = re.compile(r"(?=.*[A-Z])(?=.*\d)[A-Za-z0-9+/=]{40,}")  # which may begin with a slash
_LONG_WORD = re.compile(r"[\w.+/=~-]{20,}", re.ASCII)


class _Values:
    def __init__(self, values: Iterable[str]) -> None:
        self.all = frozenset(values)
        self.pattern = re.compile("|".join(map(re.escape, sorted(self.all, key=len, reverse=True))))


# Replaced whole, since other threads read it. Nothing is forgotten: a key that was taken out may still work.
_values = _Values(())


def learn(variables: Iterable[tuple[str, str]]) -> None:
    """From now on, masks the values of those variables that are named like secrets."""
    global _values
    secrets = (value.strip() for name, value in variables if _is_secret(name, value.strip()))
    if new := {form for secret in secrets for form in _forms(secret)} - _values.all:
        _values = _Values(_values.all | new)


def _is_secret(name: str, value: str) -> bool:
    if not _SECRET_NAME.search(name) or _ABOUT_A_SECRET.search(name) or value.lower() in _SWITCHES:
        return False
    if _PATH.match(value) and not _BASE64.fullmatch(value):
        return False
    # A short word or number would be masked all over ordinary text.
    return len(value) >= (8 if value.isalpha() or value.isdigit() else 6)


def _forms(secret: str) -> Iterator[str]:
    yield from (secret, quote(secret, safe="", errors="replace"), json.dumps(secret, ensure_ascii=False)[1:-1])
    # The token of "Bearer TOKEN" also appears alone, and a diff puts signs between a value's lines.
    if len(secret.split()) > 1:
        yield from (word for word in _LONG_WORD.findall(secret) if re.search(r"\d", word))


class KnownValues(Sieve):
    def _find(self, text: str, start: int) -> re.Match[str] | None:
        return _values.pattern.search(text, start) if _values.all else None

    def _undecided(self, text: str, start: int) -> int:
        return min((_begun(value, text, start) for value in _values.all), default=len(text))


def _begun(value: str, text: str, start: int) -> int:
    """Where the text ends in a beginning of the value."""
    place = text.find(value[0], max(start, len(text) - len(value) + 1))
    while place >= 0 and not value.startswith(text[place:]):
        place = text.find(value[0], place + 1)
    return len(text) if place < 0 else place
