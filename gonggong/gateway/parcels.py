"""Frames too long for the socket. They wait in the database, since HTTP may reach another process than the socket."""

from datetime import timedelta

from django.utils import timezone

from gonggong.bots.models import Parcel
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

MAX_WAITING = 16
KEEP = timedelta(minutes=5)


def leave(machine_id: str, frame: str) -> str:
    with writing():
        Parcel.objects.filter(created_at__lt=timezone.now() - KEEP).delete()
        if Parcel.objects.filter(machine_id=machine_id).count() >= MAX_WAITING:
            raise Refusal(429, "too_many_parcels", retry_after=1)
        return Parcel.objects.create(machine_id=machine_id, frame=frame).id


def collect(machine_id: str, parcel_id: str) -> str:
    with writing():
        if not (parcel := Parcel.objects.filter(machine_id=machine_id, id=parcel_id).first()):
            raise Refusal(404, "not_found")
        parcel.delete()
    return parcel.frame


def discard(machine_id: str) -> None:
    """A parcel belongs to one connection."""
    with writing():
        Parcel.objects.filter(machine_id=machine_id).delete()
