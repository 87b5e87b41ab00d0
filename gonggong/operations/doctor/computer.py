"""Checks of this computer: its folders, disks and git."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from gonggong.groups.attachments import stored_file
from gonggong.groups.models import Attachment
from gonggong.operations.archive import KEY, MACHINE_FILE, megabytes, place
from gonggong.operations.doctor.findings import Finding, failure, fine, skipped, warning

TOO_LITTLE = 100 * 1024**2
LITTLE = 1024**3
OLDEST_GIT = (2, 28)  # for `init --initial-branch`


def folders(deep: bool) -> Iterator[Finding]:
    yield from list(_folder_faults()) or [fine(f"{settings.DATA} is private and writable.")]


def _folder_faults() -> Iterator[Finding]:
    data = settings.DATA
    if not place(KEY).exists():
        yield failure(
            f"There is no server here: {place(KEY)} is missing.",
            "Name the server's folder with --data, or start one with `gonggong serve`. "
            "On a bound machine, run `gonggong machine status`.",
        )
    for path in filter(Path.exists, [data, settings.PRIVATE, place(KEY), data / MACHINE_FILE, data / "workspaces"]):
        quoted = shlex.quote(str(path))
        if not os.access(path, os.W_OK | os.R_OK):
            yield failure(f"{path} is not writable.", f"Run this as the server's user, or: chown -R $USER {quoted}")
        elif path in (data, settings.PRIVATE) and path.stat().st_mode & 0o077:
            yield failure(f"Other users can open {path}.", f"chmod 700 {quoted}")


def disk(deep: bool) -> Iterator[Finding]:
    """Uploads pass through the temporary folder."""
    used = [Path(tempfile.gettempdir()), settings.DATA / "workspaces", settings.PRIVATE, settings.DATA]
    for folder in reversed({each.stat().st_dev: each for each in used if each.exists()}.values()):
        free = shutil.disk_usage(folder).free
        text = f"{megabytes(free)} free for {folder}."
        fix = "Free some space there: old workspaces, and old copies in server/, are the usual bulk."
        yield failure(text, fix) if free < TOO_LITTLE else warning(text, fix) if free < LITTLE else fine(text)


def git(deep: bool) -> Iterator[Finding]:
    fix = "Install git {}.{} or later, from your package manager or https://git-scm.com.".format(*OLDEST_GIT)
    if not shutil.which("git"):
        yield failure("git is not on the PATH.", fix)
        return
    answer = subprocess.run(["git", "--version"], capture_output=True, text=True, timeout=30, check=False)
    said = (answer.stdout or answer.stderr).strip()
    release = tuple(map(int, re.findall(r"\d+", said)[:2]))
    yield fine(f"{said}.") if answer.returncode == 0 and release >= OLDEST_GIT else failure(f"Found: {said}", fix)


def attachments(deep: bool) -> Iterator[Finding]:
    if not deep:
        yield skipped("Their files are looked at with --deep.")
        return
    sizes = dict(Attachment.objects.values_list("id", "size"))
    suspects = [each for each, size in sizes.items() if _size(stored_file(each)) != size]
    if lost := [each for each in suspects if Attachment.objects.filter(id=each).exists()]:  # not just deleted
        yield failure(
            f"{len(lost)} of {len(sizes)} are missing or cut short, such as {stored_file(lost[0])}.",
            "Unzip server/attachments/ from a backup into the data folder.",
        )
    else:
        yield fine(f"All {len(sizes)} are there.")


def _size(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return None
