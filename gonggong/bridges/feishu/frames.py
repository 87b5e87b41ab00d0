"""The long connection's one protobuf message, and the payloads that it splits."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

CONTROL, DATA = 0, 1
SEQ_ID, LOG_ID, SERVICE, METHOD, HEADERS, PAYLOAD = 1, 2, 3, 4, 5, 8
PATIENCE = 5  # seconds for the rest of a split payload


def _varint(number: int) -> bytes:
    septets = [number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([*(septet | 0x80 for septet in septets[:-1]), septets[-1]])


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _read_varint(data: bytes, start: int) -> tuple[int, int]:
    number = 0
    for index, byte in enumerate(data[start : start + 10]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, start + index + 1
    raise ValueError("an unfinished number")


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        value, at = _read_varint(data, at)
        if tag & 7 == 0:
            yield tag >> 3, value
        elif tag & 7 == 2 and at + value <= len(data):
            yield tag >> 3, data[at : at + value]
            at += value
        else:
            raise ValueError("an unreadable field")


@dataclass
class Frame:
    others: dict[int, int | bytes]  # by number; an acknowledgement repeats them
    headers: dict[str, str]
    payload: bytes = b""

    @classmethod
    def ping(cls, service: int) -> Self:
        return cls({SEQ_ID: 0, LOG_ID: 0, SERVICE: service, METHOD: CONTROL}, {"type": "ping"})

    @classmethod
    def decode(cls, data: bytes) -> Self:
        frame = cls({}, {})
        for number, value in _fields(data):
            if number == HEADERS and isinstance(value, bytes):
                pair = {part: text.decode() for part, text in _fields(value) if isinstance(text, bytes)}
                frame.headers[pair.get(1, "")] = pair.get(2, "")
            elif number == PAYLOAD and isinstance(value, bytes):
                frame.payload = value
            else:
                frame.others[number] = value
        return frame

    def encode(self) -> bytes:
        fields = [*self.others.items()]
        fields += [(HEADERS, _field(1, key.encode()) + _field(2, text.encode())) for key, text in self.headers.items()]
        fields += [(PAYLOAD, self.payload)] if self.payload else []
        return b"".join(_field(*each) for each in fields)


@dataclass
class Joiner:
    waiting: dict[str, tuple[float, dict[int, bytes]]] = field(default_factory=dict)

    def add(self, frame: Frame) -> bytes | None:
        """The whole payload, once this frame completes it."""
        count, key, now = int(frame.headers.get("sum", 1)), frame.headers.get("message_id", ""), time.monotonic()
        self.waiting = {other: entry for other, entry in self.waiting.items() if now - entry[0] < PATIENCE}
        _, parts = self.waiting.pop(key, (now, {}))
        parts[int(frame.headers.get("seq", 0))] = frame.payload
        if len(parts) < count:
            self.waiting[key] = now, parts
            return None
        return b"".join(parts[number] for number in sorted(parts))
