"""The index as a table with a GIN index: characters and their pairs find candidates, and the text confirms them.

PostgreSQL's own text search does not split Chinese, and pg_trgm cannot serve a word of under three characters.
"""

from itertools import pairwise

from django.db import connection


def _pairs(word: str) -> list[int]:
    return [ord(first) << 21 | ord(second) for first, second in pairwise(word)]


def _array(tokens: set[int]) -> str:
    """As one literal, which is far quicker to send than a list."""
    return f"{{{','.join(map(str, tokens))}}}"


class PostgresIndex:
    def add(self, entry: int, group: str, kind: str, words: list[str]) -> None:
        body = " ".join(words)
        tokens = {*map(ord, body), *(pair for word in words for pair in _pairs(word))}
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO search_index (entry, place, kind, body, tokens) VALUES (%s, %s, %s, %s, %s)",
                [entry, group, kind, body, _array(tokens)],
            )

    def remove(self, entry: int, group: str, kind: str, words: list[str]) -> None:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM search_index WHERE entry = %s", [entry])

    def find(self, words: list[str], groups: list[str], kind: str | None, before: int, limit: int) -> list[int]:
        tokens = {token for word in words for token in _pairs(word) or [ord(word)]}
        confirmed = " AND ".join("strpos(body, %s) > 0" for _ in words)
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT entry FROM search_index WHERE tokens @> %s AND {confirmed} AND place = ANY(%s) "
                "AND kind = coalesce(%s, kind) AND entry < %s ORDER BY entry DESC LIMIT %s",
                [_array(tokens), *words, groups, kind, before, limit],
            )
            return [entry for (entry,) in cursor.fetchall()]
