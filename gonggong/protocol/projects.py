"""What a machine finds in an owner's projects."""

from typing import Literal

from pydantic import AwareDatetime, Field

from gonggong.protocol.base import MAX_TITLE, Model

MAX_PROJECTS = 100  # in one call
MAX_SESSIONS = 500
MAX_HITS = 50
MAX_SESSION_ID = 200
MAX_PATH = 1000


class Session(Model):
    """One of an agent's conversations, wherever it was begun."""

    id: str = Field(max_length=MAX_SESSION_ID)
    workspace: str
    title: str = Field(max_length=MAX_TITLE)
    updated_at: AwareDatetime | None = None


class Sessions(Model):
    type: Literal["sessions"] = "sessions"
    sessions: list[Session] = Field(max_length=MAX_SESSIONS)
    whole: bool  # False when a limit was reached


class Hit(Model):
    workspace: str
    path: str = Field(max_length=MAX_PATH)
    line: int
    text: str = Field(max_length=MAX_TITLE)


class Hits(Model):
    type: Literal["hits"] = "hits"
    hits: list[Hit] = Field(max_length=MAX_HITS)
    whole: bool
