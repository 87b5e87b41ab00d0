"""An app's credentials, and where each brand lives."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from gonggong.bridges.contract.adapter import Credentials
from gonggong.bridges.contract.hosts import base_url

DOMAINS = {"feishu": "feishu.cn", "lark": "larksuite.com"}


def address(platform: str, service: Literal["open", "accounts", "applink"]) -> str:
    return base_url(platform, f"https://{service}.{DOMAINS[platform]}")


class App(Credentials):
    model_config = ConfigDict(str_strip_whitespace=True, hide_input_in_errors=True)

    app_id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")
    app_secret: str = Field(min_length=1, max_length=200, repr=False)
    mode: Literal["websocket", "webhook"] = "websocket"
    verification_token: str = Field("", max_length=200, repr=False)
    encrypt_key: str = Field("", max_length=200, repr=False)

    @property
    def account(self) -> str:
        return self.app_id

    @model_validator(mode="after")
    def _can_verify_webhooks(self) -> Self:
        if self.mode == "webhook" and not (self.verification_token or self.encrypt_key):
            raise ValueError("webhook mode needs verification_token or encrypt_key")
        return self
