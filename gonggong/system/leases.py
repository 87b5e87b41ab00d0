"""A lease gives one job to one process, until that stops renewing it. Only the database's clock is read."""

from datetime import timedelta

from django.db.models import F, QuerySet
from django.db.models.functions import Now

from gonggong.system.db import new_id, writing
from gonggong.system.models import Lease

THIS_PROCESS = new_id()


def take(name: str, seconds: float) -> int | None:
    """Takes or renews it and returns its epoch, or None while another process has it. Call it well within `seconds`."""
    until = Now() + timedelta(seconds=seconds)
    with writing(shared=True):
        if not _mine(name).update(expires_at=until):
            Lease.objects.get_or_create(name=name, defaults={"expires_at": Now()})
            lapsed = Lease.objects.filter(name=name, expires_at__lte=Now())
            lapsed.update(holder=THIS_PROCESS, epoch=F("epoch") + 1, expires_at=until)
        return _mine(name).values_list("epoch", flat=True).first()


def holds(name: str, epoch: int) -> bool:
    """Call it in a transaction: if it is true, nobody takes over before that ends."""
    return _mine(name).filter(epoch=epoch).select_for_update().exists()


def release(name: str) -> None:
    with writing(shared=True):
        _mine(name).update(expires_at=Now())


def release_all() -> None:
    """For a server that is the only process, and so need not wait for the leases of one that crashed."""
    with writing():
        Lease.objects.update(expires_at=Now())


def _mine(name: str) -> QuerySet[Lease]:
    return Lease.objects.filter(name=name, holder=THIS_PROCESS, expires_at__gt=Now())
