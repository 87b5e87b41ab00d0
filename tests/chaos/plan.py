"""Which faults fall, on whom and when. The seed decides all three; the processes' own timing is not repeatable."""

import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from typing import NamedTuple

from tests.chaos import faults


class Kind(NamedTuple):
    name: str
    strike: Callable
    victims: Callable
    full: tuple[int, int]  # how many in each act
    short: tuple[int, int]


def _ends(stage):
    return [*stage.people, *stage.laptops, *stage.laptops]


def _chats(stage):
    return stage.chats


# No gonggong process is killed in the first act, since its memory is being watched.
KINDS = [
    Kind("kill -9 of the server", faults.kill_process, lambda stage: stage.site.webs, (0, 9), (0, 1)),
    Kind("kill -9 of a worker", faults.kill_process, lambda stage: stage.site.workers, (0, 7), (0, 1)),
    Kind("kill -9 of a machine", faults.kill_machine, lambda stage: stage.laptops, (0, 9), (0, 1)),
    Kind("kill -9 of an agent", faults.kill_agent, lambda stage: ["agents"], (10, 8), (1, 1)),
    Kind("Redis lost", faults.lose_redis, lambda stage: stage.site.services[1:], (3, 3), (0, 1)),
    Kind("a link cut", faults.cut_link, _ends, (18, 12), (3, 1)),
    Kind("a link stalled", faults.stall_link, _ends, (12, 12), (2, 1)),
    Kind("a machine silent past its lease", faults.silence_machine, lambda stage: stage.laptops, (1, 0), (0, 0)),
    Kind("a client that never reads", faults.never_read, lambda stage: ["hoarder"], (6, 3), (0, 1)),
    Kind("a platform's error", faults.platform_error, _chats, (23, 8), (5, 0)),
    Kind("a platform's answer lost", faults.lose_platform_answer, _chats, (15, 8), (5, 0)),
    Kind("a platform's call stalled", faults.stall_platform, _chats, (8, 8), (2, 0)),
    Kind("a platform's link cut", faults.cut_platform, _chats, (8, 3), (2, 0)),
    Kind("a platform's events repeated", faults.repeat_event, _chats, (15, 8), (3, 2)),
]
SECONDS = {"full": (250, 220), "short": (20, 12)}  # over which each act's faults are spread


def play(stage, seed, length, act):
    """Faults overlap, but take turns at one victim. Gives how many of each kind have struck."""
    dice, planned = random.Random(f"{seed} {stage.way} {act}"), []
    for kind in KINDS:
        victims = dice.sample(found := kind.victims(stage), len(found))
        planned += [(kind, victim) for _, victim in zip(range(getattr(kind, length)[act]), cycle(victims))]
    dice.shuffle(planned)
    turns = defaultdict(threading.Lock)

    def strike(kind, victim, turn, own_dice):
        with turn:
            kind.strike(stage, victim, own_dice)
        return kind.name

    with ThreadPoolExecutor(len(planned)) as pool:
        struck = []
        for kind, victim in planned:
            time.sleep(SECONDS[length][act] / len(planned))
            struck.append(pool.submit(strike, kind, victim, turns[victim], random.Random(dice.random())))
    return Counter(each.result() for each in struck)
