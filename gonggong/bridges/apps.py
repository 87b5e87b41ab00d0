from importlib import import_module

from django.apps import AppConfig


class Bridges(AppConfig):
    name = "gonggong.bridges"

    def ready(self) -> None:
        """Models cannot be imported any earlier."""
        import_module("gonggong.chat.commands.directing").MORE_STATUS.append(
            import_module(f"{self.name}.status").report
        )
