"""Questions that a machine answers at once. They are never stored, so they may carry a key.

A call that is refused raises `Problem`.
"""

from typing import Annotated, Literal

from pydantic import Field

from gonggong.protocol.base import Model, Workspace


class CheckWorkspace(Model):
    """Refuses a directory or clone address that must not be used. Touches nothing."""

    type: Literal["check_workspace"] = "check_workspace"
    workspace: Workspace


class ListAgents(Model):
    type: Literal["list_agents"] = "list_agents"


class InstallAgent(Model):
    """Answered once the install has begun; an Inventory report tells of its end."""

    type: Literal["install_agent"] = "install_agent"
    agent: str


class SetUpAgent(Model):
    type: Literal["set_up_agent"] = "set_up_agent"
    agent: str
    provider: str
    key: str = Field(repr=False)
    base_url: str = ""
    model: str = ""


# Each is answered with the machine's Inventory as it then stands.
AgentCall = Annotated[ListAgents | InstallAgent | SetUpAgent, Field(discriminator="type")]
