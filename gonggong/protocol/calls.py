"""Questions that a machine answers at once. They are never stored, so they may carry a key.

A call that is refused raises `Problem`.
"""

from typing import Annotated, Generic, Literal, TypeVar, cast

from pydantic import Field

from gonggong.protocol.base import Model, Workspace
from gonggong.protocol.changes import Changes, FileContent, Folder, Undone
from gonggong.protocol.projects import Hits, Sessions
from gonggong.protocol.reports import Inventory

A = TypeVar("A", bound=Model)


class Call(Model, Generic[A]):
    """`A` is what it is answered with."""

    @classmethod
    def answered_with(cls) -> type[A]:
        (parent,) = cls.__bases__
        return cast(type[A], cast(type[Model], parent).__pydantic_generic_metadata__["args"][0])


class Done(Model):
    type: Literal["done"] = "done"


class CheckWorkspace(Call[Done]):
    """Refuses a directory or clone address that must not be used. Touches nothing."""

    type: Literal["check_workspace"] = "check_workspace"
    workspace: Workspace


class ListAgents(Call[Inventory]):
    type: Literal["list_agents"] = "list_agents"


class InstallAgent(Call[Inventory]):
    """Answered once the install has begun; an Inventory report tells of its end."""

    type: Literal["install_agent"] = "install_agent"
    agent: str


class SetUpAgent(Call[Inventory]):
    type: Literal["set_up_agent"] = "set_up_agent"
    agent: str
    provider: str
    key: str = Field(repr=False)
    base_url: str = ""
    model: str = ""


class ReadChanges(Call[Changes]):
    """The workspace as it stands, untracked files included: against HEAD, or where it left the base branch."""

    type: Literal["read_changes"] = "read_changes"
    workspace: Workspace
    against: Literal["head", "base"]


class ListFolder(Call[Folder]):
    """Raises `file_not_found` alike for what is missing, hidden from this reader or outside."""

    type: Literal["list_folder"] = "list_folder"
    workspace: Workspace
    path: str = ""
    for_owner: bool = False  # who alone sees ignored files and .git


class ReadFile(Call[FileContent]):
    """Raises `file_not_found` as ListFolder does."""

    type: Literal["read_file"] = "read_file"
    workspace: Workspace
    path: str
    for_owner: bool = False


class UndoRun(Call[Undone]):
    """A repeat changes nothing. Raises `workspace_busy` beside a live run, and `snapshot_gone`."""

    type: Literal["undo_run"] = "undo_run"
    workspace: Workspace
    run: str


class FolderSize(Model):
    path: str
    size: int  # bytes, like the disk's
    whole: bool  # False when time ran out, so that it is at least this large


class Disk(Model):
    type: Literal["disk"] = "disk"
    free: int
    total: int
    workspaces: list[FolderSize]


class MeasureDisk(Call[Disk]):
    """Only the workspaces that gonggong made are measured, in use or not."""

    type: Literal["measure_disk"] = "measure_disk"


class Located(Model):
    type: Literal["located"] = "located"
    path: str = Field(max_length=4096)  # with its symlinks resolved
    branch: str = Field(max_length=4096)


class LocateWorkspace(Call[Located]):
    """Refuses as CheckWorkspace does."""

    type: Literal["locate_workspace"] = "locate_workspace"
    workspace: Workspace


class ListSessions(Call[Sessions]):
    """The agent's conversations in these workspaces. One whose folder is gone is passed over."""

    type: Literal["list_sessions"] = "list_sessions"
    agent: str
    model: str = ""
    workspaces: list[Workspace]


class SearchFiles(Call[Hits]):
    type: Literal["search_files"] = "search_files"
    query: str  # one line of plain text
    workspaces: list[Workspace]


AnyCall = Annotated[
    CheckWorkspace
    | ListAgents
    | InstallAgent
    | SetUpAgent
    | ReadChanges
    | ListFolder
    | ReadFile
    | UndoRun
    | MeasureDisk
    | LocateWorkspace
    | ListSessions
    | SearchFiles,
    Field(discriminator="type"),
]
