"""What an agent is told before the request, in its group's language."""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.groups.attachments import as_file
from gonggong.groups.models import Door, Message
from gonggong.protocol.base import File
from gonggong.runs.handoffs import stands_in
from gonggong.runs.models import WAITING, Addition, Run
from gonggong.system.wording import word

RECAP_MESSAGES = 20
MAX_QUOTE = 2000  # characters
MAX_BACKGROUND_TEXT = 4000  # characters of any one message
MAX_COUNTED = 1000  # older messages; counting them all would cost more in a bigger group
MAX_IMAGES = 10  # the newest go as pictures, the rest by their paths alone


def conversation(group_id: str) -> QuerySet[Message]:
    """What was said, newest first: no commands, notices, recalled messages or cards without a reply."""
    said = Message.objects.filter(group_id=group_id, kind__in=[Message.Kind.TEXT, Message.Kind.RUN], recalled=False)
    said = said.exclude(kind=Message.Kind.RUN, text="")
    return said.select_related("author").prefetch_related("attachments").order_by("-said_seq")


def choose_background(run: Run, limit: int) -> tuple[list[Message], int]:
    """The latest messages since the bot's previous trigger, oldest first, and how many more there were."""
    if (first := run if run.turn else run.retry_of) and first.started_at:
        earlier = first.background
        return list(conversation(run.group_id).filter(id__in=earlier["messages"]))[::-1], earlier["older"]
    span = {"said_seq__gt": run.seat.background_seq, "said_seq__lt": run.trigger.seq}
    news = ~Q(author_id=run.seat.member_id) | Q(run__scheduled=True)  # it said those in another conversation
    if not run.group.messages.filter(news, **span).exists():
        return [], 0  # the common case, at a fraction of the cost
    between = conversation(run.group_id).filter(**span)
    heard = Addition.objects.filter(message=OuterRef("id"), run__seat=run.seat, state=Addition.State.TAKEN)
    yet_to_come = run.seat.runs.filter(state__in=WAITING).values("trigger")
    unheard = between.filter(news).exclude(Exists(heard)).exclude(id__in=yet_to_come)
    latest = list(unheard[:limit])
    return latest[::-1], unheard[limit : limit + MAX_COUNTED].count() if len(latest) == limit else 0


def transcript(messages: Iterable[Message], max_text: int = MAX_BACKGROUND_TEXT) -> str:
    """A line of JSON each, so that no text can pass itself off as someone else's message."""
    return "\n".join(json.dumps(_line(message, max_text), ensure_ascii=False) for message in messages)


def _line(message: Message, max_text: int) -> dict[str, Any]:
    text = message.text
    if message.kind == Message.Kind.RUN and not text:  # a quoted card that has no reply
        text = message.run.reply or message.run.request
    line = {
        "id": message.id,
        "from": message.author.name,
        "via": message.door,
        "at": message.created_at.isoformat(timespec="seconds"),
        "text": text[:max_text],
        "clipped": len(text) > max_text,
        "recalled": message.recalled,
        "quotes": message.quote_id,
        "attachments": [file.path for file in files_of(message)],
    }
    return {name: value for name, value in line.items() if value}


def files_of(message: Message) -> list[File]:
    return [as_file(attachment) for attachment in message.attachments.all()]


class Prompt:
    """Gathers the blocks, and the files that they name."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._files: dict[str, File] = {}
        self.blocks: list[str] = []

    @property
    def files(self) -> list[File]:
        surplus = [file.id for file in self._files.values() if file.image_type][:-MAX_IMAGES]
        return [f.model_copy(update={"image_type": ""}) if f.id in surplus else f for f in self._files.values()]

    def _word(self, code: str, **params: object) -> str:
        return word(code, params, self._run.group.language)

    def _say(self, code: str, **params: object) -> None:
        self.blocks.append(self._word(code, **params))

    def _attach(self, message: Message) -> list[File]:
        files = files_of(message)
        self._files |= {file.id: file for file in files}
        return files

    def introduce(self) -> None:
        run = self._run
        self._say("prompt_introduction", bot=run.seat.member.name, requester=run.requester.username)
        if run.bot.role:
            self._say("prompt_role", role=run.bot.role)
        if run.parent:
            left_at = json.dumps(run.parent.left_at, ensure_ascii=False)
            self._say("prompt_handoff", bot=run.trigger.author.name, left_at=left_at)
            if stands_in(run):
                self._say("prompt_stand_in", bot=run.trigger.author.name)
        elif run.scheduled:
            self._say("prompt_scheduled", now=timezone.now().isoformat(timespec="minutes"))
        elif run.trigger.door:
            self._say("prompt_door", door=run.trigger.door, requester=run.requester.username)
        if run.seat.undone:
            notes = ({name: note[name] for name in ("by", "request", "files")} for note in run.seat.undone)
            self._say("prompt_undone", runs="\n".join(json.dumps(note, ensure_ascii=False) for note in notes))

    def announce_resumption(self) -> None:
        self._say("prompt_resumed")

    def announce_addition(self, sender: User) -> None:
        self._say("prompt_addition", name=sender.username)

    def add_background(self, messages: list[Message], older: int) -> dict[str, Any]:
        """Returns what the card shows of it."""
        for message in messages:
            self._attach(message)
        if messages:
            self._say("prompt_background", messages=transcript(messages))
        if older:
            before = messages[0].id if messages else self._run.trigger_id
            self._say("prompt_older", count=f"{older}+" if older == MAX_COUNTED else older, before=before)
        return {"messages": [message.id for message in messages], "older": older}

    def add_request(self) -> None:
        """A stand-in gets what went with the request that it takes over."""
        run = self._run
        self.add_message(run.trigger)
        while run.parent and stands_in(run):
            run = run.parent
            for message in [run.trigger, *(addition.message for addition in run.taken_additions())]:
                self.add_message(message)

    def add_message(self, message: Message) -> None:
        """What goes with a request's words: its quote and its attachments."""
        if message.quote:
            self._attach(message.quote)
            self._say("prompt_quote", message=transcript([message.quote], MAX_QUOTE))
        if files := self._attach(message):
            self._say("prompt_attachments", paths="\n".join(file.path for file in files))

    def recap(self) -> str:
        """For a conversation that turns out to be lost. Every run pays for this, so it reads only the words."""
        earlier = conversation(self._run.group_id).filter(
            said_seq__gt=self._run.seat.restart_seq, said_seq__lt=self._run.trigger.seq
        )
        latest = earlier.values_list("author__name", "origin", Left("text", MAX_BACKGROUND_TEXT))[:RECAP_MESSAGES]
        lines = (
            {"from": name, **({"via": origin} if origin in Door.values else {}), "text": text}
            for name, origin, text in reversed(latest)
        )
        history = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
        return history and self._word("prompt_recap", messages=history)
