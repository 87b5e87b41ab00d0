"""What a machine tells the server. Text in a report holds no NUL and no lone surrogate."""

from typing import Annotated, Literal

from pydantic import Field

from gonggong.protocol.base import AgentCommand, AgentInfo, Model, ProviderInfo, Reason
from gonggong.protocol.changes import DiffSummary, FileChange
from gonggong.protocol.policy import Scope
from gonggong.protocol.usage import Used

MAX_QUESTIONS = 4
MAX_OPTIONS = 20
LIMITED = "agent_limited"  # the reason of a turn that met its provider's usage or rate limit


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
    key: str  # unique in the run, among questions too
    kind: str  # an ACP tool kind ("switch_mode" is a plan), or "send_file"
    title: str
    preview: str  # the command, the diff, the plan, or the tool's input
    truncated: bool = False  # never for a command: one too long to show is refused
    why: Reason | None = None
    dangerous: bool = False
    scope: Scope | None = None  # None: it is not ordinary, so no grant can cover it


class Option(Model):
    label: str
    description: str = ""


class Question(Model):
    text: str
    kind: Literal["single", "multiple", "yes_no", "text"]
    options: list[Option] = Field([], max_length=MAX_OPTIONS)  # of "single" and "multiple"


class QuestionsAsked(Model):
    type: Literal["questions_asked"] = "questions_asked"
    key: str
    questions: list[Question] = Field(min_length=1, max_length=MAX_QUESTIONS)


class PermissionWithdrawn(Model):
    """Takes back a request for permission, or questions."""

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
    """A turn's last report. Only a pause gives a run another turn. Its reply is what the Text reports add up to."""

    type: Literal["ended"] = "ended"
    state: Literal["completed", "failed", "stopped"]
    reason: Reason | None = None
    resets_at: float | None = Field(None, allow_inf_nan=False)  # with the reason LIMITED, in Unix time, if it is known
    branch: str = ""  # where the workspace stands now
    commit: str = ""
    uncommitted: bool = False  # whether it holds changes beyond that commit; looked at only where a handoff may follow
    terminal: str = ""  # the command that carries on its conversation there


RunEvent = Annotated[
    SessionOpened
    | Text
    | StepChanged
    | PlanChanged
    | ContextUsed
    | Used
    | PermissionAsked
    | QuestionsAsked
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


class DiffReport(Model):
    """A part of a run's true diff, in the order of its paths. The last part has the summary.

    All come before the run's Ended, unless the machine was killed during the run: then they come at its next start.
    """

    type: Literal["diff"] = "diff"
    run: str
    turn: int = 0  # a later one's diff covers the whole run, and replaces this
    files: list[FileChange] = []
    summary: DiffSummary | None = None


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


Report = Annotated[RunReport | DiffReport | WorkspaceReport | Inventory, Field(discriminator="type")]
