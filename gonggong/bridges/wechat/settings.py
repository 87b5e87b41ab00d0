"""WeChat publishes only its window, and reports of the rest differ, so the operator can correct them all."""

from functools import cache

from pydantic import Field

from gonggong.bridges.contract.settings import read_settings
from gonggong.protocol.base import Model, Reason


class Settings(Model):
    window_seconds: float = Field(default=86400, gt=0, le=365 * 86400)
    replies: int = Field(default=10, ge=1, le=10_000)
    pause_seconds: float = Field(default=1, ge=0, le=600)
    burst_seconds: float = Field(default=5, ge=0, le=600)
    client_version: str = Field(default="2.4.9", pattern=r"^[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}$")  # the vendor's


@cache
def _read() -> tuple[Settings, list[Reason]]:
    return read_settings("wechat", Settings)


def settings() -> Settings:
    return _read()[0]


def problems() -> list[Reason]:
    return _read()[1]
