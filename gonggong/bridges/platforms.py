"""Each platform's adapter. One is imported when it is first needed."""

from functools import cache
from typing import Any

from django.utils.module_loading import import_string

from gonggong.bridges.contract.adapter import Abilities, Adapter, Credentials
from gonggong.bridges.contract.events import Place
from gonggong.bridges.models import Chat, Connection
from gonggong.bridges.vault import unseal

ADAPTERS = {
    "feishu": "gonggong.bridges.feishu.Feishu",
    "lark": "gonggong.bridges.feishu.Feishu",
    "wechat": "gonggong.bridges.wechat.WeChat",
    "qq": "gonggong.bridges.qq.QQ",
}


@cache
def adapter_type(platform: str) -> type[Adapter[Any]]:
    found: type[Adapter[Any]] = import_string(ADAPTERS[platform])
    return found


def credentials_of(connection: Connection) -> Credentials:
    return adapter_type(connection.platform).credentials_type.model_validate(unseal(connection.credentials))


def abilities_in(chat: Chat) -> Abilities:
    return adapter_type(chat.connection.platform).abilities(chat.kind)


def place_of(chat: Chat) -> Place:
    return Place.model_validate({"id": chat.remote_id, "kind": chat.kind})
