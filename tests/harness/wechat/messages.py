"""Messages as a phone shows them, and how one is quoted."""

import hashlib
import time
from dataclasses import dataclass, field

TEXT, IMAGE, VOICE, FILE, VIDEO = 1, 2, 3, 4, 5
KINDS = {TEXT: "text", IMAGE: "image", VOICE: "voice", FILE: "file", VIDEO: "video"}


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)
    kind: str


@dataclass(eq=False)
class Message:
    id: int
    text: str
    from_bot: bool
    wire: dict = field(repr=False)
    files: list = field(default_factory=list)
    at: float = field(default_factory=time.monotonic, repr=False)

    @property
    def context_token(self):
        return self.wire.get("context_token")


def reference(message, embed, part, relative):
    if embed:
        item = message.wire["item_list"][0] | ({} if embed == "bare" else {"msg_id": str(message.id)})
        found = {"title": message.text[:20], "message_item": item}
    else:
        found = {"svr_id": message.id}
    return found | ({"partial_text": partial(message.text, part, relative)} if part else {})


def partial(whole, part, relative):
    """Of the last place where `part` stands."""
    first = whole.rindex(part)
    last = first + len(part) - 1
    return {
        "start": part[0],
        "end": part[-1],
        "startindex": whole.count(part[0], 0, first),
        "endindex": whole.count(part[-1], first + 1 if relative else 0, last),
        "quotemd5": hashlib.md5(part.encode()).hexdigest(),
    }
