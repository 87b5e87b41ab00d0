"""Each kind of fault. It waits until its victim has work in flight, strikes, and mends what an operator would."""

import json
import time
from contextlib import suppress

import psutil
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.chaos import processes
from tests.harness.waiting import eventually

PATIENCE = 240  # seconds to wait for work, which other faults may be holding up
PAST_THE_LEASE = 45
REPLAYS = 30  # of about 1 MiB each, which is far more than the server may keep for one socket


def _awhile(dice):
    time.sleep(dice.uniform(0.5, 4))


def _at_work(stage, host=None):
    """Waits for a run on that host, or else on any."""
    anywhere = host not in stage.host_of.values()

    def running():
        time.sleep(0.3)  # many faults may be waiting, and must not become the load
        runs = [run for run in stage.glimpse("runs", active="true") if run["state"] == "running"]
        return [run for run in runs if anywhere or stage.host_of[run["bot"]] is host]

    return eventually(running, PATIENCE)


def kill_process(stage, program, dice):
    _at_work(stage, program)
    program.kill()
    others = [web for web in stage.site.webs if web is not program]
    moved = [cable for cable in stage.cables if others and cable.target == program.url]
    for cable in moved:  # as a proxy would
        cable.target = others[0].url
    with (program.folder / "earlier.log").open("a") as log:
        log.write(program.log.read_text())
    time.sleep(dice.uniform(0, 2))
    with stage.redis_kept:
        program.start()
    for cable in moved:
        cable.target = program.url


def kill_machine(stage, laptop, dice):
    _at_work(stage, laptop)
    laptop.kill()
    _awhile(dice)
    laptop.launch()


def kill_agent(stage, _, dice):
    def killed():
        folders = [stage.workspaces[run["group"], run["bot"]] for run in _at_work(stage)]
        with suppress(psutil.NoSuchProcess):
            if agent := processes.agent_in(folders):
                agent.kill()
                return True
        return False

    eventually(killed, PATIENCE)


def lose_redis(stage, redis, dice):
    _at_work(stage)
    with stage.redis_kept:
        redis.stop()
        _awhile(dice)
        redis.start()


def cut_link(stage, end, dice):
    """First one way goes dead without a word, so that a call is carried out and its answer is lost, or the reverse."""
    _at_work(stage, end)
    end.cable.lose = {dice.choice(["up", "down", "down"])}
    _awhile(dice)
    end.cable.cut()
    time.sleep(dice.uniform(0, 1))
    end.cable.mend()


def stall_link(stage, end, dice, seconds=None):
    _at_work(stage, end)
    end.cable.stall()
    time.sleep(seconds or dice.uniform(1, 6))
    end.cable.mend()


def silence_machine(stage, laptop, dice):
    stall_link(stage, laptop, dice, PAST_THE_LEASE)


def never_read(stage, _, dice):
    """The library stops reading once one frame waits. The socket stays open to the end of the run."""

    def opened():
        url = f"ws{dice.choice(stage.site.webs).url.removeprefix('http')}/api/v1/events"
        headers = {"Authorization": f"Bearer {stage.hoarder.token}"}
        with suppress(OSError, EOFError, WebSocketException):
            socket = connect(url, additional_headers=headers, proxy=None, max_queue=1, ping_interval=None)
            stage.callback(socket.socket.close)
            for _ in range(REPLAYS):
                socket.send(json.dumps({"type": "resume", "after": {stage.hoard: 0}}))
            return True
        return False

    _at_work(stage)
    eventually(opened, PATIENCE)


def _met(fault):
    eventually(lambda: fault.hits, PATIENCE)


def platform_error(stage, chat, dice):
    with chat.error(dice) as fault:
        _met(fault)
        time.sleep(1)  # for one that strikes twice


def lose_platform_answer(stage, chat, dice):
    _met(chat.lost_answer())


def stall_platform(stage, chat, dice):
    with chat.stall() as fault:
        _met(fault)
        _awhile(dice)


def cut_platform(stage, chat, dice):
    eventually(chat.connected, PATIENCE)
    spoken = len(chat.spoken)
    with chat.outage():
        eventually(lambda: len(chat.spoken) > spoken, PATIENCE)
        time.sleep(0.5)


def repeat_event(stage, chat, dice):
    eventually(lambda: chat.spoken, PATIENCE)
    chat.repeat(chat.spoken[-1], dice)
    chat.repeat(dice.choice(chat.spoken), dice)
