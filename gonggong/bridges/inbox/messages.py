"""A message from a chat, on its way to the intake."""

from dataclasses import dataclass, field
from functools import partial

from gonggong.bots.actions import active_seats
from gonggong.bridges import links, people
from gonggong.bridges.contract.events import Person, Said
from gonggong.bridges.inbox import commands, storing
from gonggong.bridges.inbox.admission import Arrival, admit, copy_of
from gonggong.bridges.inbox.deciding import check_decision, check_seen, check_stray
from gonggong.bridges.models import Chat, Identity, Inbound, RemoteMessage
from gonggong.bridges.outbox import follower
from gonggong.bridges.outbox.queue import tell
from gonggong.bridges.platforms import abilities_in
from gonggong.chat import intake
from gonggong.chat.via import Via
from gonggong.groups.log import writing_group
from gonggong.groups.messages import MAX_MESSAGE, find_mentions, post_message
from gonggong.groups.models import Attachment, Member, Message
from gonggong.protocol.base import Reason
from gonggong.runs.prompts import MAX_QUOTE
from gonggong.system.db import writing
from gonggong.system.wording import word

INERT_AT = "@\u200b"  # reads as a mention, and is none


@dataclass
class Incoming:
    rows: list[Inbound]
    said: Said
    chat: Chat
    identity: Identity
    arrival: Arrival
    files: list[Attachment] = field(default_factory=list)
    problems: list[Reason] = field(default_factory=list)  # with its files
    quote: Message | None = None
    excerpt: str = ""


def plain_words(said: Said) -> str:
    return "".join(part for part in said.words if isinstance(part, str)).strip()


def greet(rows: list[Inbound], chat: Chat, said: Said) -> Incoming | None:
    """None when that has dealt with it: nothing is downloaded for a message that goes nowhere."""
    identity = people.know(chat.connection, said.sender.id, said.sender.name)
    if chat.kind == Chat.Kind.DIRECT and (chat.person != identity or chat.name != identity.name):
        chat.person, chat.name = identity, identity.name
        with writing(shared=True):
            chat.save(update_fields=["person", "name"])
    if abilities_in(chat).local_ids and not chat.speakers.contains(identity):
        with writing(shared=True):
            chat.speakers.add(identity)
    command, echo = commands.recognise(plain_words(said)), copy_of(chat, said.id)
    if not (command or echo) and (arrival := admit(chat, identity, said)):
        return Incoming(rows, said, chat, identity, arrival, quote=arrival.quote)
    with writing():
        if not storing.claim(rows) or echo:
            return None
        stranger = chat.kind == Chat.Kind.DIRECT and not people.admitted(identity)
        if command and (command.func is links.redeem or not stranger):
            command(chat, identity)
        elif stranger:
            people.offer_pairing(identity, chat)
        elif chat.kind == Chat.Kind.DIRECT:
            tell(chat, "im_no_group_for_you", once=True)
        elif said.to_app:
            tell(chat, "im_chat_not_linked", once=True)
    return None


def text_of(said: Said, chat: Chat, group_id: str) -> str:
    """A native mention names a member only if it is that person: anyone can take a bot's name on the platform."""

    def written(person: Person) -> str:
        known = {"user__identities__connection": chat.connection, "user__identities__remote_id": person.id}
        name = Member.objects.filter(group_id=group_id, active=True, **known).values_list("name", flat=True).first()
        return f"@{name}" if name else INERT_AT + _inert(person.name)

    return "".join(part if isinstance(part, str) else written(part) for part in said.words).strip()


def _inert(text: str) -> str:
    return text.replace("@", INERT_AT).replace("＠", INERT_AT)


def keep_quoted(incoming: Incoming, quoted: Said, files: list[Attachment]) -> Message | None:
    """A message from before the link, or one that the platform did not show us, joins the group as background."""
    link, text = incoming.arrival.link, text_of(quoted, incoming.chat, incoming.arrival.link.group_id)
    if not (text or files):
        return None
    author = people.visitor(link, people.know(incoming.chat.connection, quoted.sender.id, quoted.sender.name))
    with writing_group(link.group_id):
        origin = incoming.chat.connection.platform
        message = post_message(author, Message.Kind.TEXT, text=text[:MAX_MESSAGE], files=files, origin=origin)
        _record(incoming.chat, quoted.model_copy(update={"id": incoming.said.quote}), message)
    return message


def deliver(incoming: Incoming) -> None:
    chat, said, arrival = incoming.chat, incoming.said, incoming.arrival
    link, author = arrival.link, arrival.author
    text, aside = commands.said_aside(text_of(said, chat, link.group_id))
    to_bots = (said.to_app or chat.kind == Chat.Kind.DIRECT) and not aside
    if said.transcribed and text:
        text = f"{text}\n\n{word('im_transcribed', {}, link.group.language)}"
    if incoming.excerpt and not text.startswith(("/", "／")):
        text += "\n\n> " + _inert(incoming.excerpt[:MAX_QUOTE]).replace("\n", "\n> ")

    with writing_group(link.group_id):
        if not storing.claim(incoming.rows):
            return
        if incoming.problems:
            asks = author.user and (to_bots or _names_a_bot(incoming, text))
            for problem in incoming.problems if asks else []:
                tell(chat, problem.code, language=link.group.language, once=False, **problem.params)
            notes = _inert("\n".join(word(each.code, each.params, link.group.language) for each in incoming.problems))
            if not (text or incoming.files):
                text, to_bots = notes, False
            elif not asks and not text.startswith(("/", "／")) and len(noted := f"{text}\n\n{notes}") <= MAX_MESSAGE:
                text = noted.strip()  # we do not break into people's talk, but the group must know what it lacks
        if not author.user:
            _overhear(incoming, text, to_bots)
        elif text or incoming.files or to_bots:
            _receive(incoming, text, to_bots)
        elif aside:
            tell(chat, "im_say_usage", language=link.group.language)


def _names_a_bot(incoming: Incoming, text: str) -> bool:
    group_id, quote = incoming.arrival.link.group_id, incoming.quote
    named = active_seats().filter(group_id=group_id, bot__in=find_mentions(group_id, text)[1])
    return bool(quote and quote.author.kind == Member.Kind.BOT) or named.exists()


def _overhear(incoming: Incoming, text: str, to_bots: bool) -> None:
    author, text = incoming.arrival.author, text[:MAX_MESSAGE]
    if text or incoming.files:
        said = {"text": text, "quote": incoming.quote, "origin": incoming.chat.connection.platform}
        message = post_message(author, Message.Kind.TEXT, files=incoming.files, **said)
        _record(incoming.chat, incoming.said, message)
    if to_bots or text.startswith(("/", "／")) or _names_a_bot(incoming, text):
        tell(incoming.chat, "im_not_a_member", once=True, name=people.display_name(incoming.identity))


def _receive(incoming: Incoming, text: str, to_bots: bool) -> None:
    chat, link, route, author = incoming.chat, incoming.arrival.link, incoming.arrival.route, incoming.arrival.author
    assert author.user
    seats = active_seats().filter(group_id=link.group_id)
    route = route if route and seats.filter(bot=route.bot).exists() else None
    default = route.bot_id if route else link.default_bot_id
    if not (text or incoming.files):  # our app was mentioned, and that is all
        names = list((seats.filter(bot=default) if default else seats).values_list("member__name", flat=True))
        text = f"@{names[0]}" if incoming.quote and len(names) == 1 else "/help"
    if to_bots and not (incoming.quote or incoming.files):
        check_stray(chat, incoming.rows[-1].created_at, link.group_id, text)
    draft = intake.Draft(
        f"im:{incoming.rows[0].id}",
        text,
        incoming.quote.id if incoming.quote else None,
        [file.id for file in incoming.files],
    )
    check = partial(check_decision, chat, incoming.identity, pointed_at=bool(incoming.quote))
    seen = partial(check_seen, chat, incoming.rows[-1].created_at)
    via = Via(to_bots, default, check, seen, chat.connection.platform)
    message = intake.receive(author.user, link.group_id, draft, via)
    _record(chat, incoming.said, message)
    if route and (route.model or route.approval_mode):
        message.triggered.filter(bot=route.bot).update(model=route.model, mode_limit=route.approval_mode)
    # What answers a command reaches its sender, whatever the link mirrors.
    if notices := list(link.group.messages.filter(seq__gt=message.seq, kind=Message.Kind.NOTICE).order_by("seq")):
        follower.follow(link, before=message.seq)
        for notice in notices:
            follower.show(chat, notice, essential=True)
        if chat.kind == Chat.Kind.DIRECT and (notices[0].notice or {}).get("code") == "help":
            tell(chat, "im_help_direct", language=link.group.language)


def _record(chat: Chat, said: Said, message: Message) -> None:
    where = {"chat": chat, "message": message, "theirs": True, "in_thread": bool(said.thread)}
    copies = (RemoteMessage(remote_id=name, alias=name != said.id, **where) for name in [said.id, *said.aliases])
    RemoteMessage.objects.bulk_create(copies, ignore_conflicts=True)
