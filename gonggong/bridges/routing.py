"""Which group a chat's message belongs to, and which bot answers it."""

from typing import Any

from django.db.models import Max, Q

from gonggong.accounts.models import User
from gonggong.bots import workspaces
from gonggong.bots.actions import own_bots, seat_bot, set_mode
from gonggong.bots.models import Bot, Workspace
from gonggong.bridges import links
from gonggong.bridges.models import Chat, Link, Route
from gonggong.bridges.outbox.queue import tell
from gonggong.bridges.platforms import adapter_type
from gonggong.groups import actions as groups
from gonggong.groups.access import memberships
from gonggong.groups.models import Group
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.names import MAX_NAME

MAX_ROUTES = 200


def create_route(by: User, **fields: Any) -> Route:
    """An admin's route for someone else's bot waits for that person."""
    route = Route(**fields)
    if route.bot.owner == by:
        _check_workspace(route)
    with writing():
        if Route.objects.count() >= MAX_ROUTES:
            raise Refusal(409, "im_too_many_routes", limit=MAX_ROUTES)
        route.position = Route.objects.aggregate(last=Max("position", default=0))["last"] + 1
        route.accepted = route.bot.owner == by
        route.save(force_insert=True)
        audit("route_added", by, bot=route.bot.name)
        _announce(route)
    return route


def accept_route(route: Route, by: User) -> None:
    if route.bot.owner != by:
        raise Refusal(403, "bot_owner_only")
    _check_workspace(route)
    with writing():
        Route.objects.filter(id=route.id).update(accepted=True)
        audit("route_accepted", by, bot=route.bot.name)
        _announce(route)


def _check_workspace(route: Route) -> None:
    if route.workspace:
        workspaces.checked_workspace(route.bot.machine_id, **route.workspace)


def move_route(route: Route, position: int) -> None:
    """To that place in the list, from 1."""
    with writing():
        routes = list(Route.objects.exclude(id=route.id).order_by("position"))
        routes.insert(position - 1, route)
        for number, each in enumerate(routes, 1):
            each.position = number
        Route.objects.bulk_update(routes, ["position"])
        _announce(route)


def delete_route(route: Route, by: User) -> None:
    """Groups that it made stay, with their history."""
    with writing():
        for link in route.link_set.all():
            links.unlink(link, by)
        audit("route_removed", by, bot=route.bot.name)
        _announce(route)
        route.delete()


def _announce(route: Route) -> None:
    broadcast.passing("route.updated", {"id": route.id})


def match(chat: Chat, sender: str, thread: str) -> Route | None:
    routes = Route.objects.filter(
        Q(connection=None) | Q(connection=chat.connection),
        chat_kind__in=["", chat.kind],
        chat__in=["", chat.remote_id],
        user__in=["", sender],
        thread__in=["", thread],
        accepted=True,
        bot__deleted=False,
    )
    return routes.select_related("bot__owner").order_by("position").first()


def own_link(chat: Chat, route: Route | None, user: User) -> Link | None:
    """The chat's own group, made on first use: with the route's bot, or else with the sender's own bots."""
    if link := chat.links.select_related("group").filter(own=True, route=route).first():
        if not link.current:
            links.change(link, current=True)
        return link
    if not route and (chat.kind != Chat.Kind.DIRECT or user.is_guest):
        return None
    with writing():
        # The owner is in it, since only they may be able to answer the bot's requests.
        host, bots = (route.bot.owner, [route.bot]) if route else (user, list(own_bots(user)))
        group = groups.create_group(host, f"{chat.connection.name} · {chat.name or user.username}"[:MAX_NAME])
        for bot in bots:
            _seat(group, bot, route)
        if adapter_type(chat.connection.platform).personal and memberships(user).exclude(group=group).exists():
            tell(chat, "im_own_group", language=group.language)  # a scan has told them nothing of groups
        return links.add(chat, group, own=True, route=route)


def _seat(group: Group, bot: Bot, route: Route | None) -> None:
    seat = seat_bot(group, bot)
    if route and route.approval_mode:
        set_mode(seat, route.approval_mode)
    if bot.machine_id:
        wanted = route.workspace if route and route.workspace else {"kind": Workspace.Kind.EMPTY}
        workspaces.set_workspace(seat, Workspace(**wanted))
