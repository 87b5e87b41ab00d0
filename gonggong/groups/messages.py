"""Every write to messages. The caller holds the group's lock."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Max

from gonggong.groups import alerts, attachments, search
from gonggong.groups.log import emit
from gonggong.groups.mentions import Mentions, has_at_sign, parse_mentions
from gonggong.groups.models import Alert, Attachment, Member, Message, SearchEntry
from gonggong.protocol.base import Reason
from gonggong.system import broadcast
from gonggong.system.errors import Refusal

MAX_MESSAGE = 32_000
REACTIONS = ["👍", "✅", "👀", "🎉", "❤️", "😂"]


def check_content(text: str, has_files: bool) -> None:
    if len(text) > MAX_MESSAGE:
        raise Refusal(400, "message_too_long", limit=MAX_MESSAGE, length=len(text))
    if not (text.strip() or has_files):
        raise Refusal(400, "message_empty")


def find_mentions(group_id: str, text: str) -> tuple[Mentions, list[str]]:
    """Also gives the ids of the people and bots mentioned. Needs no lock."""
    ids = {}
    if has_at_sign(text):
        ids = dict(Member.objects.filter(group_id=group_id, active=True).values_list("name", "subject"))
    mentions = parse_mentions(text, ids)
    return mentions, [ids[name] for name in mentions.names]


def post_message(author: Member, kind: str, *, files: Sequence[Attachment] = (), **fields: Any) -> Message:
    message = Message(group_id=author.group_id, author=author, kind=kind, **fields)
    message.seq = message.said_seq = emit(author.group_id, "message.created", message.id)
    with connection.cursor() as cursor:  # as in `emit`, the ORM would cost more than the SQL
        cursor.execute("SELECT message_count FROM groups_group WHERE id = %s", [author.group_id])
        message.count = cursor.fetchone()[0] + (kind != Message.Kind.NOTICE)
        message.save(force_insert=True)
        latest = [message.count, message.id, author.group_id]
        cursor.execute("UPDATE groups_group SET message_count = %s, last_message_id = %s WHERE id = %s", latest)
        if author.user_id and not message.door:  # whoever writes has read what came before
            read = [message.seq, message.count, author.id]
            cursor.execute("UPDATE groups_member SET read_seq = %s, read_count = %s WHERE id = %s", read)
    if kind == Message.Kind.TEXT:
        search.index(message, SearchEntry.Kind.MESSAGE, message.id, message.text)
    alerts.alert_mentioned(message, message.mentions)
    for position, attachment in enumerate(files):
        Attachment.objects.filter(id=attachment.id).update(message=message, position=position)
        search.index(message, SearchEntry.Kind.FILE, attachment.id, attachment.name)
    return message


def post_notice(author: Member, code: str, answers: Message | None = None, /, **params: object) -> Message:
    """One that `answers` a command reaches the chat in which that was typed, however late it comes."""
    return post_message(author, Message.Kind.NOTICE, notice=_reason(code, params), quote=answers)


def post_aside(command: Message, code: str, /, **params: object) -> Message:
    """An answer for the command's sender alone. The others read only that there was one."""
    public = _reason("answered_aside", {"name": command.author.name})
    return post_message(command.author, Message.Kind.NOTICE, notice=public, aside=_reason(code, params), quote=command)


def _reason(code: str, params: dict[str, object]) -> dict[str, Any]:
    return Reason(code=code, params={name: str(value) for name, value in params.items()}).model_dump()


def change_message(message: Message, **changes: Any) -> None:
    Message.objects.filter(id=message.id).update(**changes)
    emit(message.group_id, "message.updated", message.id)


def write_reply(card: Message, run_id: str, reply: str) -> None:
    said_seq = emit(card.group_id, "message.updated", card.id)
    mentions = find_mentions(card.group_id, reply)[1]
    Message.objects.filter(id=card.id).update(text=reply, mentions=mentions, said_seq=said_seq)
    alerts.alert_mentioned(card, mentions)
    search.index(card, SearchEntry.Kind.RUN, run_id, reply)
    _refresh_quotes(card)


def erase(message: Message) -> None:
    """Events, quotes and prompts only refer to a message, so its words are then gone from all of them."""
    search.forget(message)
    alerts.retract(message)
    attachments.delete(message.attachments.all())
    change_message(message, recalled=True, text="", digest="", mentions=[], reactions={}, quote=None)
    _refresh_quotes(message)


def delete(ids: list[str]) -> None:
    """For good, and with no stored event. No run may refer to them, and the caller has opened `writing()`."""
    doomed = Message.objects.filter(id__in=ids)
    for message in doomed:
        search.forget(message)
    for group_id in {message.group_id for message in doomed}:
        gone = [message.id for message in doomed if message.group_id == group_id]
        broadcast.passing("messages.expired", {"ids": gone}, group=group_id)
    for group_id, count in doomed.values_list("group_id").annotate(Max("count")):
        Member.objects.filter(group_id=group_id, read_count__lt=count).update(read_count=count)  # no longer unread
    alerts.inbox_changed(set(Alert.objects.filter(message__in=ids).values_list("user_id", flat=True)))
    attachments.delete(Attachment.objects.filter(message__in=ids))
    Message.objects.filter(quote__in=ids).update(quote=None)
    doomed.delete()


def _refresh_quotes(message: Message) -> None:
    for quoting in message.quoted_by.values_list("id", flat=True):
        emit(message.group_id, "message.updated", quoting)


def react(member: Member, message: Message, emoji: str, *, on: bool) -> None:
    if not (emoji := next((known for known in REACTIONS if known[0] == emoji.removesuffix("\ufe0f")), "")):
        raise Refusal(400, "unknown_reaction", known=" ".join(REACTIONS))
    if message.recalled or message.kind == Message.Kind.NOTICE or not (message.text or message.attachments.exists()):
        raise Refusal(409, "nothing_to_react_to")
    people = message.reactions.get(emoji, [])
    others = [person for person in people if person["id"] != member.subject]
    if on != (others != people):
        people = [*others, {"id": member.subject, "name": member.name}] if on else others
        change_message(message, reactions=message.reactions | {emoji: people})
