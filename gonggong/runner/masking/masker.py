"""Masks a stream, a text, a file or a report."""

import codecs
import shutil
from typing import Any, BinaryIO, TypeVar

from gonggong.protocol.base import Model, Reason
from gonggong.runner.masking.known import KnownValues
from gonggong.runner.masking.private_keys import PrivateKeys
from gonggong.runner.masking.shapes import Credentials, Tokens

_BLOCK_BYTES = 256 * 1024
_SNIFFED_BYTES = 8000  # as git tells a binary file

_M = TypeVar("_M", bound=Model)


class Masker:
    """Masks a text that arrives in pieces, and holds back only what could still become a secret."""

    def __init__(self, *, prose: bool = False) -> None:
        """The first word of `prose` is not held back as a possible line from the middle of a private key."""
        before = " " if prose else "\n"
        self._sieves = [kind(before) for kind in (KnownValues, PrivateKeys, Tokens, Credentials)]

    @property
    def held(self) -> int:
        return sum(len(sieve.held) for sieve in self._sieves)

    def add(self, piece: str, *, last: bool = False) -> str:
        for sieve in self._sieves:
            piece = sieve.add(piece, last=last)
        return piece

    def end(self) -> str:
        return self.add("", last=True)


def mask(text: str) -> str:
    return text and Masker().add(text, last=True)


def mask_file(source: BinaryIO, target: BinaryIO) -> None:
    """Copies a file. Only the secrets in a text file change, whatever its encoding and line ends."""
    block = source.read(_BLOCK_BYTES)
    if b"\0" in block[:_SNIFFED_BYTES]:
        target.write(block)
        shutil.copyfileobj(source, target)
        return
    masker, decoder = Masker(), codecs.getincrementaldecoder("utf-8")("surrogateescape")
    while True:
        text = masker.add(decoder.decode(block, final=not block), last=not block)
        target.write(text.encode("utf-8", "surrogateescape"))
        if not block:
            return
        block = source.read(_BLOCK_BYTES)


def mask_reasons(model: _M) -> _M:
    """Masks every Reason in a report, since any of them may quote a program."""
    if isinstance(model, Reason):
        return model.model_copy(update={"params": {name: mask(value) for name, value in model.params.items()}})
    changed: dict[str, Any] = {}
    for name, value in vars(model).items():
        if isinstance(value, Model):
            changed[name] = mask_reasons(value)
        elif isinstance(value, list) and value and isinstance(value[0], Model):
            changed[name] = list(map(mask_reasons, value))
    return model.model_copy(update=changed) if changed else model
