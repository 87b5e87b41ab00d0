"""What an adapter makes of its platform's events. Remote ids are opaque, and unique within one connection."""

from typing import Annotated, Any, Literal

from pydantic import Field

from gonggong.protocol.base import Model


class Place(Model):
    id: str
    kind: Literal["direct", "group"]


class Person(Model):
    id: str
    name: str = ""  # empty: the core asks `person_name`
    is_bot: bool = False  # our own app, or any other


class Media(Model):
    name: str
    handle: dict[str, Any] = Field(repr=False)  # whatever `download` needs
    size: int | None = None  # where the platform says


class Happening(Model):
    key: str  # the same each time that the platform repeats the event


class Said(Happening):
    type: Literal["said"] = "said"
    place: Place
    sender: Person
    id: str
    aliases: list[str] = []  # other ids by which a quote may name it
    at: float = 0  # Unix time, by the platform's clock; 0 where it gives none
    # Markdown, with each native mention of a person in its place. A mention of our app is left out, and sets `to_app`.
    words: list[str | Person] = []
    to_app: bool = False
    transcribed: bool = False  # the words are the platform's guess at speech
    media: list[Media] = []
    thread: str = ""
    quote: str = ""  # an id or an alias
    quoted: "Said | None" = None  # where the event carries it; otherwise the core asks `fetch` for one it lacks
    excerpt: str | dict[str, Any] = ""  # the part that was quoted, or whatever `excerpt` needs to find it
    reply_token: str = Field("", repr=False)  # see ReplyWindow


class Clicked(Happening):
    type: Literal["clicked"] = "clicked"
    chat: str
    sender: Person
    action: str  # as on the Button
    words: str = ""  # what was typed into the button's field
    receipt: str = ""  # for `acknowledge`, where the platform waits for a call
    reply_token: str = Field("", repr=False)


class Recalled(Happening):
    type: Literal["recalled"] = "recalled"
    chat: str
    id: str


class Reacted(Happening):
    type: Literal["reacted"] = "reacted"
    id: str
    sender: Person
    emoji: str  # one of ours: 👍 ✅ 👀 🎉 ❤️ 😂
    on: bool


class Opened(Happening):
    """Our app was added to a chat, or may speak there again."""

    type: Literal["opened"] = "opened"
    place: Place
    reply_token: str = Field("", repr=False)


class Switched(Happening):
    """The chat has allowed or forbidden unprompted messages."""

    type: Literal["switched"] = "switched"
    place: Place
    unprompted: bool
    reply_token: str = Field("", repr=False)


Event = Annotated[Said | Clicked | Recalled | Reacted | Opened | Switched, Field(discriminator="type")]
