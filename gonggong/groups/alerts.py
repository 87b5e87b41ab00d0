"""The part of a person's inbox that waits for no answer: mentions, and runs that went wrong."""

from collections.abc import Iterable

from django.db.models import QuerySet

from gonggong.accounts.models import User
from gonggong.groups.access import memberships
from gonggong.groups.models import Alert, Member, Message
from gonggong.system import broadcast


def alerts_of(user: User) -> QuerySet[Alert]:
    return Alert.objects.filter(user=user, message__group__in=memberships(user).values("group"))


def alert(user_id: str, kind: str, message: Message) -> None:
    Alert.objects.get_or_create(user_id=user_id, message=message, kind=kind)
    inbox_changed([user_id])


def alert_mentioned(message: Message, mentions: list[str]) -> None:
    if mentions:
        people = Member.objects.filter(group_id=message.group_id, user__in=mentions).exclude(id=message.author_id)
        for user_id in people.values_list("subject", flat=True):
            alert(user_id, Alert.Kind.MENTION, message)


def see(alerts: QuerySet[Alert]) -> None:
    if people := set(alerts.filter(seen=False).values_list("user_id", flat=True)):
        alerts.filter(seen=False).update(seen=True)
        inbox_changed(people)


def retract(message: Message) -> None:
    inbox_changed(message.alerts.values_list("user_id", flat=True))
    message.alerts.all().delete()


def inbox_changed(user_ids: Iterable[str]) -> None:
    for user_id in user_ids:
        broadcast.passing("inbox.updated", {}, user=user_id)
