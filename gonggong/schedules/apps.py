from importlib import import_module

from django.apps import AppConfig


class Schedules(AppConfig):
    name = "gonggong.schedules"

    def ready(self) -> None:
        """Models cannot be imported any earlier."""
        commands = import_module("gonggong.chat.commands")
        commands.COMMANDS["schedule"] = import_module(f"{self.name}.command").schedule
