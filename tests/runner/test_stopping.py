import asyncio
import json
import os
import signal
import sys
from pathlib import Path

import pytest

from gonggong.protocol.orders import ReleaseSeat
from tests.runner.machine import BOUND, Machine, is_running, pid_in, until

# Only Linux has a mark that outlasts an emptied environment.
STRAYS = ["orphan", "daemon"] if sys.platform == "linux" else ["orphan"]
LEAVE_STRAYS = " ".join(f"[[{kind} {kind}.pid]]" for kind in STRAYS)

DOOMED_MACHINE = """
import asyncio, pathlib, sys
from tests.runner.machine import Machine

async def main():
    machine = Machine(pathlib.Path(sys.argv[1]))
    await machine.start()
    await machine.allow(sys.argv[2])

asyncio.run(main())
"""


async def strays(machine):
    pids = [await pid_in(machine.folder / f"{kind}.pid") for kind in STRAYS]
    assert all(map(is_running, pids))
    return pids


def alive_when_ended(machine, pids):
    """Filled in at the very moment that a run's end is reported."""
    seen = []

    def look(report):
        if report.type == "run" and report.event.type == "ended":
            seen.append([pid for pid in pids if is_running(pid)])

    machine.watch = look
    return seen


async def test_stop_does_not_stop(machine):
    card = machine.begin("apple [[deaf]] [[pid]] [[scribble log]]")
    await until((machine.folder / "log").exists)
    alive = alive_when_ended(machine, [await until(lambda: card.reply)])
    assert (await card.stop()).outcome == "stopped"
    assert alive == [[]]
    assert (await machine.run("[[recall apple]]", session=card.session)).reply == "recall=yes"


async def test_stopped_means_that_a_command_left_running_has_ended(machine):
    machine.configure("leave-commands")
    card = machine.begin("[[run trap '' TERM; echo $$ > pid; sleep 600]]")
    await card.decide(True)
    alive = alive_when_ended(machine, [await pid_in(machine.folder / "pid")])
    await card.stop()
    assert (card.outcome, card.steps[0].status, alive) == ("stopped", "failed", [[]])


async def test_a_stop_reaches_an_agent_that_is_still_starting(machine):
    machine.configure("hang")
    card = machine.begin("hello")
    alive = alive_when_ended(machine, [await pid_in(machine.folder / "hung.pid")])
    assert ((await card.stop()).outcome, alive) == ("stopped", [[]])


async def test_a_stop_can_come_at_any_moment(machine):
    for ticks in range(12):
        card = machine.begin("[[wait never]]")
        for _ in range(ticks):
            await asyncio.sleep(0.0002 * ticks)
        assert (await card.stop()).outcome == "stopped"
    assert (await machine.run("hello")).reply == "ok"


@pytest.mark.parametrize("end", ["idle", "release", "close", "crash", "crash while idle"])
async def test_orphans(machine, end):
    card = await machine.run(f"{LEAVE_STRAYS} [[pid]]")
    pids = [card.reply, *await strays(machine)]
    match end:
        case "idle":
            await machine.run("hello", session=card.session, idle_seconds=0)
        case "release":
            machine.runner.accept(ReleaseSeat(seat="s1"))
        case "close":
            await machine.runner.close()
        case "crash":
            assert (await machine.run("[[crash 1]]", session=card.session)).outcome == "agent_crashed"
        case "crash while idle":
            os.kill(int(card.reply), signal.SIGKILL)
    await until(lambda: not any(map(is_running, pids)))
    assert (machine.folder / "orphan.pid").exists()


async def test_orphans_of_a_killed_machine_go_at_its_next_start_and_no_others(machine, tmp_path):
    await machine.run(LEAVE_STRAYS)
    neighbours = await strays(machine)
    killed = Machine(tmp_path / "killed")
    script = f"{LEAVE_STRAYS} [[deaf]] [[run echo $PPID > pid; sleep 600]]"
    root = Path(__file__).parents[2]
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", DOOMED_MACHINE, killed.data, script, cwd=root)
    try:
        pids = [await pid_in(killed.folder / "pid"), *await strays(killed)]
    finally:
        process.kill()
        await process.wait()
    assert all(map(is_running, pids))
    await killed.start()
    assert not any(map(is_running, pids))
    assert all(map(is_running, neighbours))
    await killed.close()


async def test_a_stop_leaves_other_seats_alone(machine):
    other = await machine.run(f"{LEAVE_STRAYS} [[pid]]", seat="other")
    pids = [other.reply, *await strays(machine)]
    card = machine.begin("[[say busy]] [[wait never]]")
    await until(lambda: card.reply)
    await card.stop()
    assert all(map(is_running, pids))


async def test_releasing_a_seat_stops_its_run_and_the_seat_can_come_back(machine):
    card = machine.begin("[[say busy]] [[wait never]]")
    await until(lambda: card.reply)
    machine.runner.accept(ReleaseSeat(seat="s1"))
    again = await machine.run("[[settings]]", session=card.session)
    assert (card.outcome, json.loads(again.reply)["session"]) == ("stopped", card.session)


async def test_closing_fails_live_runs_and_late_ones(machine):
    card = machine.begin("[[pid]] [[wait never]]")
    pid = await until(lambda: card.reply)
    await machine.runner.close()
    assert (card.outcome, is_running(pid)) == ("machine_stopped", False)
    if not BOUND:  # there a late order stays with the server, for the next start
        assert (await machine.run("hello")).outcome == "machine_stopped"
