"""One way of running, from an empty folder to its verdict."""

import time
from collections import Counter
from dataclasses import dataclass, field

from tests.chaos import checker, plan, processes
from tests.chaos.checker import RESOURCES, Checker
from tests.chaos.load import Load
from tests.chaos.plants import planted
from tests.chaos.stage import Stage

QUIET_SECONDS = 100  # longer than any of the product's pauses and leases


@dataclass
class Outcome:
    faults: Counter = field(default_factory=Counter)
    totals: dict = field(default_factory=dict)
    memory: dict = field(default_factory=dict)
    violations: dict = field(default_factory=dict)
    plants: dict = field(default_factory=dict)  # whether the checker named each

    @property
    def passed(self):
        return not any(self.violations.values()) and all(self.plants.values())


def run_trial(way, seed, length, folder):
    outcome, began = Outcome(), time.monotonic()

    def tell(news):
        print(f"{time.monotonic() - began:4.0f} s  {way}: {news}", flush=True)

    with processes.keeping_orphans():
        with Stage(way, folder) as stage:
            stage.start()
            load = Load(stage, seed)
            with load.approving():
                with load.speaking():
                    tell("first act, with memory watched")
                    with processes.watching_memory(stage.programs) as samples:
                        outcome.faults += plan.play(stage, seed, length, 0)
                    tell("second act, with processes killed")
                    outcome.faults += plan.play(stage, seed, length, 1)
                tell("settling")
                last, outcome.violations = _settle(stage, load, lambda found: not any(found.values()))
            outcome.totals = _totals(stage, last)
            outcome.memory = {name: checker.floors(each) for name, each in samples.items()}
            outcome.violations[RESOURCES] += checker.growth(outcome.memory)
            if outcome.passed:
                tell("planting")
                with planted(stage, load) as plants:
                    _, found = _settle(stage, load, lambda found: all(_named(plants, found).values()))
                outcome.plants = _named(plants, found)
        outcome.violations[RESOURCES] += checker.left_over()
    tell("done")
    return outcome


def _settle(stage, load, enough):
    """Checks until that is enough, or until nothing has changed for so long that nothing will."""
    before, changed_at = None, 0
    while True:
        began, latest = time.monotonic(), Checker(stage, load.said)
        if (found := latest.violations()) != before:
            before, changed_at = found, time.monotonic()
        if enough(found) or time.monotonic() - changed_at > QUIET_SECONDS:
            return latest, found
        time.sleep(1 + 2 * (time.monotonic() - began))  # reading everything is work for the server too


def _named(plants, found):
    return {name: any(words in each for each in found[broken]) for name, (broken, words) in plants.items()}


def _totals(stage, last):
    def deliveries(kind):
        return Counter(each["state"] for each in last.deliveries.values() if each["kind"] == kind)

    return {
        "Messages": Counter("from IM chats" if said.speaker in stage.chats else "from the web" for said in last.said),
        "Web clients": sum((person.counts for person in stage.people), Counter()),
        "Requests": Counter(", ".join(filter(None, [run["state"], run["reason"]])) for run in last.runs.values()),
        "Answers to chats": deliveries("run"),
        "Messages to chats": deliveries("message"),
    }
