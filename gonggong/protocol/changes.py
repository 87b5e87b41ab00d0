"""What a workspace holds, and how it has changed. Paths are relative to it, with forward slashes."""

from typing import Literal

from gonggong.protocol.base import Model

MAX_FILES = 1000  # of one diff; the summary still counts the rest
MAX_PATCH = 100_000  # characters, of one file
MAX_PATCHES = 2_000_000  # characters, of one diff


class FileChange(Model):
    path: str
    old_path: str = ""  # when renamed
    status: Literal["added", "modified", "deleted", "renamed"]
    added: int = 0  # lines
    removed: int = 0
    binary: bool = False
    patch: str = ""  # unified; empty for a binary file
    truncated: bool = False  # the patch is cut, or left out


class DiffSummary(Model):
    state: Literal["stored", "no_repository", "failed"]
    files: int = 0
    added: int = 0
    removed: int = 0
    late: bool = False  # taken when the machine came back, so it may hold edits from after the run


class Changes(Model):
    type: Literal["changes"] = "changes"
    summary: DiffSummary
    files: list[FileChange] = []
    base: str = ""  # the branch that it is against


class Entry(Model):
    name: str
    kind: Literal["file", "folder", "link"]  # "link": one that leads outside, or nowhere
    size: int | None = None
    ignored: bool = False


class Folder(Model):
    type: Literal["folder"] = "folder"
    entries: list[Entry]  # folders first, then by name
    omitted: int = 0


class FileContent(Model):
    type: Literal["file"] = "file"
    size: int
    binary: bool = False
    text: str = ""
    truncated: bool = False


class Undone(Model):
    type: Literal["undone"] = "undone"
    conflicts: list[str] = []  # when there are any, nothing was changed
