"""A request's body as it arrives: into a temporary file, and only up to a limit."""

from contextlib import suppress
from io import BytesIO
from typing import IO, Any

MEGABYTE = 1024 * 1024
MAX_STORED = 51 * MEGABYTE  # the largest attachment with its envelope; a view refuses more by its Content-Length
MAX_READ = 256 * MEGABYTE  # up to here a refused body is read, since many clients listen only once they have sent
TOO_LARGE = b'{"code": "body_too_large", "message": "The request is far too large.", "details": {}}'


class Body:
    def __init__(self, file: IO[bytes], declared: int) -> None:
        self.file = file
        self.unstored = False
        self._declared = declared
        self._received = 0

    @property
    def too_large(self) -> bool:
        return max(self._received, self._declared) > MAX_READ

    def add(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > MAX_STORED or self.unstored:
            return
        try:
            self.file.write(data)
            self.file.flush()
        except OSError:  # the temporary folder is full, which the answer will say
            with suppress(OSError):
                self.file.close()
            self.file, self.unstored = BytesIO(), True

    def hand_over(self, scope: dict[str, Any]) -> None:
        self.file.seek(0)
        scope["body"] = self
        if self._received:  # Django reads no body without a length, and a chunked request has none
            others = [header for header in scope["headers"] if header[0] != b"content-length"]
            scope["headers"] = [*others, (b"content-length", b"%d" % self._received)]
