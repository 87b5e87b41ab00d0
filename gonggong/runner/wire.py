"""Reads an agent's JSON leniently: a field of the wrong shape counts as absent, and the rest is still used."""

from typing import Any

Json = dict[str, Any]


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def number_at(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    return found if type(found) is int and abs(found) < 2**31 else None


def objects_at(value: Any, *path: str) -> list[Json]:
    found = dig(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
