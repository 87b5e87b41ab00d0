"""What the core gives an adapter to send: one platform message each, already cut to size."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gonggong.bridges.contract.events import Person, Place


@dataclass(frozen=True)
class Button:
    label: str
    action: str  # comes back in Clicked; ASCII, under 100 characters
    style: Literal["default", "primary", "danger"] = "default"
    asks: str = ""  # when set, the button submits a text field with this hint


@dataclass(frozen=True)
class Upload:
    name: str
    content: Path | bytes
    is_image: bool = False


@dataclass(frozen=True)
class Post:
    """Shown in the order of its fields. Any of them may hold users' and agents' words, which must stay words."""

    author: str = ""  # plain text; empty when the server itself speaks
    status: str = ""  # plain text: how things stand
    tone: Literal["plain", "busy", "attention", "good", "bad"] = "plain"
    mentions: tuple[Person, ...] = ()  # the only native mentions
    text: str = ""  # Markdown
    literal: bool = False  # unless this is set: then it is plain text
    verbatim: str = ""  # a command or a diff, to be shown exactly
    footer: str = ""  # plain text
    buttons: tuple[Button, ...] = ()
    upload: Upload | None = None  # then it is the whole post
    live: bool = False  # its run is under way, and edits will follow
    plain: bool = False  # send it as bare text, which is never edited: the platform has refused its own rich form


@dataclass(frozen=True)
class Ticket:
    """One send's place in a ReplyWindow. It is stored before the send, and the same on a retry."""

    token: str = field(repr=False)
    number: int  # from 1, for each token


@dataclass(frozen=True)
class Envelope:
    place: Place
    key: str  # the same on a retry; ASCII, at most 50 characters
    reply_to: str = ""  # a message to quote
    reply_aliases: tuple[str, ...] = ()
    in_thread: bool = False  # that message is in a thread, and so is this
    ticket: Ticket | None = None  # None: unprompted
    repeat: bool = False  # an earlier try may have arrived
    prepared: dict[str, Any] = field(default_factory=dict)  # what `prepare` returned before the first try


@dataclass(frozen=True)
class Sent:
    id: str  # empty where the platform gives none
    aliases: list[str] = field(default_factory=list)
    handle: dict[str, Any] = field(default_factory=dict)  # JSON that the adapter gets back with an edit
