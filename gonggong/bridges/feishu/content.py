"""A received message's content, as Markdown, mentions and files."""

import json
import re
from dataclasses import dataclass, field

from gonggong.bridges.contract.events import Media, Person
from gonggong.bridges.feishu.client import Json
from gonggong.bridges.feishu.markup import fenced

MENTION = re.compile(r'(@_user_\d+|@_all)|<at user_id="([\w@]{1,64})">[^<]{0,100}</at>')
EVERYONE = ("@_all", "all")
DEFAULT_NAMES = {"image": "image.png", "audio": "audio.opus", "media": "video.mp4", "file": "file"}


@dataclass
class Content:
    message_id: str
    mentioned: dict[str, Person]  # by placeholder, and by id
    bot: str
    words: list[str | Person] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    to_app: bool = False

    def read(self, kind: str, source: str) -> None:
        try:
            if kind == "text":
                self._text(json.loads(source)["text"])
            elif kind == "post":
                self._post(json.loads(source))
            elif kind in DEFAULT_NAMES:
                self._attach(kind, json.loads(source))
            else:
                self.words.append(f"[{kind}]")
        except (ValueError, LookupError, TypeError, AttributeError):
            self.words.append(f"[{kind}]")
        self._tidy()

    def _text(self, text: str) -> None:
        position = 0
        for found in MENTION.finditer(text):
            self.words.append(text[position : found.start()])
            self._mention(found[1] or found[2], found[0])
            position = found.end()
        self.words.append(text[position:])

    def _mention(self, key: str, otherwise: str) -> None:
        person = self.mentioned.get(key)
        if key in EVERYONE:
            self.words.append("@all")
        elif person and person.id == self.bot:
            self.to_app = True
        else:
            self.words.append(person or otherwise)

    def _attach(self, kind: str, node: Json) -> None:
        form = "image" if kind == "image" else "file"
        handle = {"message": self.message_id, "key": node[f"{form}_key"], "type": form}
        if all(each.handle != handle for each in self.media):
            self.media.append(Media(name=node.get("file_name") or DEFAULT_NAMES[kind], handle=handle))

    def _post(self, post: Json) -> None:
        if not post.keys() & {"content", "content_v2", "files"}:
            post = next((each for each in post.values() if isinstance(each, dict)), {})  # under its locale
        if title := post.get("title"):
            self.words.append(f"{title}\n")
        for paragraph in post.get("content_v2") or post.get("content") or []:
            for node in paragraph:
                self._node(node)
            self.words.append("\n")
        for file in post.get("files") or []:
            if file.get("is_folder"):
                self.words.append(f"[folder: {file.get('file_name', '')}]\n")
            else:
                self._attach("file", file)

    def _node(self, node: Json) -> None:
        text = node.get("text") or ""
        match node.get("tag"):
            case "text" | "md":
                self._text(text)
            case "a":
                link = node.get("href") or text
                self.words.append(link if text in ("", link) else f"[{text}]({link})")
            case "at":
                self._mention(node.get("user_id", ""), node.get("user_name") or "")
            case "img":
                self._attach("image", node)
            case "media":
                self._attach("media", node)
            case "code_block":
                self.words.append(f"\n{fenced(text, (node.get('language') or '').lower())}\n")
            case "hr":
                self.words.append("\n---\n")
            case "emotion":
                self.words.append(f"[{node.get('emoji_type', 'emotion')}]")
            case other:
                self.words.append(text or f"[{other}]")

    def _tidy(self) -> None:
        """Joins the runs of text, and trims both ends, so that a command after a mention of our app is first."""
        joined: list[str | Person] = [""]
        for part in self.words:
            if isinstance(part, str) and isinstance(joined[-1], str):
                joined[-1] += part
            else:
                joined.append(part)
        if isinstance(joined[0], str):
            joined[0] = joined[0].lstrip()
        if isinstance(joined[-1], str):
            joined[-1] = joined[-1].rstrip()
        self.words = [part for part in joined if part]
