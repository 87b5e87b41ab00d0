"""The tools as an agent sees them. Docstrings and descriptions here are read by models."""

import inspect
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from gonggong.runner.clipping import scrub
from gonggong.runner.wire import Json

Text = Annotated[str, AfterValidator(scrub)]


class Arguments(BaseModel):
    # A misspelt argument must be refused, or a message would go out without part of what was meant.
    model_config = ConfigDict(extra="forbid")


class SendArguments(Arguments):
    """Post an extra message to the group chat now. Your final text is posted as your reply anyway: do not send it.
    Say whom to notify, with one of mention, mention_back and no_mention."""

    text: Text = Field("", description="Markdown")
    files: list[Text] = Field([], description="Paths of images or other files in your workspace")
    buttons: list[Text] = Field([], description="Up to five answers. Whoever clicks one sends its text to you")
    mention: list[Text] = Field([], description="Names of members to notify. This starts no bot: use handoff")
    mention_back: bool = Field(False, description="Notify the person who made the request")
    no_mention: bool = Field(False, description="Notify nobody")
    top_level: bool = Field(False, description="An announcement, which needs no choice of whom to notify")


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
    task: Text = Field(description="All that it needs to know: it sees neither your conversation nor your files")


class SkillArguments(Arguments):
    """Read a guide to working with other bots."""

    name: Text = Field("", description="handoff or orchestration. Leave it out to list them")


TOOLS: dict[str, type[Arguments]] = {
    "send": SendArguments,
    "history": HistoryArguments,
    "quoted": QuotedArguments,
    "bots": BotsArguments,
    "handoff": HandOffArguments,
    "skill": SkillArguments,
}


def listing() -> list[Json]:
    """In the shape of MCP's tools/list."""
    tools = []
    for name, arguments in TOOLS.items():
        schema = arguments.model_json_schema()
        del schema["title"], schema["description"]
        tools.append({"name": name, "description": inspect.getdoc(arguments), "inputSchema": schema})
    return tools
