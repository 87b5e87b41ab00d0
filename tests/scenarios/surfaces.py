"""Where people talk to bots. A scenario acts and reads only through a surface, so that it can run on any of them.

The room itself (people, bots, settings) is always arranged through the API, as its owner would.
"""

import re
import secrets
from dataclasses import dataclass

import pytest

from tests.harness.feishu import File
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.qq_bridge import QQBridge
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding


class Refused(Exception):
    """The surface told the sender why not. Its one argument is the sentence."""


@dataclass(frozen=True)
class Line:
    """A message as a reader of the surface sees it."""

    id: str
    author: str
    text: str
    files: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()


class Web:
    def __init__(self, server, platforms, reader, group):
        self.reader, self.group = reader, group

    def close(self):
        pass

    def shown(self):
        """The text of everything that a reader sees now, oldest first."""
        runs = {run["card"]: run for run in self.reader.all(f"/groups/{self.group}/runs")}
        texts = []
        for line in self.lines():
            run = runs.get(line.id, {})
            asks = self.reader.all(f"/runs/{run['id']}/approvals") if run else []
            asked = self.reader.all(f"/runs/{run['id']}/questions") if run else []
            parts = [run.get("reply", line.text), run.get("reason_text"), *line.files, *(a["preview"] for a in asks)]
            parts += [question["text"] for each in asked for question in each["questions"]]
            texts.append(" ".join(filter(None, [line.author, *parts])))
        return texts

    def privately(self, person):
        """Gives what to call for the texts that this person alone is shown."""
        return Web(None, None, person, self.group).shown

    def refused(self, act, words):
        with pytest.raises(Refused, match=words):
            act()

    def append(self, person, run, text):
        self.say(person, text, append_to=run)

    def say(self, person, text, *, quote=None, files=None, append_to=None):
        """`files` maps names to bytes. Returns the message's id."""
        attachments = [person.upload(self.group, name, content)["id"] for name, content in (files or {}).items()]
        body = {"text": text, "quote": quote, "attachments": attachments, "append_to": append_to}
        return self._post(person, f"/groups/{self.group}/messages", client_id=secrets.token_hex(8), **body)["id"]

    def click(self, person, line, button):
        assert button in line.buttons
        return self.say(person, button, quote=line.id)

    def allow(self, person, run):
        self._post(person, f"/approvals/{person.approval(run)['id']}/decision", decision="once")

    def choose(self, person, run, label):
        self._post(person, f"/questions/{person.question(run)['id']}/answer", answers=[[label]])

    def stop(self, person, run):
        self._post(person, f"/runs/{run}/stop")

    def recall(self, person, message):
        self._post(person, f"/messages/{message}/recall")

    def lines(self):
        """Oldest first."""
        return [
            Line(
                message["id"],
                message["author"]["name"],
                message["text"],
                tuple(file["name"] for file in message["files"]),
                tuple(message["buttons"]),
            )
            for message in reversed(self.reader.all(f"/groups/{self.group}/messages"))
        ]

    def _post(self, person, route, **body):
        response = person.http.post(route, json=body)
        if response.is_client_error:
            raise Refused(response.json()["message"])
        return response.raise_for_status().json()


class Bridged:
    """An IM chat that is linked to the group. Scenarios name messages by our ids, and the bridge's table translates."""

    def __init__(self, server, group):
        self.server, self.group = server, group

    def ours(self, remote_id):
        """Once the server has taken it up."""
        query = "SELECT message_id FROM bridges_remotemessage WHERE remote_id = %s"
        return eventually(lambda: self.server.sql(query, str(remote_id)))[0][0]

    def theirs(self, message, among):
        """The first of the platform's messages, as `among()` lists them, that stands for this one of ours."""

        def found():
            rows = self.server.sql("SELECT remote_id FROM bridges_remotemessage WHERE message_id = %s", message)
            return [each for each in among() if (str(each.id),) in rows]

        return eventually(found)[0]

    def refused(self, act, words):
        act()
        eventually(lambda: any(words in text for text in self.shown()))


class Feishu(Bridged):
    platform = "feishu"

    def __init__(self, server, platforms, owner, group):
        super().__init__(server, group)
        self.bridge = FeishuBridge(server, platforms[self.platform], self.platform)
        self.chat = self.bridge.linked_chat(owner, group)

    def close(self):
        self.bridge.unbind()
        assert (self.bridge.app.refusals, self.bridge.app.violations) == ([], [])

    def shown(self):
        return [" ".join([each.text, *(file.name for file in each.files)]) for each in self.chat.messages]

    def say(self, person, text, *, quote=None, files=None):
        sender = self.bridge.person(person, self.chat)
        quoted = quote and self.theirs(quote, lambda: self.chat.log)
        if files:
            sent = sender.post(self.chat, text, files=[File(*file) for file in files.items()], quote=quoted)
        else:
            sent = sender.say(self.chat, text, quote=quoted)
        return self.ours(sent.id)

    def privately(self, person):
        direct = self.bridge.direct(person)
        self.bridge.link(person, direct)
        return lambda: [each.text for each in direct.messages]

    def _card(self, button):
        return self.chat.wait_for("", button=button)

    def append(self, person, run, text):
        card = self._card("Append")
        self.bridge.person(person, self.chat).submit(card, dict.fromkeys(card.fields, text), "Append")

    def allow(self, person, run):
        self.bridge.person(person, self.chat).click(self._card("Allow once"), "Allow once")

    def choose(self, person, run, label):
        self.bridge.person(person, self.chat).click(self._card(label), label)

    def stop(self, person, run):
        self.bridge.person(person, self.chat).click(self._card("Stop"), "Stop")

    def recall(self, person, message):
        self.bridge.twin(person).recall(self.theirs(message, lambda: self.chat.log))


class Lark(Feishu):
    platform = "lark"


class WeChat(Bridged):
    """It has only direct chats, so each person links their own, and the owner's is the one that is read. No recall."""

    def __init__(self, server, platforms, owner, group):
        super().__init__(server, group)
        self.fake, self.bindings = platforms["wechat"], {}
        self.reader = self._phone(owner)

    def _phone(self, person):
        if person.id not in self.bindings:
            self.bindings[person.id] = WeChatBinding(person, self.fake, self.group)
        return self.bindings[person.id].phone

    def close(self):
        for binding in self.bindings.values():
            binding.unbind()
            assert (binding.phone.refusals, binding.phone.violations) == ([], [])

    def shown(self):
        return [" ".join([each.text, *(file.name for file in each.files)]) for each in self.reader.messages]

    def privately(self, person):
        return lambda: [each.text for each in self._phone(person).messages]

    def say(self, person, text, *, quote=None, files=None):
        phone = self._phone(person)
        for name, content in (files or {}).items():
            phone.send_file(name, content)
        return self.ours(phone.say(text, quote=quote and self.theirs(quote, lambda: phone.messages)).id)

    def append(self, person, run, text):
        self.say(person, f"/append {text}")

    def allow(self, person, run):
        self._phone(person).wait_for("Reply 1 to allow")
        self.say(person, "1")

    def choose(self, person, run, label):
        asked = self._phone(person).wait_for(f". {label}\n")
        self.say(person, re.search(rf"(\d+)\. {label}\n", asked.text)[1])

    def stop(self, person, run):
        self.say(person, "/stop")


class QQ(Bridged):
    """A group that shows the bot only its mentions, and takes proactive messages. QQ tells of no recall."""

    def __init__(self, server, platforms, owner, group):
        super().__init__(server, group)
        self.bridge = QQBridge(server, platforms["qq"])
        self.chat = self.bridge.linked_chat(owner, group)

    def close(self):
        self.bridge.unbind()
        assert (self.bridge.bot.refusals, self.bridge.bot.violations) == ([], [])

    def shown(self):
        return [" ".join([each.text, *(file.name for file in each.files)]) for each in self.chat.messages]

    def privately(self, person):
        direct = self.bridge.linked_chat(person, None, "direct")
        return lambda: [each.text for each in direct.messages]

    def say(self, person, text, *, quote=None, files=None):
        quoted = quote and self.theirs(quote, lambda: self.chat.messages)
        attached = [self.chat.attachment(*file) for file in (files or {}).items()]
        return self.ours(self.bridge.person(person, self.chat).say(text, at=True, quote=quoted, files=attached).id)

    def append(self, person, run, text):
        self.say(person, f"/append {text}")

    def allow(self, person, run):
        self.choose(person, run, "Allow once")

    def choose(self, person, run, label):
        self.bridge.person(person, self.chat).click(self.chat.wait_for(button=label), label)

    def stop(self, person, run):
        self.say(person, "/stop")


SURFACES = {"web": Web, "feishu": Feishu, "lark": Lark, "wechat": WeChat, "qq": QQ}
