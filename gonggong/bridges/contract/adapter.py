"""An adapter speaks one platform's protocol for one connection. It holds no rule about who may do what."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import httpx

from gonggong.bridges.contract.events import Event, Media, Place, Said
from gonggong.bridges.contract.failures import Failure
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.protocol.base import Model, Reason

MEBIBYTE = 1024 * 1024


@dataclass(frozen=True)
class ReplyWindow:
    """Each event's `reply_token` pays for so many sends within so long."""

    seconds: float
    count: int
    newest_only: bool = False  # a new token voids the last
    unprompted: bool = False  # the platform may take a send without one


@dataclass(frozen=True)
class Abilities:
    """For one kind of chat."""

    max_text: int  # of a post's `text` or `verbatim`, by `measure`, with room left for its other fields
    measure: Callable[[str], int] = len  # in the platform's unit, once escaped
    max_tables: int | None = None
    max_upload: int = 20 * MEBIBYTE
    max_download: int = 20 * MEBIBYTE
    max_downloads: int = 8  # files of one message
    max_download_total: int = 32 * MEBIBYTE
    buttons: int = 0  # how many fit on a post
    max_label: int = 40  # of a button, in characters
    fields: bool = False  # a button can submit text
    edits: bool = False  # of any post
    streaming: bool = False  # of a live post, through `edit`; the last one has `live` off
    quotes: bool = False
    recalls: bool = False
    reactions: bool = False
    local_ids: bool = False  # a person's id holds only in the chat where it was seen
    typing_seconds: float = 0  # how often to repeat `show_typing`; 0: it has none
    pause: float = 0  # between calls for one chat
    repeats_dropped_for: float = 0  # seconds in which a repeated envelope makes no second message
    repeats_need_ticket: bool = False
    burst_seconds: float = 0  # files come without words, so they wait this long for some
    window: ReplyWindow | None = None


class Credentials(Model):
    """Stored encrypted. Its fields are those of `POST /connections`; mark each secret with `Field(repr=False)`."""

    @property
    @abstractmethod
    def account(self) -> str:
        """Names what they sign in to. Shown to people, and unique on a platform."""

    @property
    def person(self) -> str:
        """The id of the one person whom a personal connection serves."""
        return ""


C = TypeVar("C", bound=Credentials)


@dataclass(frozen=True)
class Scanned(Generic[C]):
    credentials: C
    scanner: str = ""  # the id of the person who scanned
    platform: str = ""  # where it turned out to be a sister platform's account


@dataclass(frozen=True)
class WebhookAnswer:
    """The core stores the events, and only then answers."""

    body: dict[str, Any]
    events: Sequence[Event] = ()
    status: int = 200


@dataclass(frozen=True)
class Checkup:
    problems: list[Reason] = field(default_factory=list)  # each names its fix
    name: str = ""  # the app's own
    invite_url: str = ""  # adds the app to a chat; shown as a QR code


class Host(Protocol):
    """The core, as a running adapter sees it."""

    @property
    def memory(self) -> Mapping[str, Any]:
        """What it last stored, such as a cursor. Encrypted, and cleared when the credentials change."""

    async def store(self, events: Sequence[Event], memory: Mapping[str, Any] | None = None) -> None:
        """One transaction. Acknowledge events once it has returned; repeats are dropped."""

    async def online(self, problem: Reason | None = None) -> None:
        """Events are coming in. With a problem, such as a missing scope, the connection shows as degraded."""

    async def last_heard(self) -> dict[Place, float]:
        """Each linked chat, with the Unix time from which to read its history after a gap."""


class Scanner(Protocol):
    """The page on which someone waits to scan."""

    async def show(self, url: str) -> None:
        """As a QR code."""

    async def tell(self, progress: Reason) -> None: ...

    async def ask_pin(self, prompt: Reason) -> str: ...


class Adapter(ABC, Generic[C]):
    """Every call fails only with a Failure. One whose ability is not declared is never made."""

    credentials_type: ClassVar[type[Credentials]]
    personal: ClassVar[bool] = False  # a connection is one person's chat, so any member may bind their own

    def __init__(self, platform: str, credentials: C, http: httpx.AsyncClient) -> None:
        """Does no I/O. `http` is shared by all connections, and follows no redirects."""
        self.platform, self.credentials, self.http = platform, credentials, http

    @classmethod
    @abstractmethod
    def abilities(cls, kind: str) -> Abilities:
        """In a `direct` or a `group` chat."""

    @classmethod
    @abstractmethod
    async def scan(cls, platform: str, http: httpx.AsyncClient, scanner: Scanner) -> Scanned[C]:
        """Raises SignedOut when nobody has scanned in time."""

    @abstractmethod
    async def check(self) -> Checkup:
        """May run beside `listen`, in another process, and must not disturb it."""

    @abstractmethod
    async def listen(self, host: Host) -> None:
        """One connection's life: until it is cancelled, or raises TryLater to be called again."""

    @classmethod
    def read_webhook(
        cls, credentials: C, headers: Mapping[str, str], body: bytes, memory: Mapping[str, Any]
    ) -> WebhookAnswer:
        """Does no I/O. Header names are in lower case, and `memory` is the Host's."""
        return WebhookAnswer({}, status=404)

    async def acknowledge(self, receipt: str) -> None:
        """Of a click that came by webhook, as soon as it is stored."""
        raise Failure("im_not_supported")

    async def prepare(self, place: Place, post: Post) -> dict[str, Any]:
        """Work that nobody sees, such as an upload. Its JSON is stored, so that a retry sends the same thing."""
        return {}

    @abstractmethod
    async def send(self, envelope: Envelope, post: Post) -> Sent:
        """On a retry the post may have moved on. Send what was prepared: an edit follows."""

    @abstractmethod
    def download(self, media: Media) -> AsyncGenerator[bytes, None]:
        """From the platform's own hosts only. The core closes it at its limits of size and time."""

    async def edit(self, envelope: Envelope, sent: Sent, post: Post) -> Sent:
        """In the envelope that it was sent in.

        After a Failure a live post is left as it is, and the last edit's answer goes as a new message.
        """
        raise Failure("im_not_supported")

    async def recall(self, place: Place, message_id: str) -> None:
        raise Failure("im_not_supported")

    async def react(self, message_id: str, emoji: str) -> str:
        """Returns what `unreact` needs."""
        raise Failure("im_not_supported")

    async def unreact(self, message_id: str, reaction: str) -> None:
        raise Failure("im_not_supported")

    async def show_typing(self, envelope: Envelope) -> None:
        """Spends no ticket."""
        raise Failure("im_not_supported")

    async def fetch(self, place: Place, message_id: str) -> Said | None:
        return None

    def excerpt(self, locator: dict[str, Any], whole: str) -> str:
        """The part of `whole` that a partial quote means; empty for all of it."""
        return ""

    async def person_name(self, place: Place, person_id: str) -> str:
        return ""

    async def chat_name(self, place: Place) -> str:
        return ""
