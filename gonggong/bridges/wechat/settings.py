"""WeChat publishes only its window, and reports of the rest differ, so the operator can correct them all."""

import os
from functools import cache

from pydantic import Field, ValidationError

from gonggong.protocol.base import Model, Reason

PREFIX = "GONGGONG_WECHAT_"


class Settings(Model):
    window_seconds: float = Field(default=86400, gt=0, le=365 * 86400)
    replies: int = Field(default=10, ge=1, le=10_000)
    pause_seconds: float = Field(default=1, ge=0, le=600)
    burst_seconds: float = Field(default=5, ge=0, le=600)
    client_version: str = Field(default="2.4.9", pattern=r"^[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}$")  # the vendor's


@cache
def _read() -> tuple[Settings, list[str]]:
    given = {name: value for name in Settings.model_fields if (value := os.environ.get(PREFIX + name.upper()))}
    try:
        return Settings.model_validate(given), []
    except ValidationError as error:
        wrong = [str(each["loc"][0]) for each in error.errors()]
        return Settings.model_validate({name: value for name, value in given.items() if name not in wrong}), wrong


def settings() -> Settings:
    return _read()[0]


def problems() -> list[Reason]:
    """A value that makes no sense is reported, and its default is used."""
    return [
        Reason(
            code="wechat_bad_setting", params={"name": PREFIX + name.upper(), "default": str(getattr(settings(), name))}
        )
        for name in _read()[1]
    ]
