"""Keeping users' and agents' words from coming alive as the platform's mentions, tags and images."""

import json
import re
from typing import Any

from markdown_it import MarkdownIt

BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
PROSE = re.compile(r"(?P<code>(?<!`)(?P<ticks>`++)[^\n]+?(?<!`)(?P=ticks)(?!`))|\\[\\`!<]|<(?!https?://)|!(?=\[)")
ENTITIES = {"<": "&lt;", "\\<": "&lt;", "!": "&#33;"}
TAGS = "at|person|font|a|link|text_tag|local_datetime|number_tag|audio|raw|br|hr|img"
LIVELY = re.compile(rf"<(?=/?(?:{TAGS})\b)|!(?=\[[^\]]*\]\(|\[[^\]]*$)", re.IGNORECASE)
MENTION = re.compile(r"<(?=(?:at|person)\s)", re.IGNORECASE)
WORD_JOINER = "\u2060"


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def measure(text: str) -> int:
    """At most so many bytes of a request, in which a card is JSON inside a JSON string."""
    in_request = len(compact(compact(text)[1:-1]).encode(errors="replace")) - 2
    return in_request + 3 * text.count("<") + 4 * text.count("!")


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, code.removesuffix("\n"), fence])


def inert(markdown: str) -> str:
    """Blocks of code stay as they are, since entities are not decoded there."""
    source = re.sub(r"\r\n?", "\n", markdown)
    lines, pieces, position = re.split(r"(?<=\n)", source), [], 0
    for token in BLOCKS.parse(source):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            code = "".join(lines[start:end])
            if not code.startswith("```"):  # a client may know no other kind, and must still ping nobody
                code = MENTION.sub(f"<{WORD_JOINER}", code)
            pieces += [PROSE.sub(_disarmed, "".join(lines[position:start])), code]
            position = end
    return "".join(pieces) + PROSE.sub(_disarmed, "".join(lines[position:]))


def _disarmed(found: re.Match[str]) -> str:
    if found["code"]:
        # Parsers disagree on where a span ends, so a tag in one is broken in a way that shows nowhere.
        return LIVELY.sub(rf"\g<0>{WORD_JOINER}", found[0])
    return ENTITIES.get(found[0], found[0])
