"""Attachments: rows, and their files in the server's private folder."""

import os
import shutil
import unicodedata
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from gonggong.groups.models import Attachment, Member
from gonggong.protocol.base import File
from gonggong.system import disk
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

MEGABYTE = 1024 * 1024
MAX_NAME_BYTES = 200
KEEP_UNSENT = timedelta(days=7)


def stored_file(attachment_id: str, variant: str = "original") -> Path:
    return Path(settings.PRIVATE, "attachments", attachment_id, variant)


def safe_name(given: str) -> str:
    """A base name that any file system takes, with nothing invisible that could disguise it."""
    base = unicodedata.normalize("NFC", given).replace("\\", "/").rpartition("/")[2]
    name = (
        "".join(c for c in base if unicodedata.category(c) not in ("Cc", "Cf", "Cs", "Zl", "Zp")).strip().rstrip(". ")
    )
    if name.lower() == ".git":
        return "_.git"
    suffix = PurePosixPath(name).suffix[:16]
    if len(name.encode()) > MAX_NAME_BYTES:
        name = name.encode()[: MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
    return name or "file"


def check_size(size: int) -> None:
    if size > (limit := parameters()["max_attachment_mb"]) * MEGABYTE:
        raise Refusal(413, "attachment_too_large", limit=limit)


def store(uploader: Member, name: str, content: IO[bytes]) -> Attachment:
    from gonggong.groups import images  # its decoders take 7 MiB, so they wait for the first upload

    check_size(size := content.seek(0, os.SEEK_END))
    content.seek(0)
    attachment = Attachment(group_id=uploader.group_id, uploader=uploader, name=safe_name(name), size=size)
    original, preview, thumbnail = (stored_file(attachment.id, v) for v in ("original", "preview", "thumbnail"))
    try:
        original.parent.mkdir(parents=True)
        with original.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        if picture := images.make_copies(original, preview, thumbnail):
            for field, value in asdict(picture).items():
                setattr(attachment, field, value)
        with writing():
            attachment.save(force_insert=True)
    except (OSError, OperationalError) as error:
        shutil.rmtree(original.parent, ignore_errors=True)
        if isinstance(error, OSError) and not disk.is_full(error):
            raise Refusal(507, "attachment_not_stored", cause=error.strerror) from error
        raise
    return attachment


def unsent(uploader: Member, ids: list[str]) -> list[Attachment]:
    """The uploads that a new message names, in its order."""
    if not ids:
        return []
    if len(ids) > (limit := parameters()["max_attachments"]):
        raise Refusal(400, "too_many_attachments", limit=limit)
    found = Attachment.objects.filter(uploader=uploader, message=None).in_bulk(ids)
    if len(found) != len(ids):
        raise Refusal(400, "attachment_unusable")
    return [found[attachment_id] for attachment_id in ids]


def delete(attachments: QuerySet[Attachment]) -> None:
    for attachment_id in attachments.values_list("id", flat=True):
        transaction.on_commit(partial(shutil.rmtree, stored_file(attachment_id).parent, ignore_errors=True))
    attachments.delete()


def delete_abandoned() -> None:
    abandoned = Attachment.objects.filter(message=None, created_at__lt=timezone.now() - KEEP_UNSENT)
    if abandoned.exists():
        with writing():
            delete(abandoned)


def as_file(attachment: Attachment) -> File:
    return File(id=attachment.id, name=attachment.name, size=attachment.size, image_type=attachment.image_type)
