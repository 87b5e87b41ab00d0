"""What a running bot may ask of the server. The live run is the credential, so no call names a group or a bot."""

from typing import Annotated, BinaryIO, Literal, Protocol

from pydantic import Field

from gonggong.protocol.base import File, Model


class Send(Model):
    type: Literal["send"] = "send"
    text: str = ""
    files: list[str] = []  # ids from `Server.upload`
    buttons: list[str] = []  # each shows its text, and sends it as whoever clicks
    mention: list[str] = []  # members' names
    mention_back: bool = False
    no_mention: bool = False
    top_level: bool = False
    key: str  # a repeat sends nothing


class History(Model):
    type: Literal["history"] = "history"
    limit: int = 20
    before: str = ""  # a message id


class Quoted(Model):
    type: Literal["quoted"] = "quoted"
    message: str = ""  # empty: the one that the request quotes


class Bots(Model):
    type: Literal["bots"] = "bots"


class HandOff(Model):
    type: Literal["handoff"] = "handoff"
    bot: str  # a name
    task: str


ScheduleAction = Literal["add", "list", "change", "pause", "resume", "run", "delete"]


class Scheduling(Model):
    type: Literal["schedule"] = "schedule"
    action: ScheduleAction
    number: int = Field(0, ge=0, lt=10**6)
    task: str = ""
    cron: str = ""
    at: str = ""
    time_zone: str = ""


ToolCall = Annotated[Send | History | Quoted | Bots | HandOff | Scheduling, Field(discriminator="type")]


class ToolAnswer(Model):
    ok: bool = True
    text: str  # for the agent, in the group's language; a refusal says what to do instead
    code: str = ""  # of a refusal
    id: str = ""  # of an upload
    files: list[File] = []  # to put in the workspace first, since the text names their paths


class Server(Protocol):
    """What a runner may ask of its server on behalf of a live run."""

    async def use_tool(self, run: str, call: ToolCall) -> ToolAnswer: ...

    async def upload(self, run: str, name: str, content: BinaryIO) -> ToolAnswer: ...

    async def download(self, run: str, file: str, target: BinaryIO, *, as_image: bool = False) -> None:
        """Streams the original, or its reduced copy. Raises `Problem` when it is gone, as after a recall."""
