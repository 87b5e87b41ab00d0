"""Who may decide for a bot, and the grants that they have left standing. Call these in a transaction."""

from collections.abc import Iterable
from typing import Any

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Grant, Seat
from gonggong.system.audit import audit


def decider_ids(bot: Bot, requester_id: str | None) -> set[str]:
    own = [requester_id] if requester_id and bot.requesters_decide else []
    return {bot.owner_id, *bot.approvers.values_list("id", flat=True), *own}


def give(seat: Seat, kind: str, scope: dict[str, Any] | None, requester: User | None, by: User) -> None:
    same = seat.grants.filter(kind=kind, requester=requester, given_by=by)
    if not any(grant.scope == scope for grant in same):
        _audit("grant_given", seat.grants.create(kind=kind, scope=scope, requester=requester, given_by=by), by)


def revoke(grants: Iterable[Grant], by: User) -> None:
    for grant in grants:
        _audit("grant_revoked", grant, by)
        grant.delete()


def revoke_unbacked(bot: Bot) -> None:
    """A grant lasts no longer than its giver's right to decide."""
    grants = Grant.objects.filter(seat__bot=bot)
    revoke([grant for grant in grants if grant.given_by_id not in decider_ids(bot, grant.requester_id)], bot.owner)


def end_conversation(seat: Seat) -> None:
    seat.grants.filter(kind=Grant.Kind.SESSION).delete()


def _audit(action: str, grant: Grant, by: User) -> None:
    requester = grant.requester.username if grant.requester else ""
    scope = {"ability": grant.scope["kind"], "scope": grant.scope["label"]} if grant.scope else {}
    audit(action, by, grant.seat.group, bot=grant.seat.member.name, kind=grant.kind, requester=requester, **scope)
