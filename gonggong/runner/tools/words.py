"""What the runner itself says to an agent, in the group's language."""

import tomllib
from pathlib import Path

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def words(name: str, language: str, **params: str) -> str:
    template: str = _WORDS[name][language]
    return template.format(**params).strip()


class ToolError(Exception):
    """A call that the runner refuses without asking the server."""

    def __init__(self, name: str, **params: str) -> None:
        self.name, self.params = name, params
