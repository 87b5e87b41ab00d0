"""Whether a sender is heard, as whom, and in which group."""

from dataclasses import dataclass

from gonggong.accounts.models import User
from gonggong.bridges import links, people, routing
from gonggong.bridges.contract.events import Said
from gonggong.bridges.models import Chat, Identity, Link, RemoteMessage, Route
from gonggong.groups.actions import add_person
from gonggong.groups.models import Member, Message


@dataclass(frozen=True)
class Arrival:
    link: Link
    route: Route | None
    author: Member  # with no user, a visitor: what they say is only background
    quote: Message | None


def copy_of(chat: Chat, remote_id: str) -> RemoteMessage | None:
    copies = RemoteMessage.objects.select_related("message").filter(chat=chat, remote_id=remote_id)
    return copies.first() if remote_id else None


def admit(chat: Chat, identity: Identity, said: Said) -> Arrival | None:
    """None where the chat leads to no group for this sender."""
    user = people.admitted(identity) if said.to_app or chat.kind == Chat.Kind.DIRECT or chat.links.exists() else None
    if chat.kind == Chat.Kind.DIRECT and not user:
        return None
    main, route = links.main_link(chat), routing.match(chat, identity.remote_id, said.thread)
    names = [said.quote, *(said.quoted.aliases if said.quoted else [])]
    quote = next((copy.message for name in names if (copy := copy_of(chat, name))), None)
    elsewhere = route and route.workspace
    # Quoting a bot continues it where it was. Quoting a person, as a reply in a thread does, leaves the route in force.
    followed = quote if quote and (quote.author.kind == Member.Kind.BOT or not elsewhere) else None
    link = followed and chat.links.select_related("group").filter(group_id=followed.group_id).first()
    if not link and user and (elsewhere or not main) and (people.is_open(chat) or (main and member_in(main, user))):
        link = routing.own_link(chat, route, user)
    if not (link := link or main or chat.links.select_related("group").filter(route=route, own=True).first()):
        return None
    author = (user and member_in(link, user, joining=True)) or None
    if not author and chat.kind == Chat.Kind.DIRECT:
        return None
    quotable = quote if quote and quote.group_id == link.group_id and quote.kind != Message.Kind.NOTICE else None
    return Arrival(link, route, author or people.visitor(link, identity), quotable)


def member_in(link: Link, user: User, *, joining: bool = False) -> Member | None:
    """Someone who is let in joins by speaking in an open chat. Someone who was removed does not come back that way."""
    if member := link.group.members.filter(subject=user.id).first():
        return member if member.active else None
    chat = link.chat
    if link.own:
        main = links.main_link(chat)
        welcome = people.is_open(chat) or bool(main and member_in(main, user))
    else:
        welcome = chat.kind == Chat.Kind.GROUP and people.is_open(chat)
    return add_person(link.group, user, user) if joining and welcome else None
