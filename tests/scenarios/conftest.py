import json

import pytest

from tests.harness.waiting import eventually
from tests.scenarios.surfaces import SURFACES


class Room:
    """A surface, with the server's own view of the runs that it sets off."""

    def __init__(self, surface, owner, group):
        self.surface, self.owner, self.group = surface, owner, group

    def __getattr__(self, name):
        return getattr(self.surface, name)

    def runs(self, message=None):
        """Oldest first: all of them, or those that a message triggered."""
        runs = self.owner.all(f"/groups/{self.group}/runs")[::-1]
        return [run for run in runs if message in (None, run["trigger"])]

    def ask(self, person, text, **extras):
        message = self.say(person, text, **extras)
        (run,) = eventually(lambda: self.runs(message))
        return run["id"]

    def busy(self, person, text):
        """A run whose agent has begun to answer."""
        run = self.ask(person, text.replace("[[", "[[say Working.]] [[", 1))
        eventually(lambda: self.owner.run(run)["reply"])
        return run

    def finish(self, run):
        return self.owner.finish(run)

    def answer(self, person, text, **extras):
        run = self.finish(self.ask(person, text, **extras))
        assert run["state"] == "completed", run
        return run["reply"]

    def prompt(self, person, text, **extras):
        """For a request with `[[prompt]]` in it: all that the agent was told before it, and the request."""
        *context, request = json.loads(self.answer(person, text, **extras))
        return "\n".join(context), request

    def told(self, person, text, **extras):
        """What the room is told in answer to a command."""
        message = self.say(person, text, **extras)

        def following():
            lines = self.lines()
            return lines[[line.id for line in lines].index(message) + 1 :]

        return eventually(following)[-1].text

    def sees(self, words, times=1):
        """Waits until exactly so many of the messages that the surface shows hold these words."""
        eventually(lambda: sum(words in text for text in self.shown()) == times)

    def settled(self):
        eventually(lambda: not self.owner.all(f"/groups/{self.group}/runs", active="true"))
        return self.runs()


@pytest.fixture
def surface():
    """test_every_surface.py runs on them all. The other files test the same intake further, through the web."""
    return "web"


@pytest.fixture
def room(surface, server, platforms, owner, group, bot):
    room = Room(SURFACES[surface](server, platforms, owner, group), owner, group)
    yield room
    room.close()
