"""A bot's credentials, where QQ lives, and the limits on which reports differ."""

from functools import cache
from typing import Literal

from pydantic import ConfigDict, Field

from gonggong.bridges.contract.adapter import Credentials
from gonggong.bridges.contract.settings import read_settings
from gonggong.protocol.base import Model, Reason

API, PORTAL = "https://api.bot.qq.com", "https://q.qq.com"
DOMAINS = ["qq.com"]
MEDIA_DOMAINS = ["qq.com", "qq.com.cn", "qpic.cn", "ugcimg.cn"]
UPLOAD_DOMAINS = [*MEDIA_DOMAINS, "myqcloud.com", "tencentcos.cn", "tencentcos.com"]  # Tencent's object store


class App(Credentials):
    model_config = ConfigDict(str_strip_whitespace=True, hide_input_in_errors=True)

    app_id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")
    app_secret: str = Field(min_length=1, max_length=200, repr=False)
    mode: Literal["websocket", "webhook"] = "websocket"

    @property
    def account(self) -> str:
        return self.app_id


class Settings(Model):
    group_window_seconds: float = Field(default=300, gt=0, le=86400)
    group_replies: int = Field(default=5, ge=1, le=1000)
    direct_window_seconds: float = Field(default=3600, gt=0, le=86400)
    direct_replies: int = Field(default=4, ge=1, le=1000)
    pause_seconds: float = Field(default=0.2, ge=0, le=600)
    burst_seconds: float = Field(default=5, ge=0, le=600)


@cache
def settings() -> tuple[Settings, list[Reason]]:
    return read_settings("qq", Settings)
