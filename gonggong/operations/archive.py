"""A backup is a zip file: a manifest, the database, and files under their paths in the data folder."""

import lzma
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal
from zipfile import BadZipFile, ZipFile

from click import ClickException
from django.conf import settings
from pydantic import AwareDatetime, BaseModel, StringConstraints

MANIFEST = "gonggong-backup.json"
DATABASE = "database"
KEY = "server/secret-key"
MACHINE_FILE = "machine.toml"
MACHINE_ID = "machine-id"
_MAX_MANIFEST = 256 * 1024 * 1024
_OURS = rf"^({DATABASE}|{KEY}|{MACHINE_ID}|machine\.toml|server/attachments/[0-9a-z]+/[a-z]+)$"


class Manifest(BaseModel):
    format: Literal[1] = 1
    version: str  # of gonggong
    taken_at: AwareDatetime
    engine: Literal["sqlite", "postgresql"]
    migrations: list[tuple[str, str]]
    files: list[Annotated[str, StringConstraints(pattern=_OURS)]]


def place(name: str) -> Path:
    """Where a member belongs. On a scaled-out server, `server/` is the shared folder."""
    if name == MACHINE_ID:
        return settings.MACHINE_ID_FILE
    return settings.PRIVATE / name.removeprefix("server/") if name.startswith("server/") else settings.DATA / name


def read_manifest(path: Path) -> Manifest:
    with _opened(path) as archive:
        if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > _MAX_MANIFEST:
            raise ClickException(f"{path} is not a gonggong backup.")
        text = archive.read(MANIFEST)
    try:
        manifest = Manifest.model_validate_json(text)
    except ValueError:
        raise ClickException(f"{path} is not a backup that this version of gonggong can read.") from None
    if not {DATABASE, KEY} <= set(manifest.files):
        raise ClickException(f"{path} is incomplete: it lacks the database or the key.")
    return manifest


def unpack(path: Path, manifest: Manifest, folder: Path) -> None:
    """Reading a member checks it against its checksum."""
    with _opened(path) as archive:
        needed, free = sum(archive.getinfo(name).file_size for name in manifest.files), shutil.disk_usage(folder).free
        if needed > free:
            raise ClickException(f"The backup needs {megabytes(needed)}, and the disk has {megabytes(free)} free.")
        for name in manifest.files:
            Path(archive.extract(name, folder)).chmod(0o600)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise ClickException(f"{path} is damaged, or is not a gonggong backup ({error}).") from None


def megabytes(size: int) -> str:
    return f"{size / 1024**2:,.1f} MiB"
