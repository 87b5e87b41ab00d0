"""Handing a run to its machine."""

from django.utils import timezone

from gonggong.bots import grants, machines
from gonggong.bots.actions import change_seat
from gonggong.bots.models import Bot
from gonggong.bots.workspaces import describe
from gonggong.groups.access import memberships
from gonggong.groups.log import writing_group
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import StartRun
from gonggong.runs import queue
from gonggong.runs.actions import change_run
from gonggong.runs.ending import end_of_pause, end_run, settle_addition
from gonggong.runs.models import Addition, Run, RunState
from gonggong.runs.policy import policy_for
from gonggong.runs.prompts import Prompt, choose_background
from gonggong.runs.rules import objection
from gonggong.system.db import lock
from gonggong.system.parameters import parameters
from gonggong.usage import budgets
from gonggong.usage.models import Usage


def start_run(run_id: str) -> None:
    """Does nothing until the run's turn has come. However often this is called, each turn starts once."""
    group_id, bot_id = Run.objects.values_list("group_id", "bot_id").get(id=run_id)
    with writing_group(group_id):
        budgets.lock_limited_bots(group_id)
        lock(f"bot {bot_id}")  # its `max_runs` spans groups
        bot = Bot.objects.select_related("owner", "machine").get(id=bot_id)
        lock(f"machine {bot.machine_id}")  # and so do the turns that seats take in a directory
        places = queue.places(bot_id)
        if run_id not in places or places[run_id].waiting_for:
            return
        related = ["seat__member", "seat__workspace", "requester", "trigger", "group"]
        run = Run.objects.select_related(*related).get(id=run_id)
        run.bot = run.seat.bot = bot
        if not (run.requester.is_active and memberships(run.requester).filter(group_id=group_id).exists()):
            end_run(run, RunState.VOIDED, Reason(code="requester_left"))
        elif run.turn and _overtaken(run):
            end_run(run, RunState.STOPPED, Reason(code="pause_overtaken"))
        elif reason := objection(run.seat, run.requester) or _runs_spent(run):
            end_run(run, RunState.FAILED if reason.code == "workspace_unusable" else RunState.REFUSED, reason)
        elif machines.is_online(bot.machine_id):
            _hand_over(run)
            if len(places) > 1:
                queue.announce_places(run.seat_id)


def _overtaken(run: Run) -> bool:
    """Whether its bot has left, during a pause, the agent or the folder that it worked with."""
    then, now = run.workspace, run.seat.workspace
    same_folder = then and now and (run.machine_id, then.path) == (run.bot.machine_id, now.path)
    return not same_folder or run.usage.agent != run.bot.agent


def _runs_spent(run: Run) -> Reason | None:
    return None if run.turn else budgets.runs_spent(run.seat, run.requester)  # it was counted at its first turn


def _hand_over(run: Run) -> None:
    seat, limits, now = run.seat, parameters(run.group_id), timezone.now()
    assert seat.workspace, "a seat without one is refused"
    if seat.restart_pending and run.card.seq > seat.restart_seq and not run.scheduled:
        change_seat(seat, session="", restart_pending=False)
        grants.end_conversation(seat)
    # A paused run keeps its conversation, though the seat may have gone on to another.
    apart = run.scheduled or run.session not in ("", seat.session)
    session = run.session if apart else seat.session

    prompt = Prompt(run)
    requests = [run.request]
    if not run.command:
        prompt.introduce()
        if not run.scheduled:
            run.background = prompt.add_background(*choose_background(run, limits["background_messages"]))
        if run.turn:
            prompt.announce_resumption()
        prompt.add_request()
    for taken in run.taken_additions() if run.turn and not run.command else []:
        prompt.add_message(taken.message)
        requests.append(taken.request)
    for collected in run.additions.filter(state=Addition.State.PENDING):
        prompt.add_message(collected.message)
        requests.append(collected.request)
        settle_addition(collected, Addition.State.TAKEN)

    order = {
        "run": run.id,
        "turn": run.turn,
        "last_report": run.last_report,
        "first_part": run.reply_part + 1 if run.turn else 0,
        "seat": seat.id,
        "agent": run.bot.agent,
        "model": run.model or run.bot.model,
        "workspace": describe(seat.workspace),
        "session": session,
        "context": prompt.blocks,
        "files": prompt.files,
        "recap": prompt.recap() if seat.session else "",
        "request": "\n\n".join(requests),
        "policy": policy_for(run),
        "command": run.command,
        "language": run.group.language,
        "skills": run.bot.skills,
        "idle_seconds": limits["agent_idle_seconds"],
        "stall_seconds": limits["stall_seconds"],
        "command_stall_seconds": limits["command_stall_seconds"],
    }
    if apart:  # in an agent of its own, so that even one that cannot resume keeps the group's conversation
        order |= {"seat": f"{seat.id}-apart", "recap": "", "idle_seconds": 0}
    machines.send_order(run.bot.machine_id, StartRun.model_validate(order))
    where = {"machine": run.bot.machine, "workspace": seat.workspace, "unreachable_since": None}
    times = {"started_at": run.started_at or now, "active_at": now, **end_of_pause(run, now)}
    change_run(run, state=RunState.RUNNING, background=run.background, session=session, apart=apart, **times, **where)
    if run.turn:
        budgets.note_resumed(run.bot, run.usage)
        return
    whose = {"bot": run.bot, "requester": run.requester, "group": run.group}
    Usage.objects.create(run=run, agent=run.bot.agent, model=run.bot.model, started_at=now, **whose)
