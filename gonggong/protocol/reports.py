"""What a machine tells the server. Text in a report holds no NUL and no lone surrogate."""

from typing import Annotated, Literal

from pydantic import Field

from gonggong.protocol.base import AgentCommand, AgentInfo, Model, ProviderInfo, Reason


class Change(Model):
    path: str
    patch: str  # unified diff


class Step(Model):
    """One piece of a run's process, whole. A later report with the same key replaces it."""

    key: str
    # "thought", "text" (words that a tool call followed), or an ACP tool kind: read, edit, execute, ...
    kind: str
    status: Literal["running", "completed", "failed"]
    title: str = ""
    command: str = ""
    paths: list[str] = []
    output: str = ""  # also the words of a thought or a text
    exit_code: int | None = None
    changes: list[Change] = []


class PlanEntry(Model):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class SessionOpened(Model):
    """The conversation has an id other than the one that the order named."""

    type: Literal["session"] = "session"
    session: str


class Text(Model):
    """Replaces the reply from `offset`, in code points. Words after a tool call open the next part at 0."""

    type: Literal["text"] = "text"
    part: int
    offset: int
    text: str


class StepChanged(Model):
    type: Literal["step"] = "step"
    step: Step


class PlanChanged(Model):
    type: Literal["plan"] = "plan"
    entries: list[PlanEntry]


class ContextUsed(Model):
    type: Literal["context"] = "context"
    used: int
    size: int


class PermissionAsked(Model):
    type: Literal["permission_asked"] = "permission_asked"
    key: str  # unique in the run
    kind: str  # an ACP tool kind
    title: str
    preview: str  # the command, the diff, or the tool's input


class PermissionWithdrawn(Model):
    type: Literal["permission_withdrawn"] = "permission_withdrawn"
    key: str


class Noticed(Model):
    """Something that the card should say, though the run goes on."""

    type: Literal["notice"] = "notice"
    notice: Reason


class AppendSettled(Model):
    """Taken: the agent has gone on working since it was given the words. Otherwise it cannot be steered."""

    type: Literal["append_settled"] = "append_settled"
    key: str
    taken: bool


class Abilities(Model):
    """What the seat's agent offers. Sent in its first turn, and when that changes."""

    type: Literal["abilities"] = "abilities"
    steering: bool
    commands: list[AgentCommand] = []


class Ended(Model):
    """A run's last report. Its reply is what the Text reports add up to."""

    type: Literal["ended"] = "ended"
    state: Literal["completed", "failed", "stopped"]
    reason: Reason | None = None
    branch: str = ""  # where the workspace stands now
    commit: str = ""
    uncommitted: bool = False  # whether it holds changes beyond that commit; looked at only after a handoff


RunEvent = Annotated[
    SessionOpened
    | Text
    | StepChanged
    | PlanChanged
    | ContextUsed
    | PermissionAsked
    | PermissionWithdrawn
    | Noticed
    | AppendSettled
    | Abilities
    | Ended,
    Field(discriminator="type"),
]


class RunReport(Model):
    type: Literal["run"] = "run"
    run: str
    number: int  # from 1, without gaps
    event: RunEvent


class WorkspaceReport(Model):
    type: Literal["workspace"] = "workspace"
    workspace: str
    state: Literal["preparing", "ready", "failed"]
    progress: int | None = None  # percent
    path: str = ""
    branch: str = ""
    reason: Reason | None = None


class Inventory(Model):
    """The machine's agents. Sent at its start and whenever they change."""

    type: Literal["inventory"] = "inventory"
    agents: list[AgentInfo]
    providers: list[ProviderInfo]
    problem: Reason | None = None  # a mistake in machine.toml


Report = Annotated[RunReport | WorkspaceReport | Inventory, Field(discriminator="type")]
