"""From an A2A message to a run, through the intake. A context is a group."""

import hashlib
import json
from io import BytesIO

from a2a import types
from a2a.utils.errors import ContentTypeNotSupportedError, InvalidParamsError
from google.protobuf.json_format import MessageToDict

from gonggong.accounts.limits import check_may_write
from gonggong.accounts.models import User
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Bot
from gonggong.chat.intake import Draft, receive
from gonggong.chat.via import Via
from gonggong.groups import attachments
from gonggong.groups.access import membership, memberships
from gonggong.groups.models import Attachment, Door, Group, Member
from gonggong.runs.models import Run
from gonggong.system.errors import Refusal
from gonggong.system.language import say
from gonggong.system.parameters import parameters


def ask(user: User, bot: Bot, message: types.Message) -> Run:
    """A repeated `messageId` gives the first run."""
    check_may_write(user)
    if message.role != types.Role.ROLE_USER:
        raise InvalidParamsError(say("a2a_user_role"))
    if any(part.HasField("url") for part in message.parts):
        raise ContentTypeNotSupportedError(say("a2a_no_urls"))
    member = membership(user, _group_id(user, bot, message.context_id))
    client_id = f"a2a {bot.id} {hashlib.sha256(message.message_id.encode()).hexdigest()}"
    text = "\n\n".join(filter(None, map(_words, message.parts)))
    files = _files(member, client_id, [part for part in message.parts if part.HasField("raw")])
    posted = receive(user, member.group_id, Draft(client_id, text, None, files), Via(door=Door.A2A, default_bot=bot.id))
    if not (run := posted.triggered.filter(bot=bot, door=Door.A2A).order_by("id").first()):
        raise Refusal(409, "client_id_reused")
    return run


def _group_id(user: User, bot: Bot, context_id: str) -> str:
    """Unnamed, it is the only one that they share, or else their direct chat."""
    seats = active_seats().filter(bot=bot, group__in=memberships(user).values("group"))
    shared = [seat.group for seat in seats.select_related("group").order_by("group_id")]
    if context_id:
        chosen = [group for group in shared if group.id == context_id]
    else:
        chosen = [group for group in shared if group.kind == Group.Kind.DIRECT] or shared
    if len(chosen) == 1:
        return chosen[0].id
    choices = ", ".join(f"{group.id} ({group.name or bot.name})" for group in shared[:20])
    raise InvalidParamsError(say("a2a_which_group", groups=choices) if shared else say("a2a_no_group"))


def _words(part: types.Part) -> str:
    if part.HasField("data"):
        return f"```json\n{json.dumps(MessageToDict(part.data), ensure_ascii=False)}\n```"
    return part.text


def _files(member: Member, client_id: str, parts: list[types.Part]) -> list[str]:
    """A repeat must name the same uploads as the first message, or the intake would take it for another."""
    if len(parts) > (limit := parameters()["max_attachments"]):
        raise Refusal(400, "too_many_attachments", limit=limit)
    first = list(Attachment.objects.filter(message__author=member, message__client_id=client_id).order_by("position"))
    if len(first) == len(parts) and all(map(_same, first, parts)):
        return [file.id for file in first]
    return [attachments.store(member, part.filename, BytesIO(part.raw)).id for part in parts]


def _same(file: Attachment, part: types.Part) -> bool:
    alike = (file.name, file.size) == (attachments.safe_name(part.filename), len(part.raw))
    return alike and attachments.stored_file(file.id).read_bytes() == part.raw
