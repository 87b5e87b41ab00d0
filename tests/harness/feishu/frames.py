"""The long connection's proto2 `Frame`."""

from dataclasses import dataclass

CONTROL, DATA = 0, 1


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def write(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def read(data):
    """Each field's number and value."""
    position = 0

    def take_varint():
        nonlocal position
        for size, byte in enumerate(data[position : position + 10], 1):
            if byte < 128:
                position += size
                return sum((part & 127) << 7 * place for place, part in enumerate(data[position - size : position]))
        raise ValueError("a number is cut short")

    while position < len(data):
        tag, value = take_varint(), take_varint()
        if tag & 7 not in (0, 2):
            raise ValueError(f"a frame has no field of wire type {tag & 7}")
        if tag & 7 == 2:
            size, value = value, data[position : position + value]
            position += size
            if len(value) < size:
                raise ValueError("a field is cut short")
        yield tag >> 3, value


@dataclass
class Frame:
    seq_id: int
    log_id: int
    service: int
    method: int
    headers: dict
    payload: bytes = b""

    def encode(self):
        numbers = enumerate((self.seq_id, self.log_id, self.service, self.method), 1)
        headers = [(5, write(1, key.encode()) + write(2, value.encode())) for key, value in self.headers.items()]
        return b"".join(write(*each) for each in [*numbers, *headers, (8, self.payload)])

    @classmethod
    def decode(cls, data):
        fields = list(read(data))
        last = dict(fields)
        required = [last.get(number) for number in (1, 2, 3, 4)]
        if not all(isinstance(value, int) for value in required):
            raise ValueError("fields 1 to 4 are required, even when they are zero")
        headers = [dict(read(value)) for number, value in fields if number == 5]
        return cls(*required, {each[1].decode(): each[2].decode() for each in headers}, last.get(8, b""))
