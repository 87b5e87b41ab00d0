"""The index as an FTS5 table, in which a word is a phrase of its pairs."""

from itertools import pairwise

from django.db import connection

# FTS5's ascii tokenizer splits at ASCII symbols and keeps all else, so symbols are moved to a private-use plane.
SYMBOLS = {code: 0xF0000 + code for code in range(128) if not chr(code).isalnum()}


def _tokens(words: list[str]) -> str:
    """A word's last token is one character, which also keeps a phrase from running on into the next word."""
    moved = (word.translate(SYMBOLS) for word in words)
    return " ".join(word[index : index + 2] for word in moved for index in range(len(word)))


def _phrase(word: str) -> str:
    word = word.translate(SYMBOLS)
    return f'"{word}"*' if len(word) == 1 else '"{}"'.format(" ".join(map("".join, pairwise(word))))


class SqliteIndex:
    def add(self, entry: int, group: str, kind: str, words: list[str]) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO search_index (rowid, place, body) VALUES (%s, %s, %s)",
                [entry, f"{group} {kind}", _tokens(words)],
            )

    def remove(self, entry: int, group: str, kind: str, words: list[str]) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO search_index (search_index, rowid, place, body) VALUES ('delete', %s, %s, %s)",
                [entry, f"{group} {kind}", _tokens(words)],
            )

    def find(self, words: list[str], groups: list[str], kind: str | None, before: int, limit: int) -> list[int]:
        places = " OR ".join(f'"{group}"' for group in groups)
        phrases = " AND ".join(map(_phrase, words))
        match = f"place:({places}) AND body:({phrases})" + (f' AND place:"{kind}"' if kind else "")
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT rowid FROM search_index WHERE search_index MATCH %s AND rowid < %s "
                "ORDER BY rowid DESC LIMIT %s",
                [match, before, limit],
            )
            return [entry for (entry,) in cursor.fetchall()]
