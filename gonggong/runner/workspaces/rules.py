"""Which directories an agent may work in, and which addresses may be cloned."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from gonggong.protocol.base import MAX_TITLE, Problem
from gonggong.runner.clipping import clip_line

_HOST = r"(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
_USER = r"(?:\w[\w.~%+-]*@)?"
_URL = re.compile(rf"(?:https?|ssh|git)://{_USER}{_HOST}(?::\d+)?/.*")
# A second colon would name a remote helper, such as ext::, which runs a command.
_SCP_LIKE = re.compile(rf"{_USER}{_HOST}:(?![:-]|//).+")
_PASSWORD = re.compile(r"(?:\w+://[^/:]*:[^/]*|[^/:@]+:[^/:@]+(?=@[^/:]+:))@")
_FILE_URL = re.compile(r"file://(?:localhost)?(/.*)")


def check_directory(given: str, data: Path) -> Path:
    """Returns the directory with its symlinks resolved."""
    shown = clip_line(given, MAX_TITLE)
    if not Path(given).is_absolute():
        raise Problem("directory_not_absolute", path=shown)
    try:
        path = Path(os.path.realpath(given, strict=True))
    except PermissionError as error:
        raise Problem("directory_unreadable", path=shown) from error
    except (OSError, ValueError) as error:
        raise Problem("directory_not_found", path=shown) from error
    if not path.is_dir():
        raise Problem("not_a_directory", path=shown)
    if not os.access(path, os.R_OK | os.X_OK):
        raise Problem("directory_unreadable", path=shown)
    if path == path.parent or _is_among(path, [Path.home()]):
        raise Problem("directory_too_wide", path=shown)
    shared = Path(os.environ.get("GONGGONG_SHARED") or data).expanduser().resolve()  # the server's key is there
    for private in (data, shared):
        if _is_among(path, [private, *private.parents]) or _is_among(private, list(path.parents)):
            raise Problem("directory_overlaps_data", path=shown)
    return path


def check_source(address: str, data: Path) -> str:
    """Returns what to hand to `git clone`."""
    if _PASSWORD.match(address):
        raise Problem("clone_password_in_address")
    if address.startswith("/"):
        return str(check_directory(address, data))
    if local := _FILE_URL.fullmatch(address):
        return str(check_directory(unquote(local[1]), data))
    if address.isprintable() and (_URL.fullmatch(address) or _SCP_LIKE.fullmatch(address)):
        return address
    raise Problem("clone_bad_address")


def _is_among(path: Path, others: list[Path]) -> bool:
    # By identity, not by name: a file system that ignores case has many names for one folder.
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)
