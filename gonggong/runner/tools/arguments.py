"""The tools as an agent sees them. Docstrings and descriptions here are read by models."""

import inspect
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from gonggong.protocol.base import MAX_TITLE
from gonggong.protocol.reports import MAX_OPTIONS, MAX_QUESTIONS, Option, Question
from gonggong.protocol.tools import ScheduleAction
from gonggong.runner.clipping import scrub
from gonggong.runner.masking import mask
from gonggong.runner.questions import MAX_QUESTION
from gonggong.runner.wire import Json

Text = Annotated[str, AfterValidator(scrub)]
Posted = Annotated[Text, AfterValidator(mask)]
Label = Annotated[str, Field(min_length=1, max_length=MAX_TITLE), AfterValidator(scrub)]


class Arguments(BaseModel):
    # A misspelt argument must be refused, or a message would go out without part of what was meant.
    model_config = ConfigDict(extra="forbid")


class SendArguments(Arguments):
    """Post an extra message to the group chat now. Your final text is posted as your reply anyway: do not send it.
    Say whom to notify, with one of mention, mention_back and no_mention."""

    text: Posted = Field("", description="Markdown")
    files: list[Text] = Field([], description="Paths of images or files. One outside your workspace needs approval")
    buttons: list[Posted] = Field([], description="Up to five answers. Whoever clicks one sends its text to you")
    mention: list[Text] = Field([], description="Names of members to notify. This starts no bot: use handoff")
    mention_back: bool = Field(False, description="Notify the person who made the request")
    no_mention: bool = Field(False, description="Notify nobody")
    top_level: bool = Field(False, description="An announcement, which needs no choice of whom to notify")


class Asked(Arguments):
    text: Annotated[str, Field(pattern=r"\S", max_length=MAX_QUESTION), AfterValidator(scrub)]
    kind: Literal["single", "multiple", "yes_no", "text"] = Field(
        "text", description="Leave it out for single if there are options, else text"
    )
    options: list[Label] = Field([], max_length=MAX_OPTIONS, description="People can always answer in their own words")

    @model_validator(mode="after")
    def _options_suit_the_kind(self) -> Self:
        if self.options and "kind" not in self.model_fields_set:
            self.kind = "single"
        if self.kind not in ("single", "multiple"):
            if self.options:
                raise ValueError(f"a {self.kind} question has no options")
        elif len(set(self.options)) < max(2, len(self.options)):
            raise ValueError("a choice needs two or more options, all different")
        return self

    def question(self) -> Question:
        return Question(text=self.text, kind=self.kind, options=[Option(label=label) for label in self.options])


class AskArguments(Arguments):
    """Ask the person who made the request, and wait for the answers, which may take many minutes. Ask only what you
    cannot find out or safely assume, and ask it all in one call."""

    questions: list[Asked] = Field(min_length=1, max_length=MAX_QUESTIONS)


class HistoryArguments(Arguments):
    """Read the group chat's earlier messages, with their ids and the paths of their attachments."""

    limit: int = Field(20, description="How many messages")
    before: Text = Field("", description="A message id: read on from there into the past")


class QuotedArguments(Arguments):
    """Read the whole of the message that the request quotes, or of any message in this group."""

    message: Text = Field("", description="A message id. Leave it out for the quoted one")


class BotsArguments(Arguments):
    """List the bots in this group, to choose one for a handoff."""


class HandOffArguments(Arguments):
    """Have another bot in this group start on a task once your turn has completed. You will not get its answer."""

    bot: Text = Field(description="Its name")
    task: Posted = Field(description="All that it needs to know: it sees neither your conversation nor your files")


class ScheduleArguments(Arguments):
    """Give yourself a task at set times, for the person who made the request, or manage such schedules. Every answer
    lists them, with the present time and the default time zone."""

    action: ScheduleAction
    number: int = Field(0, ge=0, lt=10**6, description="Which schedule, for every action but add and list")
    task: Posted = Field("", description="All that you will need to know: each firing starts a new conversation")
    cron: Text = Field("", description="Five fields, such as 0 9 * * 1-5. At most every 5 minutes")
    at: Text = Field("", description="In place of cron, one time in ISO 8601, such as 2030-01-31T09:00")
    time_zone: Text = Field("", description="An IANA name, such as Asia/Shanghai")


class SkillArguments(Arguments):
    """Read a guide to working with other bots."""

    name: Text = Field("", description="handoff or orchestration. Leave it out to list them")


TOOLS: dict[str, type[Arguments]] = {
    "send": SendArguments,
    "ask": AskArguments,
    "history": HistoryArguments,
    "quoted": QuotedArguments,
    "bots": BotsArguments,
    "handoff": HandOffArguments,
    "schedule": ScheduleArguments,
    "skill": SkillArguments,
}


def listing() -> list[Json]:
    """In the shape of MCP's tools/list."""
    tools = []
    for name, arguments in TOOLS.items():
        schema = arguments.model_json_schema()
        del schema["title"], schema["description"]
        if definitions := schema.pop("$defs", None):  # not every model's API takes a reference
            schema["properties"]["questions"]["items"] = definitions[Asked.__name__]
            del definitions[Asked.__name__]["properties"]["kind"]["default"]
        tools.append({"name": name, "description": inspect.getdoc(arguments), "inputSchema": schema})
    return tools
