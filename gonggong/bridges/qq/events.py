"""QQ's events, as the core's."""

import logging
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from gonggong.bridges.contract.events import Clicked, Event, Opened, Person, Place, Said, Switched
from gonggong.bridges.qq import content
from gonggong.bridges.qq.wire import Change, Frame, Interaction, Message

log = logging.getLogger(__name__)

BUTTON, QUOTE = 11, 103
SWITCHES = {"GROUP_MSG_RECEIVE": True, "C2C_MSG_RECEIVE": True, "GROUP_MSG_REJECT": False, "C2C_MSG_REJECT": False}


def events_in(frame: Frame) -> list[Event]:
    """A reply token is the field of a send that makes it passive, and that field's value."""
    event: Event | None = None
    try:
        if frame.t in ("C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE"):
            event = _said(frame.t, Message.model_validate(frame.d))
        elif frame.t == "INTERACTION_CREATE":
            event = _clicked(frame, Interaction.model_validate(frame.d))
        elif frame.t in ("GROUP_ADD_ROBOT", "FRIEND_ADD", *SWITCHES):
            event = _changed(frame, Change.model_validate(frame.d))
    except ValidationError:  # whose words would quote the event
        log.warning("Skipped an unreadable %s from QQ", frame.t)
    return [event] if event else []


def _place(group: str, user: str) -> Place:
    return Place(id=group, kind="group") if group else Place(id=user, kind="direct")


def _event_token(frame: Frame) -> str:
    return frame.id and f"event_id {frame.id}"


def _said(kind: str, message: Message) -> Said | None:
    author, direct = message.author, kind == "C2C_MESSAGE_CREATE"
    sender = (author.user_openid if direct else author.member_openid) or author.id
    if not (sender and (direct or message.group_openid)):
        return None
    extras = dict(entry.partition("=")[::2] for entry in message.message_scene.ext)
    index, quote = extras.get("msg_idx", "")[:400], extras.get("ref_msg_idx", "")[:400]
    place = _place("" if direct else message.group_openid, sender)
    quoted = None
    if message.message_type == QUOTE and message.msg_elements:
        element, *others = message.msg_elements
        message, quote = message.model_copy(update={"msg_elements": others}), quote or element.msg_idx
        if not quote or quote.startswith("TMP_"):  # it names nothing beyond this event
            quote = f"quoted in {message.id}"
        writer = element.author.member_openid or element.author.user_openid or element.author.id
        person = Person(id=writer or f"someone in {place.id}", name=element.author.username)
        quoted = Said(key=quote, id=quote, place=place, sender=person, **content.read(element, message.mentions))
    return Said(
        key=f"{index} {message.id}",
        id=index or message.id,
        aliases=[message.id] if index else [],
        place=place,
        sender=Person(id=sender, name=author.username, is_bot=author.bot),
        at=_time(message.timestamp),
        to_app=kind == "GROUP_AT_MESSAGE_CREATE" or any(map(content.is_us, message.mentions)),
        quote=quote,
        quoted=quoted,
        reply_token=f"msg_id {message.id}",
        **content.read(message, message.mentions),
    )


def _time(stamp: str) -> float:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(stamp)).tzinfo:
            return max(moment.timestamp(), 0)
    return 0


def _clicked(frame: Frame, click: Interaction) -> Clicked | None:
    sender = click.group_member_openid if click.group_openid else click.user_openid
    if click.type != BUTTON or not sender:
        return None
    return Clicked(
        key=click.id,
        chat=click.group_openid or sender,
        sender=Person(id=sender),
        action=click.data.resolved.button_data[:100],
        receipt=click.id,
        reply_token=_event_token(frame),
    )


def _changed(frame: Frame, change: Change) -> Opened | Switched | None:
    place = _place(change.group_openid, change.openid)
    key = frame.id or f"{frame.t} {place.id} {change.timestamp}"
    if not place.id:
        return None
    if (on := SWITCHES.get(frame.t)) is None:
        return Opened(key=key, place=place, reply_token=_event_token(frame))
    return Switched(key=key, place=place, unprompted=on, reply_token=_event_token(frame) if on else "")
