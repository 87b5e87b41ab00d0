"""Log lines without secrets. We log none on purpose, but a path, a traceback or a library's error may quote one."""

import logging
import os
import re
from collections.abc import Iterable

from gonggong.runner.masking.known import learn
from gonggong.runner.masking.masker import mask
from gonggong.runner.masking.sieve import MASK

# Wider than what is masked in an agent's words, since hiding too much of a log does little harm.
_AFTER = re.compile(
    r"(\bgg[a-z]?_)[\w-]{16,}"  # our tokens
    r"|(\b)(?:[\da-f]{6}-){3}[\da-f]{6}\b"  # the code that binds a machine
    r"|(/(?:join|invite)/)[^\s'\"]+"
    r"|(://[^\s:/]{0,200}:)\S{1,2000}(?=@)"
    r"|(argon2\$)\S+"
    r"|((?:[?&]code|token|secret|password|ticket|key|gonggong_session|gonggong_csrf)=)[^\s&;]+"
    r"|((?:token|secret|password|key)['\"]: ?['\"])(?:[^'\"\\\n]|\\.)+",
    re.IGNORECASE,
)


def mask_log(text: str) -> str:
    return _AFTER.sub(lambda found: found[found.lastindex or 0] + MASK, mask(text))


class MaskingFormatter(logging.Formatter):
    """It also knows the secrets in this process's environment, and any `secrets` that it is given."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        learn([*os.environ.items(), *(("SECRET", secret) for secret in secrets)])

    def format(self, record: logging.LogRecord) -> str:
        return mask_log(super().format(record))
