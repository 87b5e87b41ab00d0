"""A seeded mix of run lengths, closed windows, errors and restarts, for several people at once."""

import random
from collections import Counter
from itertools import pairwise

from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding

SEEDS, STEPS = range(3), 3  # a person for each seed; between them they meet every mishap
UNFORESEEN = {"the window has closed", "too many sends for one message"}  # as the mishaps bring them about
MISHAPS = [
    lambda phone: None,
    lambda phone: phone.age(86400),
    lambda phone: setattr(phone, "sends", 9),  # its count is not ours
    lambda phone: phone.fail("send", -2),
    lambda phone: phone.fail("send", -77),
    lambda phone: phone.fail("send upload_url", status=503),
    lambda phone: phone.fail("send", status=502),
    lambda phone: phone.fail("upload", times=3),
    lambda phone: phone.lose_answer(),
    lambda phone: phone.lose_answer("poll"),
    lambda phone: phone.redeliver(next(each for each in reversed(phone.messages) if not each.from_bot)),
]


class Person:
    def __init__(self, server, wechat, seed):
        self.random, self.user, self.asked = random.Random(seed), server.person(), 0
        self.mishaps = self.random.sample(MISHAPS, len(MISHAPS))
        self.group = self.user.create_group()
        self.user.add_bot(self.group)
        self.chat = WeChatBinding(self.user, wechat, self.group, paced=True)
        self.phone = self.chat.phone

    def ask(self):
        self.asked += 1
        self.phone.say(f"[[say end]] [[say -{self.asked}.]]")

    def step(self):
        self.asked += 1
        size, seconds = self.random.choice([1, 1, 4000, 7000]), self.random.choice([0, 0, 0.3])
        request = f"@dev [[sleep {seconds}]] [[big {size}]] [[say  end]] [[say -{self.asked}.]]"
        self.phone.say(request) if self.random.random() < 0.5 else self.user.send(self.group, request)
        self.mishaps.pop()(self.phone)

    def runs(self):
        return self.user.all(f"/groups/{self.group}/runs")

    def is_quiet(self, *states):
        runs, deliveries = self.runs(), self.chat.deliveries()
        cards = [each for each in deliveries if each["kind"] == "run" and each["state"] != "skipped"]
        ended = len(runs) == len(cards) >= self.asked and all(run["ended_at"] for run in runs)
        return ended and not any(each["state"] in states for each in deliveries if each["kind"] == "run")

    def read(self):
        """An opening is left out, as its file repeats it."""
        texts = [message.text for message in self.phone.received if "the file that follows" not in message.text]
        return "\n".join([*texts, *(file.data.decode() for message in self.phone.received for file in message.files)])


def test_after_one_more_message_every_answer_has_arrived_once_or_is_shown_as_unknown(tmp_path, platforms):
    with Server(tmp_path, env=platforms["wechat"].env) as server:  # at WeChat's own pace
        server.set_up()
        people = [Person(server, platforms["wechat"], seed) for seed in SEEDS]
        caught = Person(server, platforms["wechat"], 0)  # their answer is on its way when the server dies

        def steps(count=STEPS):
            for _ in range(count):
                for person in people:
                    person.step()

        steps()
        eventually(lambda: all(person.is_quiet() for person in people))
        with caught.phone.hang("send") as hanging:
            caught.ask()
            hanging.wait_hit()
            steps(1)
            server.kill()
        for person in people:
            person.ask()
        server.start()
        steps()
        eventually(lambda: all(person.is_quiet("pending") for person in people))
        server.restart()

        people.append(caught)
        for person in people:
            person.phone.faults.clear()
            person.phone.say("/say anything more?")
        outcomes = Counter()
        for person in people:
            eventually(lambda person=person: person.is_quiet("pending", "held"))
            states = {each["message"]: each["state"] for each in person.chat.deliveries() if each["kind"] == "run"}
            runs = person.runs()
            assert len(runs) == person.asked
            for run in runs:
                state = states[run["card"]]
                assert state in ("sent", "unknown")
                if run["state"] == "completed":
                    times = person.read().count(run["reply"].split()[-1])
                    assert times == 1 or (times, state) == (0, "unknown"), (run["reply"][-20:], person.phone)
                    outcomes[state] += 1
            sends = person.phone.calls_of("send")
            assert all(later.at - earlier.at >= 1 for earlier, later in pairwise(sends))
            assert {call.reason for call in person.phone.refusals} <= UNFORESEEN
            assert not person.phone.violations
        assert outcomes["sent"] > outcomes["unknown"], outcomes
        assert [each["state"] for each in caught.chat.deliveries()] == ["unknown"]
        assert "Traceback" not in server.log.read_text()
