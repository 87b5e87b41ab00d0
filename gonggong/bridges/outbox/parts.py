"""The platform messages that make up one delivery, and what must be done next to bring them up to date."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gonggong.bridges.contract.adapter import Abilities
from gonggong.bridges.contract.posts import Post, Upload
from gonggong.protocol.base import Model, Reason

RICH, PLAIN, FILE = range(3)
RETIRED = "~"  # after a slot's name: the card that stood there, until its answer had to go as a new message
PROGRESS = "progress"  # the slot of the one short line, where cards cannot be edited; with a number, of a pause
WHOLE = "whole"  # the slot of the file that holds a text too long for messages


class Part(Model):
    state: Literal["new", "trying", "sent", "failed", "unknown", "recalled"] = "new"
    round: int = 0  # part of its key, so that a deliberate second message is not dropped as a repeat
    style: int = RICH
    shows: str = ""  # the fingerprint of what the platform has
    live: bool = False
    frozen: bool = False  # no more progress
    reason: Reason | None = None

    tried_at: float = 0
    token: int | None = None  # the ReplyToken that paid
    ticket: str = ""  # sealed
    prepared: str = ""  # sealed
    id: str = ""
    handle: str = ""  # sealed

    def but(self, **changes: Any) -> "Part":
        return self.model_copy(update=changes)

    def afresh(self, style: int = RICH) -> "Part":
        return Part(round=self.round + 1, style=style)


@dataclass(frozen=True)
class Step:
    verb: Literal["send", "edit", "recall", "react", "unreact", "type"]
    slot: str
    part: Part
    post: Post = field(default_factory=Post)


def read_parts(stored: dict[str, Any]) -> dict[str, Part]:
    return {slot: Part.model_validate(part) for slot, part in stored.items()}


def unsent(stored: dict[str, Any]) -> bool:
    return all(part.state == "new" for slot, part in read_parts(stored).items() if not slot.startswith(PROGRESS))


def fingerprint(post: Post) -> str:
    return hashlib.sha256(repr(post).encode()).hexdigest()[:16]


def next_step(posts: dict[str, Post], parts: dict[str, Part], abilities: Abilities) -> Step | None:
    for slot, post in posts.items():
        part = parts.get(slot, Part())
        if part.live and not post.live and part.state in ("failed", "unknown"):
            part = part.afresh()  # the answer has a try of its own
        if part.state in ("new", "trying"):
            return Step("send", slot, part, _styled(post, part.style))
        editable = part.style == RICH and (abilities.edits or part.live) and not post.upload
        if part.state == "sent" and editable and part.shows != fingerprint(post) and not (post.live and part.frozen):
            return Step("edit", slot, part, post)
    return None


def _styled(post: Post, style: int) -> Post:
    if style == FILE:
        words = "\n\n".join(filter(None, [post.status, post.text, post.verbatim, post.footer]))
        return Post(upload=Upload(f"{post.author or 'message'}.md".replace("/", "_"), words.encode()))
    return replace(post, plain=True, buttons=()) if style == PLAIN else post


def next_recall(parts: dict[str, Part], abilities: Abilities) -> Step | None:
    shown = ((slot, part) for slot, part in parts.items() if part.state == "sent" and part.id and abilities.recalls)
    return next((Step("recall", slot, part) for slot, part in shown), None)


def next_reaction(wanted: set[str], parts: dict[str, Part]) -> Step | None:
    """Each slot is an emoji."""
    shown = {emoji for emoji, part in parts.items() if part.state != "recalled"}
    if emoji := min(wanted - shown, default=None):
        return Step("react", emoji, Part())
    if emoji := min(shown - wanted, default=None):
        return Step("unreact", emoji, parts[emoji])
    return None
