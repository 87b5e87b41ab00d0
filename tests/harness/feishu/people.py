"""What a person does in the client."""

from dataclasses import dataclass

from tests.harness.feishu import clicks
from tests.harness.feishu.api import registration
from tests.harness.feishu.ids import ALL, Member, new_id
from tests.harness.feishu.messages import File


@dataclass
class Picture:
    """An image in a post."""

    data: bytes


def key_for(member, keys):
    key = "@_all" if member is ALL else f"@_user_{len(keys.keys() - {'@_all'}) + 1}"
    keys[key] = member
    return key


def attach(resources, file):
    key = new_id("img_v3_" if file.type == "image" else "file_v3_")
    resources[key] = file
    return key


class Person(Member):
    available = True

    def say(self, chat, *parts, **place):
        keys = {}
        text = " ".join(part if isinstance(part, str) else key_for(part, keys) for part in parts)
        return chat.append(self, "text", {"text": text}, keys=keys, **place)

    def post(self, chat, *paragraphs, title="", files=(), locale=None, **place):
        keys, resources = {}, {}

        def node(part):
            if isinstance(part, dict):
                return part
            if isinstance(part, str):
                return {"tag": "text", "text": part, "style": []}
            if isinstance(part, Picture):
                return {"tag": "img", "image_key": attach(resources, File("", part.data, "image"))}
            return {"tag": "at", "user_id": key_for(part, keys), "user_name": part.name, "style": []}

        rows = [paragraph if isinstance(paragraph, list) else [paragraph] for paragraph in paragraphs]
        content = {"title": title, "content": [[node(part) for part in row] for row in rows]}
        if files:
            content["files"] = [
                {"file_key": attach(resources, file), "file_name": file.name, "is_folder": False} for file in files
            ]
        return chat.append(
            self, "post", {locale: content} if locale else content, keys=keys, resources=resources, **place
        )

    def send(self, chat, kind, content, attached=None, **place):
        """Any type of message. `attached` maps a field of the content to the file whose key it holds."""
        resources = {}
        keys = {name: attach(resources, file) for name, file in (attached or {}).items()}
        return chat.append(self, kind, keys | content, resources=resources, **place)

    def send_image(self, chat, data, **place):
        return self.send(chat, "image", {}, {"image_key": File("", data, "image")}, **place)

    def send_file(self, chat, name, data, **place):
        return self.send(chat, "file", {"file_name": name}, {"file_key": File(name, data)}, **place)

    def send_audio(self, chat, data, **place):
        return self.send(chat, "audio", {"duration": 2000}, {"file_key": File("", data, "opus")}, **place)

    def send_video(self, chat, name, data, cover=b"sample cover", **place):
        attached = {"file_key": File(name, data, "mp4"), "image_key": File("", cover, "image")}
        return self.send(chat, "media", {"file_name": name, "duration": 2000}, attached, **place)

    def send_sticker(self, chat, **place):
        return self.send(chat, "sticker", {}, {"file_key": File("", b"sample sticker")}, **place)

    def recall(self, message):
        with self.feishu.changing():
            return message.withdraw(self)

    def react(self, message, emoji="THUMBSUP"):
        with self.feishu.changing():
            return message.add_reaction(self, emoji)

    def unreact(self, message, emoji="THUMBSUP"):
        with self.feishu.changing():
            return message.remove_reaction(self, lambda reaction: reaction.emoji == emoji)

    def click(self, message, label, *, state=None):
        return clicks.click(self, message, state, label, {})

    def submit(self, message, values, label=None, *, state=None):
        return clicks.click(self, message, state, label, values)

    def scan(self, url, *, without=()):
        return registration.approve(self, url, without)

    def decline(self, url):
        registration.end(url, "access_denied")
