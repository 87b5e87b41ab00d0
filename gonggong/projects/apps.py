from importlib import import_module

from django.apps import AppConfig


class Projects(AppConfig):
    name = "gonggong.projects"

    def ready(self) -> None:
        """Models cannot be imported any earlier."""
        import_module("gonggong.chat.commands").COMMANDS.update(import_module(f"{self.name}.commands").COMMANDS)
