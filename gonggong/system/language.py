"""The language of whoever is being answered."""

from collections.abc import Mapping
from typing import Any

from django.db import models
from django.utils import translation

from gonggong.system.wording import word


class Language(models.TextChoices):
    EN = "en"
    ZH = "zh"


def current_language() -> str:
    return Language.ZH if translation.get_language() == "zh-hans" else Language.EN


def use_language(language: str) -> None:
    translation.activate("zh-hans" if language == Language.ZH else "en")


def say(code: str, /, **params: object) -> str:
    return word(code, params, current_language())


def say_reason(reason: Mapping[str, Any]) -> str:
    """Word a stored `Reason`."""
    return say(reason["code"], **reason["params"])
