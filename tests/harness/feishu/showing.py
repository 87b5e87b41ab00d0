"""What a client makes of content: the text that shows, and the mentions and markup that come alive in it."""

import html
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from tests.harness.feishu.ids import ALL

BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
INLINE_CODE = re.compile(r"(?<![`\\])(`+)(?!`)(?:(?!\n\n).)+?(?<!`)\1(?!`)", re.DOTALL)
AT = re.compile(r"""<at\s+(?:user_id|open_id|ids?|email)\s*=\s*["']?([^"'>\s]*)["']?[^>]*>(?:[^<]*</at>)?""")
CARD_TAG = re.compile(r"</?(font|a|link|text_tag|person|local_datetime|number_tag|audio|raw|br|hr)(?:\s[^<>]*)?/?>")
TEXT_TAG = re.compile(r"</?([bius])>")
IMAGE = re.compile(r"(?<!\\)!\[[^\]]*\]\(([^)\s]*)[^)]*\)")
KEY = re.compile(r"@_(?:user_\d+|all)")


@dataclass
class Shown:
    """One state of a message."""

    sender: object
    text: str = ""
    streaming: bool = False
    tables: int = 0
    mentions: list = field(default_factory=list)
    markup: list = field(default_factory=list)
    images: list = field(default_factory=list)
    strangers: list = field(default_factory=list)  # mentioned ids that the sender does not know
    controls: list = field(default_factory=list)  # (label, element, its form)
    fields: dict = field(default_factory=dict)

    @property
    def buttons(self):
        return [label for label, element, _ in self.controls if not element.get("disabled")]

    def mention(self, member):
        self.mentions.append(member)
        return f"@{member.name}"

    def mention_ids(self, ids):
        members = {each: member_known_as(self.sender, each) for each in ids.split(",")}
        self.strangers += [each for each, member in members.items() if not member]
        return " ".join(self.mention(member) for member in members.values() if member)

    def strip_tags(self, tags, text):
        self.markup += [tag[1] for tag in tags.finditer(text) if not tag[0].startswith("</")]
        return tags.sub(lambda tag: "\n" * (tag[1] == "br"), text)

    def prose(self, text):
        self.images += IMAGE.findall(text)
        return html.unescape(self.strip_tags(CARD_TAG, AT.sub(lambda at: self.mention_ids(at[1]), text)))

    def outside_blocks(self, text):
        shown, position = "", 0
        for code in INLINE_CODE.finditer(text):
            shown += self.prose(text[position : code.start()]) + code[0]
            position = code.end()
        return shown + self.prose(text[position:])

    def markdown(self, source):
        """Markdown's own marks are kept. In code, tags and entities are shown as they are written."""
        lines, shown, position = re.split(r"(?<=\n)", source), "", 0
        for token in BLOCKS.parse(source):
            self.tables += token.type == "table_open"
            if token.type in ("fence", "code_block"):
                start, end = token.map
                shown += self.outside_blocks("".join(lines[position:start])) + "".join(lines[start:end])
                position = end
        return shown + self.outside_blocks("".join(lines[position:]))


def member_known_as(app, given):
    return ALL if given == "all" else app.acquaintances.get(given) or app.feishu.people.get(given)


def show_content(shown, kind, content, keys):
    def named(text):
        return KEY.sub(lambda key: shown.mention(keys[key[0]]) if key[0] in keys else key[0], text)

    def node_text(node):
        if node["tag"] == "md":
            return shown.markdown(node["text"])
        return named(node["user_id"]) if node["tag"] == "at" else node.get("text", "")

    if kind == "text":
        from_person = shown.sender.union_id in shown.sender.feishu.people
        shown.text = named(content["text"] if from_person else shown.strip_tags(TEXT_TAG, content["text"]))
    elif kind == "post":
        content = content if "content" in content else next(iter(content.values()))
        paragraphs = ["".join(map(node_text, paragraph)) for paragraph in content.get("content", [])]
        shown.text = "\n".join(filter(None, [content.get("title"), *paragraphs]))
    return shown
