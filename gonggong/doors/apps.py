from importlib import import_module

from django.apps import AppConfig, apps
from django.db.models.signals import pre_save


class Doors(AppConfig):
    name = "gonggong.doors"

    def ready(self) -> None:
        """Models cannot be imported any earlier."""
        pre_save.connect(import_module(f"{self.name}.outgoing").note_change, sender=apps.get_model("runs.Run"))
