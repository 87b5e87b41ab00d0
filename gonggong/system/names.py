"""Names that people type after an @."""

import unicodedata
from typing import Any

from rest_framework import serializers

from gonggong.system.language import say

MAX_NAME = 64
JOINER = "\u200d"  # part of many emoji


def name_key(name: str) -> str:
    """Names that look alike but for case or width share a key."""
    return unicodedata.normalize("NFKC", name).casefold()


class NameField(serializers.CharField):
    def __init__(self, *, mentionable: bool = True, **options: Any) -> None:
        super().__init__(max_length=MAX_NAME, **options)
        self.forbidden = "@＠`" if mentionable else ""

    def to_internal_value(self, data: Any) -> str:
        name = " ".join(super().to_internal_value(data).split())
        visible = name.replace(JOINER, "").strip()
        if not visible or any(unicodedata.category(character) in ("Cc", "Cf") for character in visible):
            raise serializers.ValidationError(say("name_invisible"))
        if any(character in self.forbidden for character in name):
            raise serializers.ValidationError(say("name_unmentionable"))
        return name
