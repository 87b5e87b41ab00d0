"""Events as QQ sends them. Nearly every field is optional."""

from typing import Annotated, Any

from pydantic import Field

from gonggong.bridges.contract.wire import Text, Wire

Id = Annotated[Text, Field(max_length=400)]


class Frame(Wire):
    op: int
    d: Any = None
    s: int | None = None
    t: Text = ""
    id: Id = ""


class User(Wire):
    id: Id = ""
    user_openid: Id = ""
    member_openid: Id = ""
    username: Text = ""
    bot: bool = False
    is_you: bool = False  # these two only in `mentions`
    scope: Text = ""


class Attachment(Wire):
    url: Text = ""
    filename: Text = ""
    size: Text = ""
    content_type: Text = ""
    voice_wav_url: Text = ""
    asr_refer_text: Text = ""


class Card(Wire):
    prompt: Text = ""


class Element(Wire):
    msg_idx: Id = ""
    message_type: int = 0
    author: User = User()
    content: Text = ""
    ark_data: Card | None = None
    attachments: list[Attachment] = []
    msg_elements: "list[Element]" = []


class Scene(Wire):
    ext: list[Text] = []


class Message(Element):
    id: Id = Field(min_length=1)
    group_openid: Id = ""
    timestamp: Text = ""
    mentions: list[User] = []
    message_scene: Scene = Scene()


class Pressed(Wire):
    button_data: Text = ""


class InteractionData(Wire):
    resolved: Pressed = Pressed()


class Interaction(Wire):
    id: Id = Field(min_length=1)
    type: int = 0
    group_openid: Id = ""
    group_member_openid: Id = ""
    user_openid: Id = ""
    data: InteractionData = InteractionData()


class Change(Wire):
    """Of a group's or a friend's dealings with the bot."""

    group_openid: Id = ""
    openid: Id = ""
    timestamp: Text = ""
