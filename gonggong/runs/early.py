"""Starting a bot's agent while someone is still writing to it."""

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import PendingOrder, Seat, Workspace
from gonggong.bots.workspaces import describe
from gonggong.protocol.orders import StartEarly
from gonggong.runs.models import ACTIVE
from gonggong.runs.rules import objection
from gonggong.system.parameters import parameters

MAX_SECONDS = 120


def start_early(seat: Seat, writer: User) -> bool:
    """Whether its machine has been asked. The caller holds the group's lock."""
    bot, workspace = seat.bot, seat.workspace
    if objection(seat, writer) or not workspace or workspace.state != Workspace.State.READY:
        return False
    if not machines.is_online(bot.machine_id) or seat.runs.filter(state__in=ACTIVE).exists():
        return False
    order = {
        "seat": seat.id,
        "agent": bot.agent,
        "model": bot.model,
        "workspace": describe(workspace),
        "session": "" if seat.restart_pending else seat.session,
        "language": seat.group.language,
        "skills": bot.skills,
        "idle_seconds": min(MAX_SECONDS, parameters(seat.group_id)["agent_idle_seconds"]),
    }
    if not PendingOrder.objects.filter(machine=bot.machine, body__type="start_early", body__seat=seat.id).exists():
        machines.send_order(bot.machine_id, StartEarly.model_validate(order))
    return True
