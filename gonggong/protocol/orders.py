"""What the server tells a machine. Obeying an order twice changes nothing."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated, Literal

from pydantic import Field

from gonggong.protocol.base import File, Model, Workspace
from gonggong.protocol.policy import Policy


class StartRun(Model):
    type: Literal["start_run"] = "start_run"
    run: str
    turn: int = 0  # how often it has paused. Each turn has an order, and the next two say where the last one left off
    last_report: int = 0
    first_part: int = 0
    seat: str
    agent: str
    model: str = ""  # empty: the agent's own choice
    workspace: Workspace
    session: str = ""  # the conversation to carry on; empty starts a new one
    context: list[str] = []  # text blocks that go before the request
    recap: str = ""  # recent history, sent first only when `session` turns out to be lost
    request: str
    files: list[File] = []
    policy: Policy = Policy()
    # "agent": the request is one of the agent's own commands. "compact": whichever of them compacts the conversation.
    # Either is the prompt's only block.
    command: Literal["", "agent", "compact"] = ""
    language: Literal["en", "zh"] = "en"  # of the guidance on the bot's tools
    skills: Literal["prompt", "global", "off"] = "prompt"
    idle_seconds: float = 600  # how long the agent stays warm after this turn
    stall_seconds: float = 600  # silence that ends the run; waiting for a person does not count
    command_stall_seconds: float = 3600  # the same while a tool call is open

    def new_keys(self) -> Iterator[str]:
        """For steps or asks. No earlier turn of the run has used them."""
        return (f"{self.turn}.{number}" if self.turn else str(number) for number in count(1))


class StartEarly(Model):
    """Someone is writing a request: have the agent ready, with no prompt. A machine is free to ignore it."""

    type: Literal["start_early"] = "start_early"
    seat: str
    agent: str
    model: str
    workspace: Workspace
    session: str
    language: Literal["en", "zh"]
    skills: Literal["prompt", "global", "off"]
    idle_seconds: float  # how long it waits for that request


class Append(Model):
    """More words for a live run. The server queues as a new run whatever the run has not taken when it ends."""

    type: Literal["append"] = "append"
    run: str
    key: str
    steer: bool = False  # let the current step finish, by the agent's own steering; otherwise interrupt it
    context: list[str] = []
    request: str
    files: list[File] = []


class StopRun(Model):
    type: Literal["stop_run"] = "stop_run"
    run: str


class Decide(Model):
    type: Literal["decide"] = "decide"
    run: str
    key: str
    allow: bool


class SetPolicy(Model):
    """For a live run's next actions. A request that is already waiting still needs its own decision."""

    type: Literal["set_policy"] = "set_policy"
    run: str
    policy: Policy


class Answer(Model):
    type: Literal["answer"] = "answer"
    run: str
    key: str
    # For each question: the labels chosen ("yes" or "no" for that kind), or a person's own words; None once time is up.
    answers: list[list[str] | None]


class PrepareWorkspace(Model):
    type: Literal["prepare_workspace"] = "prepare_workspace"
    workspace: Workspace


class CancelWorkspace(Model):
    """Give up a preparation. One that has already finished keeps its files."""

    type: Literal["cancel_workspace"] = "cancel_workspace"
    workspace: str


class ReleaseSeat(Model):
    """The bot has left the group: stop its agent, and keep its files."""

    type: Literal["release_seat"] = "release_seat"
    seat: str


Order = Annotated[
    StartRun
    | StartEarly
    | Append
    | StopRun
    | Decide
    | SetPolicy
    | Answer
    | PrepareWorkspace
    | CancelWorkspace
    | ReleaseSeat,
    Field(discriminator="type"),
]
