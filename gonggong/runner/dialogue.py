"""All that one run says to its agent: the request, and then each append, as an interruption or by steering.

Words count as taken once the agent has gone on working after it was given them. An agent may drop what it is cancelled
on, so until then they go along with each further prompt.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from gonggong.protocol.orders import Append, StartRun
from gonggong.protocol.reports import AppendSettled, Noticed
from gonggong.runner.attachments import Attachments
from gonggong.runner.conversation import INTERRUPTED, Conversation
from gonggong.runner.run import Run
from gonggong.runner.tools.briefing import Briefing
from gonggong.runner.tools.words import words
from gonggong.runner.turn import Turn
from gonggong.runner.wire import Json

_STEER_SECONDS = 5.0


@dataclass(eq=False)
class _Message:
    blocks: list[Json]
    key: str = ""  # of an append that is not settled yet


class Dialogue:
    def __init__(self, run: Run, turn: Turn, attachments: Attachments, briefing: Briefing) -> None:
        self._run = run
        self._appends = run.appends
        self._turn = turn
        self._attachments = attachments
        self._briefing = briefing
        self._all: list[_Message] = []
        self._unanswered: list[_Message] = []
        self._command_due = bool(run.order.command)
        self._request_due = not self._command_due
        self._steering = asyncio.Lock()

    async def hold(self, talk: Conversation) -> str:
        """ACP's stop reason; or INTERRUPTED, when only a restart will stop the agent. Then call this again."""
        while True:
            stop_reason = await (self._command(talk) if self._command_due else self._prompt(talk))
            if talk.has_shrunk():
                self._briefing.forget()
            if stop_reason == INTERRUPTED:
                if not await talk.cancel(self._turn):
                    return INTERRUPTED
            elif stop_reason == "end_turn" and self._appends.interrupting.is_set():
                self._turn.break_off()
            else:
                while self._appends.waiting and self._appends.waiting[0].steer:
                    self._decline(self._appends.pop())
                return stop_reason

    def start_over(self) -> None:
        """The conversation is a new one, and has heard nothing of this run."""
        self._unanswered = list(self._all)
        self._command_due = bool(self._run.order.command) and not self._all and not self._appends.interrupting.is_set()

    async def _command(self, talk: Conversation) -> str:
        order, text = self._run.order, self._run.order.request
        if order.command == "compact":
            if not (name := await talk.advertised.compact_command()):
                raise talk.agent.problem("compact_unsupported")
            text = " ".join([f"/{name}", *(text.split(maxsplit=1)[1:] if text.startswith("/") else [])])
        self._command_due = False
        self._briefing.forget()  # many commands compact or clear the conversation
        stop_reason = await self._exchange(talk, [_text(text)], steerable=False)
        if order.command == "compact" and stop_reason == "end_turn" and not self._turn.transcript.spoke:
            self._run.notice("compacted")
        return stop_reason

    async def _prompt(self, talk: Conversation) -> str:
        repeating = self._unanswered and self._appends.interrupting.is_set()
        repeated = [_text(words("repeated", self._run.order.language))] if repeating else []
        if self._request_due:
            self._request_due = False
            self._keep(await self._message(self._run.order, talk))
        while self._appends.interrupting.is_set():
            append = self._appends.pop()
            if append.steer and not talk.advertised.steering:
                self._decline(append)
            else:
                self._keep(await self._message(append, talk))

        preface = map(_text, filter(None, [talk.recap, self._briefing.due(talk.session)]))
        blocks = [*preface, *repeated, *(block for message in self._unanswered for block in message.blocks)]
        forgetful = talk.advertised.habits.forgets_cancelled
        self._turn.on_output = self._settle if forgetful else lambda: self._answered(talk)
        earlier = len(self._all)
        stop_reason = await self._exchange(talk, blocks, steerable=talk.advertised.steering)
        if stop_reason == "end_turn":
            self._answered(talk)
        elif stop_reason == INTERRUPTED:
            # A steer is read only at the model's next call, whatever the agent has said since.
            self._unanswered = [message for message in self._all[:earlier] if message in self._unanswered]
            self._unanswered += self._all[earlier:]
            self._turn.on_output = None
        return stop_reason

    async def _exchange(self, talk: Conversation, blocks: list[Json], *, steerable: bool) -> str:
        await talk.begin(blocks, self._turn)
        steering = asyncio.create_task(self._steer(talk, steerable=steerable))
        try:
            stop_reason = await talk.outcome(self._turn, self._appends.interrupting)
            # The answer to a steer may trail the prompt's, and tells whether it was part of that prompt.
            await _free(self._steering)
            return stop_reason
        finally:
            steering.cancel()

    async def _steer(self, talk: Conversation, *, steerable: bool) -> None:
        waiting = self._appends.waiting
        while True:
            while waiting and waiting[0].steer and talk.busy:
                message = await self._message(waiting[0], talk) if steerable else None
                async with self._steering:
                    if message and await talk.steer(message.blocks):
                        self._appends.pop()
                        self._keep(message)
                    else:
                        self._decline(self._appends.pop())
            self._appends.arrived.clear()
            await self._appends.arrived.wait()

    async def _message(self, order: StartRun | Append, talk: Conversation) -> _Message:
        # An append always has a block before it, since most agents look for a command in the first.
        lead, key = (words("appended", self._run.order.language), order.key) if isinstance(order, Append) else ("", "")
        blocks = [_text(text) for text in [lead, *order.context] if text]
        for file in order.files:
            if trouble := await self._attachments.place(file):
                self._run.emit(Noticed(notice=trouble))
            if file.image_type and talk.advertised.images and (image := await self._attachments.image(file)):
                blocks.append(image)
        shield = " " if talk.advertised.habits.obeys_last_block and order.request.startswith("/") else ""
        return _Message([*blocks, _text(shield + order.request)], key)

    def _keep(self, message: _Message) -> None:
        self._all.append(message)
        self._unanswered.append(message)

    def _answered(self, talk: Conversation) -> None:
        talk.recap = ""
        self._briefing.reached(talk.session)
        self._settle()
        self._unanswered.clear()

    def _settle(self) -> None:
        for message in self._unanswered:
            if message.key:
                self._run.emit(AppendSettled(key=message.key, taken=True))
                message.key = ""

    def _decline(self, append: Append) -> None:
        self._run.emit(AppendSettled(key=append.key, taken=False))


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


async def _free(lock: asyncio.Lock) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_STEER_SECONDS), lock:
            pass
