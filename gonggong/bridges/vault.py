"""Secrets at rest, under a key derived from the installation's own."""

import base64
import json
from functools import cache
from typing import TYPE_CHECKING, Any

from django.utils.crypto import salted_hmac

from gonggong.bridges.contract.failures import SignedOut

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


@cache
def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet  # 8 MiB, which a server without IM connections is spared

    return Fernet(base64.urlsafe_b64encode(salted_hmac("bridges", "", algorithm="sha256").digest()))


def seal(value: Any) -> str:
    return _cipher().encrypt(json.dumps(value).encode()).decode()


def unseal(sealed: str) -> Any:
    from cryptography.fernet import InvalidToken

    try:
        return json.loads(_cipher().decrypt(sealed))
    except InvalidToken:
        raise SignedOut("im_key_changed") from None
