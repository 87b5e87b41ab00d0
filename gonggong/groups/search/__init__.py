"""The search index. Its tokens are pairs of characters, so any part of a word matches, in Chinese too."""

from collections.abc import Iterable

from django.db import connection

from gonggong.groups.models import Message, SearchEntry
from gonggong.groups.search.postgres import PostgresIndex
from gonggong.groups.search.sqlite import SqliteIndex
from gonggong.system.names import name_key

_index = PostgresIndex() if connection.vendor == "postgresql" else SqliteIndex()


def _words(text: str) -> list[str]:
    return name_key(text).split()


def index(message: Message, kind: str, ref: str, text: str) -> None:
    if text:
        entry = SearchEntry.objects.create(message=message, kind=kind, ref=ref)
        _index.add(entry.id, message.group_id, kind, _words(text))


def _indexed_words(entry: SearchEntry, message: Message) -> list[str]:
    return _words(message.attachments.get(id=entry.ref).name if entry.kind == SearchEntry.Kind.FILE else message.text)


def forget(message: Message) -> None:
    """Call it while the message still has its words: SQLite's index keeps no copy of what to take out."""
    for entry in SearchEntry.objects.filter(message=message):
        _index.remove(entry.id, message.group_id, entry.kind, _indexed_words(entry, message))
        entry.delete()


def fill() -> None:
    """For an empty index, whose entries have come from another database."""
    for entry in SearchEntry.objects.select_related("message").iterator():
        _index.add(entry.id, entry.message.group_id, entry.kind, _indexed_words(entry, entry.message))


def find(query: str, groups: Iterable[str], kind: str | None, before: int, limit: int) -> list[int]:
    """The ids of the newest entries that hold every word of the query."""
    words, places = _words(query), list(groups)
    return _index.find(words, places, kind, before, limit) if words and places else []
