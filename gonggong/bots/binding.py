"""Binding a computer with a one-time code, and the token that it gets for it."""

import secrets
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from gonggong.accounts.actions import digest
from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Machine, MachineCode, WrongCode
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

CODE_LIFE = timedelta(minutes=30)
WINDOW_SECONDS = 60
MAX_IN_WINDOW = 10  # new codes for one person, and wrong codes from one address


def visible_machines(user: User) -> QuerySet[Machine]:
    present = Machine.objects.filter(revoked=False).select_related("owner")
    return present if user.is_admin else present.filter(Q(kind=Machine.Kind.HOSTED) | Q(owner=user))


def _check_rate(attempts: QuerySet[MachineCode] | QuerySet[WrongCode]) -> None:
    if attempts.filter(created_at__gt=timezone.now() - timedelta(seconds=WINDOW_SECONDS)).count() >= MAX_IN_WINDOW:
        raise Refusal(429, "too_many_machine_codes", retry_after=WINDOW_SECONDS)


def create_code(owner: User) -> tuple[MachineCode, str]:
    secret, now = "-".join(secrets.token_hex(3) for _ in range(4)), timezone.now()
    with writing():
        _check_rate(owner.machine_codes.all())
        owner.machine_codes.filter(expires_at__lt=now - CODE_LIFE).delete()
        return owner.machine_codes.create(digest=digest(secret), expires_at=now + CODE_LIFE), secret


def _usable_codes() -> QuerySet[MachineCode]:
    return MachineCode.objects.filter(machine=None, expires_at__gt=timezone.now(), owner__is_active=True)


def find_code(secret: str, address: str) -> MachineCode:
    """Call it outside a transaction, which the refusal would roll back with the wrong guess in it."""
    guesses = WrongCode.objects.filter(address=address)
    with writing():
        _check_rate(guesses)
        if code := _usable_codes().filter(digest=digest(secret.strip().lower())).first():
            return code
        WrongCode.objects.filter(created_at__lt=timezone.now() - timedelta(seconds=WINDOW_SECONDS)).delete()
        WrongCode.objects.create(address=address)
    raise Refusal(404, "machine_code_unusable")


def bind(code: MachineCode, name: str, old_token: str) -> tuple[Machine, str]:
    """A computer that its owner has bound before stays the machine that it was, with its bots and their work."""
    with writing():
        known = _holding(old_token).filter(revoked=False).first()
        if known and known.owner_id != code.owner_id:
            raise Refusal(409, "machine_has_other_owner")
        token = old_token if known else f"ggm_{secrets.token_urlsafe(32)}"
        machine = known or Machine.objects.create(
            kind=Machine.Kind.BOUND, name=name, owner=code.owner, token_digest=digest(token)
        )
        if not _usable_codes().filter(id=code.id).update(machine=machine):
            raise Refusal(404, "machine_code_unusable")
        audit("machine_bound", code.owner, name=machine.name)
        broadcast.passing("machine.updated", {"id": machine.id})
    return machine, token


def _holding(token: str) -> QuerySet[Machine]:
    return Machine.objects.filter(token_digest=digest(token)).select_related("owner")


def find_machine(token: str) -> Machine:
    machine = _holding(token).first()
    if not (machine and machine.owner):
        raise Refusal(401, "machine_unknown")
    if machine.revoked:
        raise Refusal(401, "machine_revoked")
    if not machine.owner.is_active:
        raise Refusal(403, "machine_owner_disabled", owner=machine.owner.username)
    return machine


def rename(machine: Machine, name: str) -> None:
    machine.name = name
    with writing():
        machine.save(update_fields=["name"])
        broadcast.passing("machine.updated", {"id": machine.id})


def note_protocol(machine_id: str, protocol: int) -> None:
    protocol = min(max(protocol, 0), 2**15 - 1)
    with writing():
        if Machine.objects.filter(id=machine_id).exclude(protocol=protocol).update(protocol=protocol):
            broadcast.passing("machine.updated", {"id": machine_id})


def revoke(machine: Machine, by: User) -> None:
    """Its bots, their runs and its files all stay."""
    with writing():
        if Machine.objects.filter(id=machine.id, revoked=False).update(revoked=True):
            machines.cut_off(Machine.objects.filter(id=machine.id))
            machine.pendingorder_set.all().delete()
            machine.parcel_set.all().delete()
            audit("machine_revoked", by, name=machine.name, owner=machine.owner.username if machine.owner else "")
            broadcast.passing("machine.updated", {"id": machine.id})
