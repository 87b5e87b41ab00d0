"""What runs change in a workspace: snapshots, diffs, undo and the file browser."""

from gonggong.runner.changes.tracker import Tracker

__all__ = ["Tracker"]
