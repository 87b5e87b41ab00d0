"""Secrets at rest, under a key derived from the installation's own."""

import base64
import json
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from gonggong.bridges.contract.failures import SignedOut


@cache
def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("bridges", "", algorithm="sha256").digest()))


def seal(value: Any) -> str:
    return _cipher().encrypt(json.dumps(value).encode()).decode()


def unseal(sealed: str) -> Any:
    try:
        return json.loads(_cipher().decrypt(sealed))
    except InvalidToken:
        raise SignedOut("im_key_changed") from None
