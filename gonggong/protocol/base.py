"""Shapes that orders, reports and calls share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

# In characters. They keep any one event inside a WebSocket message of 1 MiB.
MAX_REPLY = 100_000
MAX_DETAIL = 50_000
MAX_PREVIEW = 150_000
MAX_TITLE = 300

ATTACHMENTS = ".gonggong/attachments"


class Model(BaseModel):
    """Unknown fields are ignored, so that either side can be the newer one."""

    model_config = ConfigDict(frozen=True)


class Reason(Model):
    """Why something happened. The server words it for each reader, from `system/wording/`."""

    code: str
    params: dict[str, str] = {}


class Problem(Exception):
    """A failure that a person can act on."""

    def __init__(self, code: str, /, **params: str) -> None:
        super().__init__(code, params)
        self.reason = Reason(code=code, params=params)


class Workspace(Model):
    id: str  # new each time a workspace is set; names the folder of a managed one
    kind: Literal["empty", "clone", "directory"]
    url: str = ""
    path: str = ""


class File(Model):
    """An attachment that the agent is to find in its workspace."""

    id: str
    name: str
    size: int
    image_type: str = ""  # when set, an upright, reduced copy of this type also goes into the prompt

    @property
    def path(self) -> str:
        """Relative to the workspace. A folder for each, so that files of one name keep it."""
        return f"{ATTACHMENTS}/{self.id}/{self.name}"


class AgentCommand(Model):
    name: str  # without its slash
    description: str = ""


class AgentInfo(Model):
    name: str
    label: str
    source: Literal["builtin", "catalogue", "custom"]
    state: Literal["missing", "installing", "installed"]
    version: str = ""  # the pinned one while it is missing
    installable: bool = False
    signed_in: bool | None = None  # None: it needs no sign-in, or we cannot tell
    providers: list[str] = []  # names of the providers that it can be set up with
    provider: str = ""  # the one that it is set up with
    model: str = ""  # the model that it was set up with
    unasked: Reason | None = None  # what it does without asking us
    problem: Reason | None = None  # why it cannot be installed, or why the last install failed


class ProviderInfo(Model):
    name: str
    label: str
    base_url: str = ""  # empty: the person must give one
    model: str = ""  # the default; empty with no base_url: the person must give one
