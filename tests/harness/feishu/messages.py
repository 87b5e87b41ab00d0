"""A message, as the people in its chat see it."""

from dataclasses import dataclass

from tests.harness.feishu.errors import require
from tests.harness.feishu.events import REACTED, RECALLED, UNREACTED
from tests.harness.feishu.ids import new_id, now_ms
from tests.harness.feishu.showing import Shown, show_content


@dataclass
class File:
    name: str
    data: bytes
    type: str = "stream"


@dataclass
class Reaction:
    id: str
    member: object
    emoji: str
    at: int


def of_latest_state(name):
    return property(lambda message: getattr(message.states[-1], name))


class Message:
    text, buttons, fields = of_latest_state("text"), of_latest_state("buttons"), of_latest_state("fields")
    mentions, markup = of_latest_state("mentions"), of_latest_state("markup")

    def __init__(self, chat, sender, kind, content, *, keys=None, resources=None, card=None, quote=None, thread=None):
        self.id, self.chat, self.sender, self.type = new_id("om_"), chat, sender, kind
        self.created = self.updated = now_ms()
        self.card, self.resources = card, resources or {}
        self.recalled, self.edits, self.reacted, self.events, self.states = False, 0, [], {}, []
        self.parent, self.root, self.thread_id = quote, quote and (quote.root or quote), None
        if target := thread or (quote and quote.thread_id and quote):
            self.join_thread(target)
        if card:
            card.message, self.states = self, card.states
            self.content, self.keys = content, {}
        else:
            self.rewrite(content, keys or {})

    def __repr__(self):
        return f"<{self.sender.name}, {self.type}{', recalled' * self.recalled}: {self.text[:300]!r} {self.buttons}>"

    def join_thread(self, target):
        threads = self.chat.feishu.threads
        target.thread_id = self.thread_id = target.thread_id or new_id("omt_", 8)
        self.parent = self.root = threads.setdefault(self.thread_id, target)

    def rewrite(self, content, keys):
        """`keys` gives the member for whom each `@_user_N` stands."""
        self.content, self.keys, self.updated = content, keys, now_ms()
        self.states.append(show_content(Shown(self.sender), self.type, content, keys))

    @property
    def thread(self):
        """The message that began the thread in which this is a reply."""
        root = self.chat.feishu.threads.get(self.thread_id)
        return None if root is self else root

    @property
    def quote(self):
        return None if self.thread else self.parent

    @property
    def history(self):
        return [state.text for state in self.states]

    @property
    def files(self):
        return list(self.resources.values())

    @property
    def reactions(self):
        return [(reaction.member, reaction.emoji) for reaction in self.reacted]

    @property
    def streaming(self):
        return bool(self.card and self.card.streaming)

    @property
    def event(self):
        assert len(self.events) == 1, f"{len(self.events)} apps were shown {self}"
        return next(iter(self.events.values()))

    def expire_stream(self):
        with self.chat.feishu.changing():
            assert self.streaming, f"{self} is not streaming"
            self.card.streaming_since -= self.sender.limits.stream_seconds

    def age(self, seconds):
        self.created -= int(seconds * 1000)
        if self.card:
            self.card.created -= seconds

    def tell(self, kind, scopes, body_for):
        """Every app in the chat hears of it, even the one that did it."""
        apps = [app for app in self.chat.apps if app.scopes & {"im:message", *scopes}]
        events = [app.raise_event(kind, {"message_id": self.id} | body_for(app)) for app in apps]
        return next(filter(None, events), None)

    def withdraw(self, by):
        self.recalled, self.updated = True, now_ms()
        body = {"chat_id": self.chat.id, "recall_time": str(self.updated)}
        body["recall_type"] = "message_owner" if by is self.sender else "group_owner"
        return self.tell(RECALLED, {"im:message:readonly"}, lambda app: body)

    def add_reaction(self, member, emoji):
        self.reacted.append(reaction := Reaction(new_id(""), member, emoji, now_ms()))
        return self.tell_of_reaction(REACTED, reaction)

    def remove_reaction(self, member, matches):
        reaction = next((each for each in self.reacted if each.member is member and matches(each)), None)
        require(reaction, 230001, "no such reaction of yours")
        self.reacted.remove(reaction)
        return self.tell_of_reaction(UNREACTED, reaction)

    def tell_of_reaction(self, kind, reaction):
        def body_for(app):
            body = {"reaction_type": {"emoji_type": reaction.emoji}, "action_time": str(now_ms())}
            if reaction.member in self.chat.apps:
                return body | {"operator_type": "app", "app_id": reaction.member.id}
            return body | {"operator_type": "user", "user_id": reaction.member.ids(app)}

        return self.tell(kind, {"im:message.reactions:read", "im:message:readonly"}, body_for)
