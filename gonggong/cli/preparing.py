"""What the commands that run a server do before Django loads."""

import gc
import os
import secrets
import shlex
import sys
from contextlib import AbstractContextManager
from pathlib import Path

import click
from filelock import FileLock, Timeout

from gonggong.site import lean

URLS = ["GONGGONG_DATABASE_URL", "GONGGONG_REDIS_URL"]
DATABASE, MOVED_DATABASE = "gonggong.sqlite3", "gonggong.sqlite3.moved"


def is_scaled() -> bool:
    missing = [name for name in URLS if not os.environ.get(name, "").strip()]
    if len(missing) == 1:
        raise click.ClickException(
            f"{missing[0]} is not set. To scale out, set both {' and '.join(URLS)}. For one process, set neither."
        )
    return not missing


def how_to_start(data: Path, *, scaled: bool) -> str:
    serve, worker = (f"    gonggong {command} --data {shlex.quote(str(data))}" for command in ("serve", "worker"))
    if scaled:
        return f"With {' and '.join(URLS)} set, start both of these:\n\n{serve}\n{worker}"
    return f"Start it with:\n\n{serve}"


def take_folder(data: Path) -> AbstractContextManager[object]:
    """One hosted machine at a time works in a data folder."""
    if (data / "machine/binding.json").exists():
        raise click.ClickException(f"{data} belongs to a bound machine. Choose another folder with --data.")
    (data / "server").mkdir(mode=0o700, exist_ok=True)
    try:
        return FileLock(data / "server/lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise click.ClickException(
            f"Another gonggong server or worker is already using {data}. Stop it, or choose another folder with --data."
        ) from None


def load_django(data: Path) -> None:
    private = Path(os.environ.get("GONGGONG_SHARED") or data / "server").expanduser().resolve()
    try:
        private.mkdir(mode=0o700, exist_ok=True)
        _create_key(private / "secret-key")
    except OSError as error:
        raise click.ClickException(f"Cannot use {private}: {error.strerror}.") from None
    set_up_django(data)


def set_up_django(data: Path) -> None:
    """This alone creates nothing."""
    os.environ.update(GONGGONG_DATA=str(data), DJANGO_SETTINGS_MODULE="gonggong.site.settings")

    import django

    gc.set_threshold(20_000)  # at Python's 700, collecting is a tenth of the start
    sys.setswitchinterval(0.001)  # a request crosses threads often, and each crossing can wait this long
    lean.preload("httpx")
    lean.preload("rest_framework.compat")
    django.setup()


def _create_key(key: Path) -> None:
    with FileLock(key.with_suffix(".lock"), mode=0o600):  # several processes may start together
        key.touch(mode=0o600)
        if not key.read_text():
            key.write_text(secrets.token_urlsafe(50))
