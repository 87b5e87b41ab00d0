"""Checks of what does the work: agents, machines and bots."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from gonggong.bots.machines import online
from gonggong.bots.models import Bot, Machine
from gonggong.operations.doctor.findings import Finding, failure, fine, warning
from gonggong.protocol.base import AgentInfo, Problem, Reason
from gonggong.protocol.reports import Inventory
from gonggong.runner.agents import Agents
from gonggong.runner.conversation import Conversation
from gonggong.runner.processes import Mark
from gonggong.runs.models import WAITING, Run
from gonggong.system.language import say_reason


def agents(deep: bool) -> Iterator[Finding]:
    """Those of this data folder."""
    machine = Agents(settings.DATA, changed=lambda: None)
    inventory = machine.inventory()
    if inventory.problem:
        yield failure(_said(inventory.problem), "Correct that file. No restart is needed.")
        return
    for info in inventory.agents:
        if info.state == "installed" or info.source == "custom" or info.provider:
            yield _agent(machine, info, deep)


def _agent(machine: Agents, info: AgentInfo, deep: bool) -> Finding:
    own = f"Correct [agents.{info.name}] in {settings.DATA / 'machine.toml'}."
    fix = f"gonggong agents install {info.name}" if info.installable else own
    if info.state == "missing":
        return failure(_said(info.problem) if info.problem else f"{info.name} is not installed.", fix)
    if deep:
        try:
            asyncio.run(_greet(machine, info.name))
        except Problem as problem:
            return failure(f"{info.name} does not start. {_said(problem.reason)}", fix)
    if info.signed_in is False:
        return warning(f"{info.name} has no key or login.", f"gonggong agents setup {info.name}")
    return fine(f"{info.name} starts and speaks ACP." if deep else f"{info.name} is installed.")


async def _greet(machine: Agents, name: str) -> None:
    """No model is called. The mark is the scratch folder's, so that the server's own agents are left alone."""
    with TemporaryDirectory() as scratch:
        mark = Mark.of_folder(Path(scratch)).branch()
        conversation = Conversation(await machine.launch(name, ""), Path(scratch), mark, {}, [])
        try:
            await conversation.start()
        finally:
            await conversation.end()


def machines(deep: bool) -> Iterator[Finding]:
    connected = set(online())
    if not any(machine.kind == Machine.Kind.HOSTED for machine in connected):
        start = "gonggong worker" if settings.SCALED else "gonggong serve"
        yield warning("No hosted machine is online, so nothing runs.", f"Start `{start}`.")
    for machine in Machine.objects.filter(revoked=False).select_related("owner").order_by("id"):
        name = f"{machine.name} ({machine.owner.username})" if machine.owner else machine.name
        if machine in connected:
            yield fine(f"{name} is online.")
        elif side := machine.side_to_upgrade:
            fix = "Paste a new command from “Bind a machine” on it." if side == "machine" else "Upgrade this server."
            yield failure(f"{name} speaks another version of the protocol.", fix)
        elif machine.owner or connected:
            waiting = Run.objects.filter(state__in=WAITING, bot__machine=machine).count()
            text = f"{name} is offline" + (f", with {waiting} waiting." if waiting else ".")
            fix = f"{machine.owner.username} can run `gonggong machine start` on it." if machine.owner else ""
            yield warning(text, fix or "Start `gonggong worker` on its data folder.")


def bots(deep: bool) -> Iterator[Finding]:
    """By what each machine last reported."""
    placed = Bot.objects.filter(deleted=False, machine__revoked=False).select_related("machine")
    faults = [
        failure(
            f"{bot.name} uses {bot.agent}, which {bot.machine.name} does not have.",
            "Install it there, or give the bot another agent, under Bots and machines.",
        )
        for bot in placed
        if bot.machine and bot.machine.inventory and bot.agent not in _installed(bot.machine)
    ]
    yield from faults or [fine(f"All {len(placed)} have their agents.")]


def _installed(machine: Machine) -> set[str]:
    return {info.name for info in Inventory.model_validate(machine.inventory).agents if info.state != "missing"}


def _said(reason: Reason) -> str:
    return say_reason(reason.model_dump())
