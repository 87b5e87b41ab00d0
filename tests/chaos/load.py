"""What people say and do while the faults fall, and the record of it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

PAUSE_SECONDS, MAX_PAUSE_SECONDS = 3, 30  # between one speaker's messages: on average, and at most
# So that a slow computer gets no endless queue:
MAX_OPEN_RUNS = 4  # in a group. Past it people only talk
BACKLOG = 15  # at so many messages still on their way, pauses are twice as long


@dataclass
class Said:
    mark: str  # a word that is in this message and no other. It is also the client_id
    group: str
    speaker: object
    text: str
    reply: str = ""  # of a request: what the agent will answer. Its last word is in no other text
    id: str = ""  # as the server acknowledged it, to a web client


class Load:
    def __init__(self, stage, seed):
        self.stage, self.seed, self.said, self._numbers = stage, seed, [], count(1)
        self._slowness = 1

    def talk(self, speaker, group):
        mark = f"said{next(self._numbers):05}"
        return self._send(Said(mark, group, speaker, mark))

    def ask(self, speaker, group, bot, words=0, first=""):
        number = f"{next(self._numbers):05}"
        text = f"@{bot} said{number} {first}[[slow {words} 0.25]][[say answer]][[say {number}]]"
        reply = "".join(f"word{each} " for each in range(words)) + f"answer{number}"
        return self._send(Said(f"said{number}", group, speaker, text, reply))

    def _send(self, said):
        self.said.append(said)
        said.speaker.send(said)
        return said

    @contextmanager
    def speaking(self):
        stage = self.stage
        voices = [(each, stage.groups) for each in stage.people] + [(each, [each.group]) for each in stage.chats]
        with _repeating([self._pace, *(self._voice(*voice) for voice in voices)]):
            yield
        for chat in stage.chats:  # once this has arrived, so has every repeated event before it
            self.talk(chat, chat.group)

    def _pace(self):
        views = self.stage.people[0].views.values()
        unseen = len(self.said) - sum(len(view.messages) - len(view.runs) for view in views)
        self._slowness = 1 + (unseen + len(self.stage.glimpse("deliveries", state="pending"))) / BACKLOG
        return 2

    def _voice(self, speaker, groups):
        dice = random.Random(f"{self.seed} {speaker.name}")

        def speak():
            group, bot, roll = dice.choice(groups), dice.choice(self.stage.bots), dice.random()
            first = dice.choice(["", "", "", "[[read notes.txt]]", "[[run touch notes.txt]]", "[[orphan /dev/null]]"])
            words, pause = dice.randint(2, 16), dice.uniform(0, 2 * PAUSE_SECONDS)
            open_runs = self.stage.people[0].views[group].open_runs()
            if roll < 0.04 and open_runs and speaker in self.stage.people:
                speaker.post(f"/runs/{open_runs[0]['id']}/stop")
            elif roll < 0.5 and len(open_runs) < MAX_OPEN_RUNS:
                self.ask(speaker, group, bot, words, first)
            else:
                self.talk(speaker, group)
            return min(pause * self._slowness, MAX_PAUSE_SECONDS)

        return speak

    def approving(self):
        """The bots' owner allows whatever their client shows as pending."""
        owner, decided = self.stage.people[0], set()

        def approve():
            for view in owner.views.values():
                for approval in list(view.approvals.values()):
                    if approval["state"] == "pending" and approval["id"] not in decided:
                        owner.post(f"/approvals/{approval['id']}/decision", decision="once")
                        decided.add(approval["id"])
            return 0.3

        return _repeating([approve])


@contextmanager
def _repeating(acts):
    """Each act has a thread, and returns the seconds until its next turn."""
    done = threading.Event()

    def repeat(act):
        while not done.wait(act()):
            pass

    with ThreadPoolExecutor(len(acts)) as pool:
        threads = [pool.submit(repeat, act) for act in acts]
        try:
            yield
        finally:
            done.set()
    for thread in threads:
        thread.result()
