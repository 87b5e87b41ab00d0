"""Groups and direct chats, the people in them, and what they see."""

import base64
import mimetypes
import secrets
import time
from dataclasses import dataclass, field

from tests.harness.qq.calls import openid, timestamp


@dataclass
class File:
    name: str
    data: bytes = field(repr=False)
    kind: int = 4
    bot: object = field(default=None, repr=False)
    moved_to: str = field(default="", repr=False)


@dataclass(eq=False)
class Message:
    text: str = ""
    sender: "Person | None" = None  # None: the bot
    markdown: bool = False
    files: list = field(default_factory=list)
    buttons: dict = field(default_factory=dict)  # each label's button
    mentions: list = field(default_factory=list)
    quote: "Message | None" = None
    passive: tuple | None = None
    streaming: bool = False
    pieces: int = 0
    frame: dict = field(default_factory=dict, repr=False)
    id: str = field(default_factory=lambda: f"ROBOT1.0_{secrets.token_urlsafe(24)}.x!")
    index: str = field(default_factory=lambda: f"REFIDX_{base64.b64encode(secrets.token_bytes(16)).decode()}")
    at: float = field(default_factory=time.monotonic)


@dataclass
class Prompt:
    """A message or an event that the bot may answer."""

    at: float = field(default_factory=time.monotonic)
    numbers: set = field(default_factory=set)


@dataclass
class Click:
    qq: object = field(repr=False)
    at: float = field(default_factory=time.monotonic)
    code: int | None = None
    seconds: float | None = None

    def wait_answered(self):
        self.qq.wait(lambda: self.code is not None, about=self)
        return self


class Chat:
    def __init__(self, bot, kind, receive_all, proactive):
        self.bot, self.qq, self.kind, self.id = bot, bot.qq, kind, openid()
        self.receive_all, self.proactive, self.is_group = receive_all, proactive, kind == "group"
        self.people, self.messages, self.prompts, self.proactive_sends = {}, [], {}, []
        bot.chats[self.id] = self

    def __repr__(self):
        return f"<QQ {self.kind}: {[message.text[:200] for message in self.messages[-12:]]} {self.bot.refusals}>"

    def person(self, name="Sample Person", *, is_bot=False):
        person = Person(self, name, openid() if self.is_group else self.id, is_bot)
        self.people[person.id] = person
        return person

    def attachment(self, name, data, content_type=None, moved_to="", **fields):
        key = secrets.token_hex(12)
        self.qq.transfers[key] = File(name, data, bot=self.bot, moved_to=moved_to)
        guessed = mimetypes.guess_type(name)[0] or ""
        content_type = content_type or (guessed if guessed.startswith(("image/", "video/")) else "file")
        url = f"{self.qq.url}/download?rkey={key}"
        return {"url": url, "filename": name, "size": len(data), "content_type": content_type} | fields

    @property
    def received(self):
        return [message for message in self.messages if not message.sender]

    def wait_for(self, text="", *, after=None, button=None, where=lambda message: True):
        def found():
            later = self.messages[self.messages.index(after) + 1 :] if after else self.messages
            ours = (each for each in later if not each.sender and button in (None, *each.buttons))
            return next((each for each in ours if text in each.text and where(each)), None)

        return self.qq.wait(found, about=(text, button, self))

    def age(self, seconds):
        with self.qq.changing():
            for each in [*self.prompts.values(), *self.messages]:
                each.at -= seconds

    def invite_bot(self):
        self._changed("GROUP_ADD_ROBOT" if self.is_group else "FRIEND_ADD")

    def allow_proactive(self, on):
        self.proactive = on
        self._changed(f"{'GROUP' if self.is_group else 'C2C'}_MSG_{'RECEIVE' if on else 'REJECT'}", answerable=on)

    def _changed(self, name, answerable=True):
        where = {"group_openid": self.id, "op_member_openid": openid()} if self.is_group else {"openid": self.id}
        frame = self.bot.frame(name, where | {"timestamp": int(time.time())})
        if answerable:
            self.prompts["event_id", frame["id"]] = Prompt()
        self.bot.redeliver(frame)


@dataclass(eq=False)
class Person:
    chat: Chat = field(repr=False)
    name: str
    id: str
    is_bot: bool = False

    @property
    def tag(self):
        return f"<@{self.id}>"

    @property
    def wire(self):
        if not self.chat.is_group:
            return {"id": self.id, "user_openid": self.id, "union_openid": "", "username": "", "bot": False}
        return {"id": self.id, "member_openid": self.id, "username": self.name, "bot": self.is_bot}

    def say(self, text="", *, at=False, quote=None, files=(), **fields):
        chat, bot = self.chat, self.chat.bot
        shown = [File(each["filename"], b"") for each in files]
        message = Message(text, self, files=shown, quote=quote)
        extras = [f"msg_idx={message.index}", f"auth_token=sample-{secrets.token_hex(8)}"]
        data = {"id": message.id, "author": self.wire, "content": text, "timestamp": timestamp(), "message_type": 0}
        data["message_scene"] = {"source": "default", "ext": extras}
        if files:
            data["attachments"] = list(files)
        if quote:
            extras.append(f"ref_msg_idx={quote.index}")
            element = {"msg_idx": quote.index, "content": quote.text}
            element |= (
                {"author": quote.sender.wire, "attachments": quote.frame["d"].get("attachments")}
                if quote.sender
                else {}
            )
            data |= {"message_type": 103, "msg_elements": [element]}
        name = self._address(data, at) if chat.is_group else "C2C_MESSAGE_CREATE"
        message.frame = bot.frame(name, data | fields)
        with chat.qq.changing():
            chat.messages.append(message)
            if heard := at or chat.receive_all:
                chat.prompts["msg_id", message.id] = Prompt()
        if heard:
            bot.redeliver(message.frame)
        return message

    def _address(self, data, at):
        chat, bot, text = self.chat, self.chat.bot, data["content"]
        mentions = [
            each.wire | {"scope": "single", "is_you": False} for each in chat.people.values() if each.tag in text
        ]
        data |= {"group_openid": chat.id, "mentions": mentions}
        if not chat.receive_all:
            data["content"] = f" {text} "
            return "GROUP_AT_MESSAGE_CREATE"
        if "<@all>" in text:
            mentions.append({"scope": "all", "is_you": True, "username": "全体成员"})
        if at:
            data["content"] = f"<@{bot.openid}> {text}"
            us = Person(chat, bot.name, bot.openid, is_bot=True)
            mentions.append(us.wire | {"scope": "single", "is_you": True})
        return "GROUP_MESSAGE_CREATE"

    def click(self, message, label):
        chat, bot, button = self.chat, self.chat.bot, message.buttons[label]
        assert button["action"]["permission"]["type"] == 2, "QQ is reported to block clicks by listed people"
        who = {"group_openid": chat.id, "group_member_openid": self.id} if chat.is_group else {"user_openid": self.id}
        where = {"scene": "group", "chat_type": 1} if chat.is_group else {"scene": "c2c", "chat_type": 2}
        pressed = {"type": 11, "resolved": {"button_id": button["id"], "button_data": button["action"]["data"]}}
        data = {"id": secrets.token_hex(16), "type": 11, "data": pressed, "timestamp": timestamp()} | who | where
        frame = bot.frame("INTERACTION_CREATE", data)
        chat.prompts["event_id", frame["id"]], bot.clicks[data["id"]] = Prompt(), Click(chat.qq)
        bot.redeliver(frame)
        return bot.clicks[data["id"]]
