"""Commands about the chat itself. They never enter a group, so a code is not shown there."""

import re
import unicodedata
from functools import partial

from gonggong.accounts.models import User
from gonggong.bridges import links, people
from gonggong.bridges.models import Chat, Identity
from gonggong.bridges.outbox.queue import tell
from gonggong.groups.access import memberships
from gonggong.groups.models import Group
from gonggong.system.errors import Refusal
from gonggong.system.names import name_key

COMMAND = re.compile(r"(?:@\S+\s+)?/(?P<name>link|unlink|pairing|groups|use\s+group)(?:\s+(?P<rest>.*))?", re.I | re.S)
SAY = re.compile(r"[/／]say(?:\s+|$)", re.IGNORECASE)
TAKES_FILES = re.compile(r"(?![/／])|[/／](?:say|append)\b", re.IGNORECASE)
LISTED = 30


def recognise(text: str) -> partial[None] | None:
    """To be run in a transaction that runs alone."""
    if not (typed := COMMAND.fullmatch(unicodedata.normalize("NFKC", text[:500]))):
        return None
    handlers = {"link": links.redeem, "unlink": _unlink, "pairing": _pairing, "groups": _groups, "use": _use}
    return partial(handlers[typed["name"].lower().split()[0]], text=(typed["rest"] or "").strip())


def said_aside(text: str) -> tuple[str, bool]:
    """`/say TEXT` speaks to the room from a chat in which everything else goes to a bot."""
    return (text[said.end() :], True) if (said := SAY.match(text)) else (text, False)


def _user(identity: Identity) -> User:
    if user := people.admitted(identity):
        return user
    raise Refusal(403, "im_no_access")


def _unlink(chat: Chat, identity: Identity, text: str) -> None:
    user, link = _user(identity), links.main_link(chat)
    if not link:
        raise Refusal(409, "im_chat_not_linked")
    group_admin = memberships(user).filter(group=link.group, is_admin=True).exists()
    if chat.kind == Chat.Kind.GROUP and not (group_admin or identity.remote_id in chat.connection.admins):
        raise Refusal(403, "group_admin_only")
    links.unlink(link, user)
    tell(chat, "im_unlinked", language=link.group.language)


def _pairing(chat: Chat, identity: Identity, text: str) -> None:
    user, waiting = _user(identity), people.pairings().filter(connection=chat.connection)
    if chat.kind != Chat.Kind.DIRECT or not (user.is_admin or identity.remote_id in chat.connection.admins):
        raise Refusal(403, "im_pairing_for_admins")
    verb, _, code = text.lower().partition(" ")
    if verb in ("approve", "reject"):
        settled = people.settle_pairing(waiting, code, user, approve=verb == "approve")
        tell(chat, f"im_pairing_{verb}_done", name=people.display_name(settled))
    else:
        lines = [f"{each.pairing_code} {people.display_name(each)}" for each in waiting.order_by("id")[:LISTED]]
        tell(chat, "im_pairings" if lines else "im_no_pairings", pairings="\n".join(lines))


def _own_groups(chat: Chat, identity: Identity) -> tuple[User, list[Group]]:
    user = _user(identity)
    if chat.kind != Chat.Kind.DIRECT:
        raise Refusal(409, "im_direct_only")
    return user, list(Group.objects.filter(id__in=memberships(user).values("group")).order_by("id"))


def _groups(chat: Chat, identity: Identity, text: str, notice: str = "im_groups") -> None:
    user, groups = _own_groups(chat, identity)
    here = set(chat.links.filter(current=True, route=None).values_list("group", flat=True))
    named = ((links.group_name(group, user), group.id in here) for group in groups)
    lines = [f"{number}. {name}{' ✓' * current}" for number, (name, current) in enumerate(named, 1)]
    tell(chat, notice if lines else "im_in_no_group", groups="\n".join(lines))


def _use(chat: Chat, identity: Identity, text: str) -> None:
    user, groups = _own_groups(chat, identity)
    chosen = [group for number, group in enumerate(groups, 1) if text == str(number)]
    chosen = chosen or [group for group in groups if name_key(links.group_name(group, user)) == name_key(text)]
    if len(chosen) != 1:
        _groups(chat, identity, text, "im_which_group" if text else "im_groups")
        return
    links.move(chat, chosen[0], user)
    tell(chat, "im_now_in", language=chosen[0].language, group=links.group_name(chosen[0], user))
