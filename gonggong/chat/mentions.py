"""Who a text mentions. One parser for every surface."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markdown_it import MarkdownIt

# Chinese, Japanese and Korean are written without spaces, so their characters never continue a word.
LETTER = r"[^\W_\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
WORD_END = rf"(?![-._]?{LETTER})"  # also keeps `dev` out of @dev-ops and @dev.example.com
CODE_SPAN = r"(?<![`\\])(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"
URL = r"(?:://|\bwww\.)[^\s<>)\]，。；：！？、）】」》]+"
BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "reference"])


@dataclass(frozen=True)
class Mentions:
    names: list[str]  # in order of appearance, each once
    request: str  # the text, less the mentions that open it
    words: str  # the text, less every mention


def parse_mentions(text: str, known: Iterable[str]) -> Mentions:
    folded = " ".join(text.casefold().split())
    names = sorted((name for name in known if name.casefold() in folded), key=len, reverse=True)
    if not names:
        return Mentions([], text.strip(), text.strip())
    mention = "[@＠](?:{})".format("|".join(f"(?P<n{index}>{_pattern(name)})" for index, name in enumerate(names)))
    scanner = re.compile(f"{CODE_SPAN}|{URL}|{mention}", re.IGNORECASE | re.DOTALL)

    def name_in(match: re.Match[str]) -> str | None:
        return names[int(match.lastgroup[1:])] if match.lastgroup and match.lastgroup != "ticks" else None

    found = []
    for prose in (token.content for token in BLOCKS.parse(text.strip()) if token.type == "inline"):
        previous_end = 0
        for match in scanner.finditer(prose):
            if (name := name_in(match)) and not _is_address(prose[previous_end : match.start()][-1:], name):
                found.append(name)
            previous_end = match.end()

    anonymous = re.sub(r"\(\?P<n\d+>", "(?:", mention)
    opening = re.match(rf"\s*(?:{anonymous}[,，:：、]?\s*)*+", text, re.IGNORECASE)
    request = text[opening.end() if opening else 0 :].rstrip()
    words = re.sub(anonymous, " ", request, flags=re.IGNORECASE).strip()
    return Mentions(list(dict.fromkeys(found)), request, words)


def _pattern(name: str) -> str:
    spaced = r"[^\S\n]".join(map(re.escape, name.split()))
    return spaced + (WORD_END if re.match(LETTER, name[-1]) else "")


def _is_address(before: str, name: str) -> bool:
    """root@dev is a login, but bug@后端助手 is a word and then a mention."""
    return bool(re.match(LETTER, before) and re.match(LETTER, name))
