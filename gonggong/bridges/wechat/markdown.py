"""A post as one text, in the Markdown that WeChat shows: bold, code, tables, rules and four levels of heading."""

import re

from markdown_it import MarkdownIt

from gonggong.bridges.contract.posts import Post

MAX_MESSAGE = 4000

PARSER = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
BLOCK_PARSER = MarkdownIt("commonmark", {"html": False}).disable("inline")
HARMLESS = re.compile(r"(paragraph|\w+_list|list_item)_(open|close)|inline|text")
TICKS = re.compile(r"`+")
INLINE_CODE = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)")
IMAGE = re.compile(r"!\[([^\[\]]*+)\]\(\s*+([^\s()]*+)[^()]*+\)")
SMALL_HEADING = re.compile(r"^ {0,3}#{5,6} +")
ITALIC = re.compile(r"(?<![*A-Za-z0-9])(\*\*)?\*(?!\s)([^*]++)(?<!\s)\*(?(1)\*\*)(?!\*)|(?<!\w)_(?!\s)([^_]++)_(?!\w)")
CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]")
LIVE_TAG = re.compile(r"<(?=(a|img|_wc_\w+)\s)", re.IGNORECASE)  # such a link can send words in the reader's name


def render(post: Post) -> str:
    if post.plain:
        heading = " · ".join(filter(None, [post.author, post.status]))
        return _disarm("\n\n".join(filter(None, [heading, post.text, post.verbatim, post.footer])))
    author = f"**{post.author}**" if post.author and _is_plain(post.author) else literal(post.author)
    heading = " · ".join(filter(None, [author, literal(post.status)]))
    text = literal(post.text) if post.literal else reduced(post.text)
    fence = _ticks_around(post.verbatim, 3)
    verbatim = post.verbatim and f"{fence}\n{post.verbatim}\n{fence}"
    return "\n\n".join(filter(None, [heading, text, verbatim, literal(post.footer)]))


def literal(text: str) -> str:
    """Nothing says that WeChat knows backslash escapes, so a line that would be garbled goes as code."""
    return "\n".join(
        line if _is_plain(line) else f"{(ticks := _ticks_around(line, 1))} {line} {ticks}" for line in text.splitlines()
    )


def _is_plain(line: str) -> bool:
    tokens = [each for token in PARSER.parse(line.strip()) for each in (token, *(token.children or ()))]
    return all(HARMLESS.fullmatch(token.type) for token in tokens) and not LIVE_TAG.search(line)


def _ticks_around(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in TICKS.findall(text))])


def reduced(text: str) -> str:
    blocks = [token.map for token in BLOCK_PARSER.parse(text) if token.type == "fence" and token.map]
    code = {number for first, end in blocks for number in range(first, end)}
    lines = re.split(r"\r\n?|\n", text)
    return "\n".join(line if number in code else _reduced_line(line) for number, line in enumerate(lines))


def _reduced_line(line: str) -> str:
    line, pieces, position = SMALL_HEADING.sub("", line), [], 0
    for code in INLINE_CODE.finditer(line):
        pieces += [_reduced_prose(line[position : code.start()]), code[0]]
        position = code.end()
    return "".join([*pieces, _reduced_prose(line[position:])])


def _reduced_prose(text: str) -> str:
    text = IMAGE.sub(lambda image: " ".join(filter(None, image.groups())), text).replace("![", "[")
    return _disarm(ITALIC.sub(_upright, text))


def _upright(italic: re.Match[str]) -> str:
    bold, words = italic[1] or "", italic[2] or italic[3]
    return f"{bold}{words}{bold}" if CJK.search(words) else italic[0]


def _disarm(text: str) -> str:
    return LIVE_TAG.sub("＜", text)
