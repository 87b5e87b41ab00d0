"""The search index. Its tokens are pairs of characters, so any part of a word matches, in Chinese too."""

from collections.abc import Iterable
from itertools import pairwise

from django.db import connection

from gonggong.groups.models import Message, SearchEntry
from gonggong.system.names import name_key

# FTS5's ascii tokenizer splits at ASCII symbols and keeps all else, so symbols are moved to a private-use plane.
SYMBOLS = {code: 0xF0000 + code for code in range(128) if not chr(code).isalnum()}


def _words(text: str) -> list[str]:
    return [word.translate(SYMBOLS) for word in name_key(text).split()]


def _tokens(text: str) -> str:
    """A word's last token is one character, which also keeps a phrase from running on into the next word."""
    return " ".join(word[index : index + 2] for word in _words(text) for index in range(len(word)))


def _phrase(word: str) -> str:
    return f'"{word}"*' if len(word) == 1 else '"{}"'.format(" ".join(map("".join, pairwise(word))))


def index(message: Message, kind: str, ref: str, text: str) -> None:
    if text:
        entry = SearchEntry.objects.create(message=message, kind=kind, ref=ref)
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO search_index (rowid, place, body) VALUES (%s, %s, %s)",
                [entry.id, f"{message.group_id} {kind}", _tokens(text)],
            )


def forget(message: Message) -> None:
    """Call it while the message still has its words: the index keeps no copy of what to take out."""
    texts = {message.id: message.text} | dict(message.attachments.values_list("id", "name"))
    with connection.cursor() as cursor:
        for entry in SearchEntry.objects.filter(message=message):
            cursor.execute(
                "INSERT INTO search_index (search_index, rowid, place, body) VALUES ('delete', %s, %s, %s)",
                [entry.id, f"{message.group_id} {entry.kind}", _tokens(texts[entry.ref])],
            )
            entry.delete()


def find(query: str, groups: Iterable[str], kind: str | None, before: int, limit: int) -> list[int]:
    """The ids of the newest entries that hold every word of the query."""
    places = " OR ".join(f'"{group}"' for group in groups)
    phrases = " AND ".join(map(_phrase, _words(query)))
    if not (places and phrases):
        return []
    match = f"place:({places}) AND body:({phrases})" + (f' AND place:"{kind}"' if kind else "")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rowid FROM search_index WHERE search_index MATCH %s AND rowid < %s ORDER BY rowid DESC LIMIT %s",
            [match, before, limit],
        )
        return [entry for (entry,) in cursor.fetchall()]
