"""A consistent copy of an installation that may be running."""

import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from click import ClickException
from django.conf import settings
from django.db import connection
from django.utils import timezone

from gonggong.groups.attachments import stored_file
from gonggong.operations import database, upgrade
from gonggong.operations.archive import DATABASE, KEY, MACHINE_FILE, MACHINE_ID, MANIFEST, Manifest, place

_ATTEMPTS = 5


def back_up(target: Path) -> tuple[int, set[str]]:
    """Returns how many attachments it holds, and those whose files were already missing. It appears only when whole."""
    if not place(KEY).exists() or not database.exists():
        raise ClickException(f"{settings.PRIVATE} holds no gonggong server. {database.SAME_SETTINGS}")
    if not (migrations := upgrade.applied()):
        raise ClickException(f"The database is empty. {database.SAME_SETTINGS}")
    if database.has_another_key():
        raise ClickException(f"{settings.PRIVATE} does not belong to this database. {database.SAME_SETTINGS}")
    with TemporaryDirectory(dir=target.parent, prefix=".gonggong-backup-") as scratch:
        draft, copy = Path(scratch, "draft"), Path(scratch, DATABASE)
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            attachments, lost = _snapshot_with_attachments(archive, copy)
            archive.write(copy, DATABASE)
            keys = [name for name in (KEY, MACHINE_FILE, MACHINE_ID) if place(name).exists()]
            for name in keys:
                archive.write(place(name), name)
            manifest = Manifest.model_validate(
                {
                    "version": version("gonggong"),
                    "taken_at": timezone.now(),
                    "engine": connection.vendor,
                    "migrations": sorted(migrations),
                    "files": [DATABASE, *keys, *(name for names in attachments.values() for name in names)],
                }
            )
            archive.writestr(MANIFEST, manifest.model_dump_json())
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.rename(target)
    return len(attachments), lost


def _snapshot_with_attachments(archive: ZipFile, copy: Path) -> tuple[dict[str, list[str]], set[str]]:
    """Files go first, since that is slow. A snapshot is good once every attachment that it names has been read."""
    packed = {each: _pack(archive, each) for each in database.attachment_ids()}
    for _ in range(_ATTEMPTS):
        named = database.snapshot(copy)
        packed |= {each: _pack(archive, each) for each in named - packed.keys()}
        missing = {each for each in named if not packed[each]}
        if missing <= database.attachment_ids():  # or else one was deleted after the snapshot
            return {each: packed[each] for each in named - missing}, missing
    raise ClickException("Attachments are being deleted faster than they can be copied. Try again in a while.")


def _pack(archive: ZipFile, attachment_id: str) -> list[str]:
    """An attachment's files never change. Empty if they are gone."""
    with suppress(FileNotFoundError):
        original = stored_file(attachment_id)
        variants = [file for file in original.parent.iterdir() if file.name.isalpha()]  # no file manager's litter
        names = [f"server/attachments/{attachment_id}/{file.name}" for file in variants]
        for file, name in zip(variants, names, strict=True):
            archive.write(file, name, ZIP_STORED)
        if original.exists():
            return names
    return []
