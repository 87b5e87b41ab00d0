"""Who a text mentions. One parser for every surface."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markdown_it import MarkdownIt

# Chinese, Japanese and Korean are written without spaces, so their characters never continue a word.
LETTER = r"[^\W_\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
WORD_END = rf"(?![-._]?{LETTER})"  # also keeps `dev` out of @dev-ops and @dev.example.com
CODE_SPAN = r"(?<![`\\])(`++).+?(?<!`)\1(?!`)"
URL = r"(?:://|\bwww\.)[^\s<>)\]，。；：！？、）】」》]+"
# Only to find code blocks. Quotes are slow to parse, and a fence inside one still reads as a code span.
BLOCKS = MarkdownIt("commonmark").disable(["inline", "blockquote", "html_block", "reference"])


@dataclass(frozen=True)
class Mentions:
    names: list[str]  # in order of appearance, each once
    request: str  # the text, less the mentions that open it
    bare: str  # and less those that close it or follow a command, as in "/queue @dev steer"
    with_end: str  # `bare`, but with those that close it


def has_at_sign(text: str) -> bool:
    return "@" in text or "＠" in text


def parse_mentions(text: str, known: Iterable[str]) -> Mentions:
    text = text.strip()
    folded = " ".join(text.casefold().split())
    names = sorted((name for name in known if name.casefold() in folded), key=len, reverse=True)
    if not names:
        return Mentions([], text, text, text)
    patterns = [_pattern(name) for name in names]
    mention = f"[@＠](?:{'|'.join(patterns)})"

    opening = re.match(rf"(?:{mention}[,，:：、]?\s*)*+", text, re.IGNORECASE)
    request = text[opening.end() if opening else 0 :]
    end = len(request)
    for match in reversed(list(re.finditer(rf"{mention}\s*", request, re.IGNORECASE))):
        if match.end() == end:
            end = match.start()
    after_command = re.compile(rf"\A([/／]\S+\s+)(?:{mention}\s*)++", re.IGNORECASE)
    bare, with_end = (after_command.sub(r"\1", part) for part in (request[:end].rstrip(), request))
    return Mentions(list(dict.fromkeys(_find(text, names, patterns))), request, bare, with_end)


def _find(text: str, names: list[str], patterns: list[str]) -> Iterable[str]:
    """Code and URLs are matched too, so that the scan steps over them."""
    choices = "|".join(f"(?P<n{index}>{pattern})" for index, pattern in enumerate(patterns))
    scanner = re.compile(f"{CODE_SPAN}|{URL}|[@＠](?:{choices})", re.IGNORECASE | re.DOTALL)
    for prose in (token.content for token in BLOCKS.parse(text) if token.type == "inline"):
        previous_end = 0
        for match in scanner.finditer(prose):
            name = match.lastgroup and names[int(match.lastgroup[1:])]
            before = prose[max(previous_end, match.start() - 2) : match.start()]
            if name and not _is_address(before, name, prose[match.end() : match.end() + 2]):
                yield name
            previous_end = match.end()


def _pattern(name: str) -> str:
    spaced = r"[^\S\n]".join(map(re.escape, name.split()))
    return spaced + (WORD_END if re.match(LETTER, name[-1]) else "")


def _is_address(before: str, name: str, after: str) -> bool:
    """root@dev is a login and example.com/@dev a page, but bug@后端助手 is a word and then a mention."""
    return bool(
        re.search(rf"{LETTER}[-_+/]?\Z", before) and (re.match(LETTER, name) or re.match(rf"\.{LETTER}", after))
    )
