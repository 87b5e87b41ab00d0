"""Which server this computer is bound to, and the token that proves it."""

from pathlib import Path

from pydantic import Field

from gonggong.protocol.base import Model


def private_folder(data: Path) -> Path:
    (folder := data / "machine").mkdir(mode=0o700, exist_ok=True)
    return folder


def binding_file(data: Path) -> Path:
    return data / "machine/binding.json"


class Binding(Model):
    url: str
    token: str = Field(repr=False)

    @classmethod
    def load(cls, data: Path) -> "Binding | None":
        file = binding_file(data)
        return cls.model_validate_json(file.read_text("utf-8-sig")) if file.exists() else None

    def save(self, data: Path) -> None:
        draft = private_folder(data) / "binding.part"
        draft.touch(mode=0o600)
        draft.write_text(self.model_dump_json(indent=2) + "\n")
        draft.replace(binding_file(data))
