"""Every write to connections."""

import time
from collections.abc import Mapping
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now
from pydantic import ValidationError

from gonggong.accounts.models import User
from gonggong.bridges import people
from gonggong.bridges.contract.adapter import Credentials, Scanned
from gonggong.bridges.contract.failures import SignedOut
from gonggong.bridges.models import Chat, Connection, Delivery, Inbound, Link, ReplyToken
from gonggong.bridges.platforms import adapter_type
from gonggong.bridges.vault import seal, unseal
from gonggong.groups.models import Group
from gonggong.protocol.base import Reason
from gonggong.system import broadcast
from gonggong.system.audit import audit, list_changes
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.language import current_language, say
from gonggong.system.models import Lease
from gonggong.system.wording import word

State = Connection.State
ACCESS = ["allow_all", "pairing", "users", "groups", "admins", "approvers"]


def managed_by(user: User) -> QuerySet[Connection]:
    return Connection.objects.all() if user.is_admin else Connection.objects.filter(owner=user)


def open_to(user: User) -> list[Connection]:
    """Those on which they can reach us: the shared ones, and their own."""
    halted = [State.STOPPED, State.EXPIRED, State.ERROR]
    bound = Connection.objects.exclude(credentials="").exclude(state__in=halted).order_by("id")
    own = set(user.identities.values_list("connection", flat=True))
    return [each for each in bound if each.id in own or not adapter_type(each.platform).personal]


def lease_name(connection_id: str) -> str:
    return f"connection {connection_id}"


def true_state(connection: Connection) -> str:
    """What its process last said holds only while that process lives."""
    running = connection.state in (State.ONLINE, State.DEGRADED, State.AWAITING_SCAN)
    attended = Lease.objects.filter(name=lease_name(connection.id), expires_at__gt=Now())
    return State.CONNECTING if running and not attended.exists() else connection.state


def create(
    owner: User, platform: str, given: Mapping[str, Any], *, for_guest: bool = False, **settings: Any
) -> Connection:
    """With no credentials it waits for a scan."""
    if not owner.is_admin and (for_guest or settings.keys() & ACCESS or not adapter_type(platform).personal):
        raise Refusal(403, "admin_only")
    settings.setdefault("name", say(f"platform_{platform}"))
    connection = Connection(owner=owner, platform=platform, language=current_language(), **settings)
    credentials = _read(platform, given) if any(given.values()) else None
    with writing():
        connection.save(force_insert=True)
        if credentials:
            _bind(connection, credentials, credentials.person, for_guest)
        else:
            connection.scan = {"for_guest": for_guest}
        _restart(connection)
        audit("connection_added", owner, name=connection.name, platform=platform)
    return connection


def _audit_access(connection: Connection, by: User, field: str, value: Any) -> None:
    about = {"name": connection.name, "setting": field}
    if isinstance(value, bool):
        audit("connection_access_changed", by, **about, after=value)
        return
    for kind, item in list_changes(getattr(connection, field), value):
        audit("connection_access_changed", by, **about, kind=kind, item=item)


def change(connection: Connection, by: User, given: Mapping[str, Any], **settings: Any) -> None:
    """A blank secret keeps the old one."""
    if not by.is_admin and settings.keys() & ACCESS:
        raise Refusal(403, "admin_only")
    with writing():
        connection.refresh_from_db()
        for field, value in settings.items():
            if field in ACCESS and value != getattr(connection, field):
                _audit_access(connection, by, field, value)
            setattr(connection, field, value)
        if given := {name: value for name, value in given.items() if value != ""}:
            credentials = _read(connection.platform, _stored(connection) | given)
            _bind(connection, credentials, credentials.person, for_guest=by != connection.owner)
            _restart(connection)
        else:
            _save(connection)


def _stored(connection: Connection) -> dict[str, Any]:
    try:
        return dict(unseal(connection.credentials))
    except SignedOut:
        return {}


def _read(platform: str, given: Mapping[str, Any]) -> Credentials:
    try:
        return adapter_type(platform).credentials_type.model_validate(given)
    except ValidationError as error:
        fields = {str(problem["loc"][0]) for problem in error.errors() if problem["loc"]}
        raise Refusal(400, "im_credentials_incomplete", fields=", ".join(sorted(fields))) from None


def _bind(connection: Connection, credentials: Credentials, scanner: str, for_guest: bool) -> None:
    same = Connection.objects.filter(platform=connection.platform, account=credentials.account)
    if other := same.exclude(id=connection.id).first():
        raise Refusal(409, "im_account_bound", name=other.name)
    if connection.account not in ("", credentials.account):  # its ids for people and chats mean nothing to another
        raise Refusal(409, "im_other_account", account=connection.account)
    connection.account, connection.credentials = credentials.account, seal(credentials.model_dump())
    connection.memory, connection.scan = "", None
    ReplyToken.objects.filter(chat__connection=connection).delete()
    if scanner and not people.know(connection, scanner).user:
        identity = people.know(connection, scanner, _scanner_name(connection, for_guest))
        if for_guest:
            connection.users = [*connection.users, scanner]
            people.admitted(identity)  # now, so that they can be added to a group before they first speak
        else:
            people.tie(identity, connection.owner)


def _scanner_name(connection: Connection, for_guest: bool) -> str:
    """A personal platform names nobody, so a guest goes by the name that their invitation was given."""
    if not adapter_type(connection.platform).personal:
        return ""
    if not for_guest:
        return connection.owner.username
    unnamed = connection.name == word(f"platform_{connection.platform}", {}, connection.language)
    return "" if unnamed else connection.name


def start(connection: Connection, *, scan: bool = False) -> None:
    with writing():
        connection.refresh_from_db()
        if scan or not connection.credentials:
            invited = connection.scan["for_guest"] if connection.scan else connection.account in connection.users
            connection.scan = {"for_guest": invited}
        else:
            connection.scan = None
        _restart(connection)


def stop(connection: Connection) -> None:
    with writing():
        connection.refresh_from_db()
        _restart(connection, State.STOPPED)


def unbind(connection: Connection, by: User) -> None:
    """Its links and outbox go with it. Groups and their messages stay."""
    with writing():
        audit("connection_removed", by, name=connection.name, platform=connection.platform)
        announce(connection.id)
        broadcast.wake_bridge(connection.id, changed=True)
        connection.delete()


def _restart(connection: Connection, state: str = State.CONNECTING) -> None:
    connection.state, connection.reason, connection.revision = state, None, connection.revision + 1
    _save(connection)
    broadcast.wake_bridge(connection.id, changed=True)


def _save(connection: Connection) -> None:
    connection.save()
    announce(connection.id)


def announce(connection_id: str) -> None:
    broadcast.passing("connection.updated", {"id": connection_id})


def report(connection: Connection, state: str, reason: Reason | None = None, **more: Any) -> None:
    """From the process that runs it. Ignored once someone has stopped or restarted it."""
    with writing(shared=True):
        current = Connection.objects.filter(id=connection.id, revision=connection.revision)
        if current.update(state=state, reason=reason and reason.model_dump(), **more):
            announce(connection.id)


def finish_scan(connection: Connection, scanned: Scanned[Any]) -> None:
    with writing():  # the scan has voided the token that this person's other connection holds
        same = Connection.objects.filter(platform=connection.platform, account=scanned.credentials.account)
        if adapter_type(connection.platform).personal and (other := same.exclude(id=connection.id).first()):
            _bind(other, scanned.credentials, scanner="", for_guest=False)
            _restart(other, State.STOPPED if other.state == State.STOPPED else State.CONNECTING)
    with writing():
        if current := Connection.objects.filter(id=connection.id, revision=connection.revision).first():
            current.platform = scanned.platform or current.platform
            _bind(current, scanned.credentials, scanned.scanner, bool(current.scan and current.scan["for_guest"]))
            _restart(current)


def give_pin(connection: Connection, pin: str) -> None:
    with writing():
        connection.refresh_from_db()
        if not (connection.scan and connection.scan.get("wants_pin")):
            raise Refusal(409, "im_no_pin_wanted")
        connection.scan |= {"wants_pin": False, "pin": pin}
        _save(connection)


def count(connection_id: str, counter: str, **more: Any) -> None:
    Connection.objects.filter(id=connection_id).update(**{counter: F(counter) + 1}, **more)


def forget_backlog() -> None:
    """After a restore: what the backup holds as waiting may since have been acted on, or sent. In a transaction."""
    Inbound.objects.update(body=None)
    unknown = {"state": Delivery.State.UNKNOWN, "reason": Reason(code="im_outcome_unknown").model_dump()}
    Delivery.objects.filter(due__isnull=False).update(due=None, **unknown)
    Link.objects.update(seq=Subquery(Group.objects.filter(id=OuterRef("group")).values("seq")))
    Chat.objects.update(heard_at=time.time())
