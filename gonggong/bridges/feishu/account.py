"""An app's credentials, and where each brand lives."""

from typing import Literal

from pydantic import ConfigDict, Field, ValidationInfo, field_validator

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
    encrypt_key: str = Field("", max_length=200, repr=False, validate_default=True)

    @property
    def account(self) -> str:
        return self.app_id

    @field_validator("encrypt_key")
    @classmethod
    def _can_verify_webhooks(cls, key: str, earlier: ValidationInfo) -> str:
        if earlier.data.get("mode") == "webhook" and not (key or earlier.data.get("verification_token")):
            raise ValueError("webhook mode needs verification_token or encrypt_key")
        return key
