"""How people first arrive: the admin by the set-up link, everyone else by an invitation."""

from typing import Any

from gonggong.accounts import actions as accounts
from gonggong.accounts.models import Invitation, User
from gonggong.bots import actions as bots
from gonggong.bots import machines, workspaces
from gonggong.bots.models import Workspace
from gonggong.groups import actions as groups
from gonggong.groups.access import memberships
from gonggong.groups.models import Group
from gonggong.protocol.calls import InstallAgent, SetUpAgent
from gonggong.system.db import writing
from gonggong.system.language import say


def first_run(token: str, admin: User, group_name: str | None, bot: dict[str, Any] | None) -> Group | None:
    """Everything that can be refused is checked before anything is made, so that the form can be sent again."""
    if not bot:
        with writing():
            accounts.register_first_admin(token, admin)
            return groups.create_group(admin, group_name) if group_name else None

    machine = machines.hosted_machine()
    agent = bots.find_agent(machine, bot["agent"])
    workspace = workspaces.checked_workspace(machine.id, **bot.get("workspace", {"kind": Workspace.Kind.EMPTY}))
    if "credentials" in bot:
        machines.ask_about_agents(machine, SetUpAgent(agent=agent.name, **bot["credentials"]))
    if agent.state == "missing":
        machines.ask_about_agents(machine, InstallAgent(agent=agent.name))  # its first run waits for this
    with writing():
        accounts.register_first_admin(token, admin)
        group = groups.create_group(admin, group_name or say("first_group_name"))
        first_bot = bots.create_bot(
            admin, name=bot["name"], machine=machine, agent=agent.name, time_zone=bot["time_zone"]
        )
        workspaces.set_workspace(bots.seat_bot(group, first_bot), workspace)
    return group


def invited_group(invitation: Invitation) -> Group | None:
    """An invitation opens a group only while its maker could still add someone there."""
    inviter = memberships(invitation.inviter).filter(group_id=invitation.group, is_admin=True).first()
    return inviter.group if inviter else None


def accept_invitation(invitation: Invitation, user: User) -> Group | None:
    with writing():
        accounts.use_invitation(invitation, user)
        if group := invited_group(invitation):
            groups.add_person(group, user, invitation.inviter)
    return group
