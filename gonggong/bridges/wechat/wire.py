"""Inbound messages as WeChat sends them. Every field is optional."""

from typing import Annotated

from pydantic import Field

from gonggong.bridges.contract.wire import Text, Wire

Id = Annotated[Text, Field(max_length=128)]


class Source(Wire):
    encrypt_query_param: Text = ""
    full_url: Text = ""
    aes_key: Text = ""


class Content(Wire):
    """Of an item of any type."""

    text: Text = ""
    media: Source = Source()
    aeskey: Text = ""
    encode_type: int = 0
    file_name: Text = ""
    md5: Text = ""
    len: Text = ""


class Selection(Wire):
    start: Text = ""
    end: Text = ""
    startindex: int = 0
    endindex: int = 0
    quotemd5: Text = ""


class Item(Wire):
    msg_id: Id = ""
    text_item: Content | None = None
    image_item: Content | None = None
    voice_item: Content | None = None
    file_item: Content | None = None
    video_item: Content | None = None


class Reference(Wire):
    svr_id: Id = ""
    title: Text = ""
    message_item: Item = Item()
    partial_text: Selection | None = None


class QuotingItem(Item):
    ref_msg: Reference | None = None


class Update(Wire):
    message_id: Id = ""
    message_type: int = 1
    message_state: int = 2
    from_user_id: Id = ""
    group_id: Id = ""
    create_time_ms: int = Field(default=0, ge=0, lt=10**14)
    context_token: Text = ""
    item_list: list[QuotingItem] = []
