"""Takes secrets out of what leaves the machine."""

import re
from typing import BinaryIO

_TOKEN = re.compile(r"(?<![A-Za-z0-9])(?:gh[pousr]_[A-Za-z0-9]{36,}|sk-ant-[\w-]{32,})", re.ASCII)


def mask(text: str) -> str:
    return _TOKEN.sub("[secret]", text)


def mask_file(source: BinaryIO, target: BinaryIO) -> None:
    for line in source:
        target.write(mask(line.decode("latin-1")).encode("latin-1"))
