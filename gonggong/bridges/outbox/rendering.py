"""What a chat should show of a message, and how a post is cut to the chat's size."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from django.utils import timezone

from gonggong.bridges.contract.adapter import Abilities
from gonggong.bridges.contract.events import Person
from gonggong.bridges.contract.posts import Button, Post, Upload
from gonggong.bridges.models import Chat
from gonggong.bridges.outbox.parts import WHOLE
from gonggong.bridges.outbox.splitting import split
from gonggong.bridges.platforms import abilities_in
from gonggong.groups.attachments import stored_file
from gonggong.groups.models import Attachment, Message
from gonggong.runs.asks import Asked
from gonggong.system.wording import word

MAX_PARTS, MAX_RATIONED_PARTS = 5, 2  # past these, the opening and a file
MAX_MENTIONS = 20
MAX_LINE = 600  # of a status or a footer
SHOWN_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")

Posts = dict[str, Post]


@dataclass
class Screen:
    """One chat, in one language."""

    chat: Chat
    language: str

    @cached_property
    def abilities(self) -> Abilities:
        return abilities_in(self.chat)

    def say(self, code: str, /, **params: object) -> str:
        return word(code, params, self.language)

    def reason(self, stored: dict[str, Any] | None) -> str:
        return self.say(stored["code"], **stored["params"]) if stored else ""

    def mentions(self, user_ids: list[str]) -> tuple[Person, ...]:
        if not user_ids or self.chat.kind == Chat.Kind.DIRECT:
            return ()
        reachable = self.chat.speakers if self.abilities.local_ids else self.chat.connection.identities
        known = reachable.filter(user__in=user_ids).order_by("id")[:MAX_MENTIONS]
        return tuple(Person(id=identity.remote_id, name=identity.name) for identity in known)

    def buttons(self, buttons: list[Button]) -> tuple[Button, ...]:
        """Labels that must be cut are numbered, as they may then read alike."""
        usable = [button for button in buttons if self.abilities.fields or not button.asks]
        if any(len(button.label) > (most := self.abilities.max_label) for button in usable):
            usable = [
                each if each.asks else replace(each, label=clip(f"{number} {each.label}", most))
                for number, each in enumerate(usable, 1)
            ]
        return tuple(usable) if len(usable) <= self.abilities.buttons else ()

    def fits(self, text: str) -> bool:
        return len(text) <= self.abilities.max_text and self.abilities.measure(text) <= self.abilities.max_text

    def cut(self, text: str, most: int) -> list[str]:
        able = self.abilities
        return list(islice(split(text, able.max_text, able.measure, able.max_tables), most))

    def remaining(self, asked: Asked) -> str:
        """Only on a post that is never edited, where it is true as it is sent."""
        minutes = math.ceil((asked.expires_at - timezone.now()).total_seconds() / 60)
        allowed = math.ceil((asked.expires_at - asked.created_at).total_seconds() / 60)
        if self.abilities.edits:
            return self.say("im_time_allowed", minutes=allowed)
        return self.say("im_time_left", minutes=max(minutes, 0))

    def spread(self, post: Post) -> Posts:
        """Each part names its author. The first has the status, and the last the footer and the buttons."""
        post = replace(post, status=clip(post.status), footer=clip(post.footer))
        most = MAX_RATIONED_PARTS if self.abilities.window else MAX_PARTS
        texts = self.cut(post.text, most + 1)
        if len(texts) <= 1:
            return {"0": replace(post, text="".join(texts))}
        if len(texts) > most:
            opening = replace(post, text=texts[0], footer=f"{self.say('im_rest_in_file')}\n{post.footer}".strip())
            return {"0": opening, WHOLE: Post(upload=Upload(self.say("im_whole_text_file"), post.text.encode()))}
        posts = [
            Post(post.author, f"{number}/{len(texts)}", text=text, literal=post.literal)
            for number, text in enumerate(texts, 1)
        ]
        posts[0] = replace(post, text=texts[0], footer="", buttons=())
        posts[-1] = replace(posts[-1], footer=post.footer, buttons=post.buttons)
        return {str(slot): each for slot, each in enumerate(posts)}


def clip(text: str, limit: int = MAX_LINE) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def message_post(screen: Screen, message: Message) -> Post:
    if message.notice:
        return notice_post(
            screen, message.aside if message.aside and _is_authors(screen.chat, message) else message.notice
        )
    files = list(message.attachments.all())
    notes = [
        screen.say("im_file" if 0 < file.size <= screen.abilities.max_upload else "im_file_on_web", name=file.name)
        for file in files
    ]
    buttons = [Button(text, f"say:{message.id}:{index}") for index, text in enumerate(message.buttons)]
    if screen.buttons(buttons) != tuple(buttons):
        notes.append(screen.say("im_suggestions", options=" / ".join(message.buttons)))
    via = message.door and screen.say(f"im_via_{message.door}")  # or it would pass for the person's own words
    return Post(
        author=message.author.name,
        status=" · ".join(filter(None, [via, _context(screen, message)])),
        mentions=screen.mentions(message.mentions),
        text=message.text,
        footer="\n".join(notes),
        buttons=screen.buttons(buttons),
    )


def _is_authors(chat: Chat, message: Message) -> bool:
    return bool(chat.kind == Chat.Kind.DIRECT and chat.person and chat.person.user_id == message.author.user_id)


def _context(screen: Screen, message: Message) -> str:
    """What the page shows around a message, and the chat otherwise would not."""
    if addition := message.additions.select_related("run__seat__member").first():
        return screen.say("im_added_to", bot=addition.run.seat.member.name)
    quote = message.quote
    if quote and not (screen.abilities.quotes and quote.copies.filter(chat=screen.chat).exists()):
        return screen.say("im_quoting", name=quote.author.name, text=clip(" ".join(quote.text.split()), 60))
    return ""


def notice_post(screen: Screen, notice: dict[str, Any]) -> Post:
    """Our sentences hold names and commands, which Markdown would garble."""
    text = screen.reason(notice)
    return Post(text=text if screen.fits(text) else "".join(screen.cut(text, 1)), literal=True)


def shown_as_image(file: Attachment) -> bool:
    return bool(file.image_type) and file.name.lower().endswith(SHOWN_IMAGES)


def uploads(screen: Screen, message: Message) -> Posts:
    return {
        file.id: Post(upload=Upload(file.name, stored_file(file.id), shown_as_image(file)))
        for file in message.attachments.all()
        if 0 < file.size <= screen.abilities.max_upload
    }
