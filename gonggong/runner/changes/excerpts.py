"""The beginning of a file or a patch, as it may leave the machine."""

from gonggong.runner.clipping import scrub
from gonggong.runner.masking import mask

_MARGIN = 20_000  # characters; longer than any secret


def bytes_needed(limit: int) -> int:
    return 4 * (limit + _MARGIN)


def excerpt(content: bytes, limit: int) -> tuple[str, bool]:
    """At most `limit` characters, and whether they are cut. Masking comes first, so that no cut halves a secret."""
    whole = len(content) < bytes_needed(limit)
    text = scrub(mask(content[: bytes_needed(limit)].decode(errors="replace")))
    if whole and len(text) <= limit:
        return text, False
    text = text[:limit] if whole else text[:-_MARGIN][:limit]
    return text[: text.rfind("\n") + 1] if "\n" in text[-_MARGIN:] else text, True
