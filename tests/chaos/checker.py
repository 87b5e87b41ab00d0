"""The four properties, judged from outside: by the API, the clients, the fakes, the agents' records and the process
table. Each check yields a sentence for each violation."""

import re
from collections import Counter, defaultdict

from tests.chaos import processes
from tests.harness.client import FINAL

MESSAGES = "every acknowledged message exists once, and every view equals the server's"
REQUESTS = "every request ended, and no agent was prompted twice for one"
ANSWERS = "every answer reached each chat once, or is visibly held, failed or unknown"
RESOURCES = "no process is left over, and memory has not kept growing"
PROPERTIES = (MESSAGES, REQUESTS, ANSWERS, RESOURCES)

MARK = re.compile(r"said\d{5}")
GROWTH_MIB = 12
# How often a chat may show something, at least and at most, by what the server says of its delivery.
TIMES_SHOWN = {"sent": (1, 1), "held": (0, 1), "failed": (0, 1), "unknown": (0, 1)}


class Checker:
    """It reads the server once, when it is made."""

    def __init__(self, stage, said):
        self.stage, self.said = stage, list(said)
        self.runs, self.messages, self.deliveries = map(self._fetch, ("runs", "messages", "deliveries"))
        self.copies = defaultdict(list)
        for message in self.messages.values():
            for mark in MARK.findall(message["text"]):
                self.copies[mark].append(message)
        self.state_of = {
            (each["message"], each["chat"]): each["state"]
            for each in self.deliveries.values()
            if each["kind"] in ("message", "run")
        }

    def _fetch(self, what):
        stage = self.stage
        return {each["id"]: each for group in stage.groups for each in stage.owner.all(f"/groups/{group}/{what}")}

    def violations(self):
        return {
            MESSAGES: [*self._messages(), *self._views()],
            REQUESTS: [*self._requests()],
            ANSWERS: [found for chat in self.stage.chats for found in self._chat(chat)],
            RESOURCES: [*left_over(self.stage.programs.values(), self.stage.site.services)],
        }

    def _messages(self):
        """What was said in an IM chat counts as acknowledged: each fake keeps it, or its history, until it is read."""
        for said in self.said:
            copies = self.copies[said.mark]
            if len(copies) != 1:
                yield f"{said.mark}, from {said.speaker.name}, {_amiss(len(copies), 1)} on the server"
            elif (copies[0]["group"], copies[0]["text"]) != (said.group, said.text):
                yield f"{said.mark} was stored as {copies[0]['text']!r} in {copies[0]['group']}"
            elif said.id not in ("", copies[0]["id"]):
                yield f"{said.mark} was acknowledged as {said.id}, but is {copies[0]['id']}"

    def _views(self):
        for person in self.stage.people:
            for what in ("messages", "runs"):
                ours = getattr(self, what)
                theirs = {
                    key: each for view in person.views.values() for key, each in getattr(view, what).copy().items()
                }
                for key in sorted(ours.keys() | theirs.keys()):
                    if key not in ours or key not in theirs:
                        yield f"{person.name}'s {what} {'lack' if key in ours else 'have a surplus'} {key}"
                    elif fields := [name for name, value in ours[key].items() if theirs[key].get(name) != value]:
                        yield f"{person.name}'s {what} differ in {', '.join(fields)} of {key}"

    def _requests(self):
        hosts = self.stage.host_of.values()
        prompted = Counter(mark for host in hosts for blocks in host.prompts() for mark in MARK.findall(blocks[-1]))
        runs_of = defaultdict(list)
        for run in self.runs.values():
            runs_of[run["trigger"]].append(run)
            if run["state"] not in FINAL:
                yield f"run {run['id']} is still {run['state']}"
        for said in self.said:
            runs = [run for copy in self.copies[said.mark] for run in runs_of[copy["id"]]]
            completed = [run for run in runs if run["state"] == "completed"]
            if len(runs) != bool(said.reply):
                yield f"{said.mark} has {len(runs)} runs"
            if prompted[said.mark] > bool(said.reply) or (completed and not prompted[said.mark]):
                yield f"{said.mark} was put to an agent {prompted[said.mark]} times"
            for run in runs:
                if not (run["reply"] == said.reply if run in completed else said.reply.startswith(run["reply"])):
                    yield f"{said.mark} is {run['state']} with the reply {run['reply']!r}"

    def _chat(self, chat):
        """People's messages are held to the same rule as answers. Runs that ended alike are counted together."""
        due = [
            (copy["id"], said.mark) for said in self.said if said.speaker is not chat for copy in self.copies[said.mark]
        ]
        due += [(run["card"], _telltale(run)) for run in self.runs.values() if run["state"] in FINAL]
        least, most = Counter(), Counter({said.mark: 0 for said in self.said})
        for message, words in due:
            if self.messages[message]["group"] == chat.group:
                state = self.state_of.get((message, chat.id), "missing")
                if state not in TIMES_SHOWN:
                    yield f"the delivery of {words} ({message}) to {chat.name} is {state}"
                at_least, at_most = TIMES_SHOWN.get(state, (0, 1))
                least[words] += at_least
                most[words] += at_most
        shown = " ".join(map(_letters, chat.shown()))
        for words in most:
            if not least[words] <= (times := shown.count(_letters(words))) <= most[words]:
                yield f"{words} {_amiss(times, least[words], most[words])} in {chat.name}"
        for text in chat.unfinished():
            yield f"a card in {chat.name} is still at work: {text!r}"


def _telltale(run):
    """The words by which a chat shows how a run ended."""
    return run["reply"].rpartition(" ")[2] if run["state"] == "completed" else run["reason_text"] or run["state"]


def _letters(text):
    """Each platform has its own escapes."""
    return re.sub(r"[\W_]", "", text)


def _amiss(times, least, most=None):
    return f"is lost: {times} of {least}" if times < least else f"is duplicated: {times} of {most or least}"


def left_over(programs=(), services=()):
    for pid, command in processes.strays(programs, services).items():
        yield f"process {pid} is left over: {command}"
    for program in programs:
        if program.process.poll() is not None:
            yield f"{program.folder} ended by itself, with {program.process.returncode}"


def floors(samples):
    """The least in each third of the time. A buffer that comes and goes does not raise it, and a leak does."""
    third = len(samples) // 3
    return [min(samples[start : start + third]) for start in (0, third, 2 * third)]


def growth(memory):
    """The first third is for warming up."""
    for name, (_, middle, last) in memory.items():
        if last - middle > GROWTH_MIB:
            yield f"{name} kept growing, from {middle:.0f} to {last:.0f} MiB"
