"""Takes up one connection's stored events, each chat's in order."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError
from django.http import Http404
from django.utils import timezone

from gonggong.bridges import connections
from gonggong.bridges.contract.adapter import Abilities, Adapter
from gonggong.bridges.contract.events import Clicked, Person, Reacted, Recalled, Said
from gonggong.bridges.contract.failures import Failure
from gonggong.bridges.inbox import gestures, messages, storing
from gonggong.bridges.inbox.admission import copy_of
from gonggong.bridges.inbox.commands import TAKES_FILES
from gonggong.bridges.inbox.storing import Waiting
from gonggong.bridges.models import Chat, Connection, Inbound
from gonggong.bridges.outbox.queue import tell
from gonggong.bridges.platforms import abilities_in, place_of
from gonggong.bridges.running.downloads import fetch_files
from gonggong.bridges.running.plumbing import guarded, nap, query
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

LOOKUP_SECONDS = 5
MAX_BURST = 20
T = TypeVar("T")
logger = logging.getLogger(__name__)


class Receiver:
    def __init__(self, connection_id: str, adapter: Adapter[Any]) -> None:
        self._connection_id, self._adapter = connection_id, adapter
        self._looked_up: set[str] = set()  # a name that the platform did not give is asked for once

    async def drain(self, lane: str, woken: asyncio.Event) -> None:
        while found := await query(self._next, lane):
            connection, chat, waiting, nameless = found
            burst = _burst(waiting, abilities_in(chat)) if chat else waiting[:1]
            if isinstance(burst, float):
                await nap(woken, burst)
                continue
            rows = [each.row for each in burst]
            try:
                await self._take(connection, chat, burst, nameless)
            except Refusal as refusal:
                await query(_refuse, rows, chat, refusal.code, refusal.details)
            except Http404:
                await query(_refuse, rows, chat, "not_found", {})
            except (OperationalError, InterfaceError):
                raise
            except Exception:  # it must not block the events behind it
                if await query(Inbound.objects.filter(id=rows[0].id).exists):  # or else it was unbound meanwhile
                    logger.exception("An IM event could not be dealt with")
                await query(_refuse, rows, chat, "im_event_failed", {})

    def _next(self, lane: str) -> tuple[Connection, Chat | None, list[Waiting], bool] | None:
        if not (waiting := storing.first_in(self._connection_id, lane, MAX_BURST)):
            return None
        connection = Connection.objects.get(id=self._connection_id)
        sender = getattr(waiting[0].event, "sender", None)
        named = not sender or sender.name or connection.identities.filter(remote_id=sender.id).exclude(name="").exists()
        return connection, connection.chats.filter(remote_id=lane).first(), waiting, not named

    async def _take(self, connection: Connection, chat: Chat | None, burst: list[Waiting], nameless: bool) -> None:
        row, event = burst[0].row, burst[0].event
        if chat and chat.kind == Chat.Kind.GROUP and not chat.name and self._first_time(chat.remote_id):
            chat.name = await _or(self._adapter.chat_name(place_of(chat)), "")
            await query(_name_chat, chat)
        if chat and nameless and isinstance(event, Said | Clicked):
            event = event.model_copy(update={"sender": await self._named(chat, event.sender)})
        if chat and isinstance(event, Said):
            await self._take_message([each.row for each in burst], chat, _merged(event, burst))
        elif chat and isinstance(event, Clicked):
            await query(gestures.click, row, chat, event)
        elif chat and isinstance(event, Recalled):
            await query(gestures.recall, row, chat, event)
        elif isinstance(event, Reacted):
            await query(gestures.react, row, connection, event)
        else:
            await query(_welcome, row, chat)

    def _first_time(self, remote_id: str) -> bool:
        first = remote_id not in self._looked_up
        self._looked_up.add(remote_id)
        return first

    async def _named(self, chat: Chat, person: Person) -> Person:
        if person.name or not self._first_time(f"{chat.remote_id} {person.id}"):
            return person
        return person.model_copy(update={"name": await _or(self._adapter.person_name(place_of(chat), person.id), "")})

    async def _take_message(self, rows: list[Inbound], chat: Chat, said: Said) -> None:
        if not (incoming := await query(messages.greet, rows, chat, said)):
            return
        able, author = abilities_in(chat), incoming.arrival.author
        unknown = said.quote and not incoming.quote and author.user_id and not await query(copy_of, chat, said.quote)
        if unknown and (quoted := said.quoted or await _or(self._adapter.fetch(said.place, said.quote), None)):
            quoted = quoted.model_copy(update={"sender": await self._named(chat, quoted.sender)})
            files, incoming.problems = await fetch_files(self._adapter, able, author, quoted.media)
            incoming.quote = await query(messages.keep_quoted, incoming, quoted, files)
        if isinstance(said.excerpt, str):
            incoming.excerpt = said.excerpt
        elif incoming.quote:
            incoming.excerpt = self._adapter.excerpt(said.excerpt, incoming.quote.text)
        if said.media:
            incoming.files, problems = await fetch_files(self._adapter, able, author, said.media)
            incoming.problems += problems
        await query(messages.deliver, incoming)


async def _or(lookup: Awaitable[T], fallback: T) -> T:
    try:
        return await guarded(lookup, LOOKUP_SECONDS)
    except Failure:
        return fallback


def _burst(waiting: list[Waiting], able: Abilities) -> list[Waiting] | float:
    """Files sent one by one, up to the words that go with them; or else the seconds to wait for more."""
    first, patience = waiting[0].event, able.burst_seconds
    burst: list[Waiting] = []
    for each in waiting:
        event = each.event
        joins = isinstance(event, Said) and isinstance(first, Said) and event.sender.id == first.sender.id
        if burst and not (joins and isinstance(event, Said) and TAKES_FILES.match(messages.plain_words(event))):
            return burst
        burst.append(each)
        if not (patience and isinstance(event, Said) and event.media and not messages.plain_words(event)):
            return burst
        if len(burst) == 1 and all((item.size or 0) > able.max_download for item in event.media):
            return burst  # there is nothing to wait with, and its sender is told at once
    left = patience - (timezone.now() - burst[-1].row.created_at).total_seconds()
    return float(left) if left > 0 and len(burst) < MAX_BURST else burst


def _merged(first: Said, burst: list[Waiting]) -> Said:
    if len(burst) == 1:
        return first
    each = [waiting.event for waiting in burst if isinstance(waiting.event, Said)]
    ids = [name for said in each for name in (said.id, *said.aliases)]
    media = [item for said in each for item in said.media]
    return each[-1].model_copy(update={"sender": first.sender, "media": media, "aliases": ids})


def _name_chat(chat: Chat) -> None:
    with writing(shared=True):
        chat.save(update_fields=["name"])


def _welcome(row: Inbound, chat: Chat | None) -> None:
    with writing(shared=True):
        if storing.claim([row]) and chat and chat.kind == Chat.Kind.GROUP and not chat.links.exists():
            tell(chat, "im_chat_not_linked", once=True)


def _refuse(rows: list[Inbound], chat: Chat | None, code: str, details: dict[str, Any]) -> None:
    with writing(shared=True):
        if storing.claim(rows) and chat:
            tell(chat, code, **details)
        if code == "im_event_failed":
            connections.count(rows[0].connection_id, "failed")
