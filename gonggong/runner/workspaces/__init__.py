"""The folders in which agents work."""

from gonggong.runner.workspaces.store import Workspaces

__all__ = ["Workspaces"]
