"""What anyone may know of a bot whose owner publishes it."""

from importlib.metadata import version
from typing import Any

from a2a import types
from a2a.utils.constants import PROTOCOL_VERSION_1_0, TransportProtocol
from google.protobuf.json_format import MessageToDict

from gonggong.bots.models import Bot
from gonggong.system.language import say


def card_of(bot: Bot, url: str) -> dict[str, Any]:
    description = bot.card_description or say("a2a_default_description")
    interface = types.AgentInterface(
        url=url, protocol_binding=TransportProtocol.JSONRPC.value, protocol_version=PROTOCOL_VERSION_1_0
    )
    bearer = types.HTTPAuthSecurityScheme(scheme="Bearer", description=say("a2a_token"))
    card = types.AgentCard(
        name=bot.name,
        description=description,
        version=version("gonggong"),
        supported_interfaces=[interface],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"token": types.SecurityScheme(http_auth_security_scheme=bearer)},
        security_requirements=[types.SecurityRequirement(schemes={"token": types.StringList()})],
        default_input_modes=["text/plain", "text/markdown", "application/json", "application/octet-stream"],
        default_output_modes=["text/markdown"],
        skills=[types.AgentSkill(id="work", name=bot.name, description=description, tags=["coding"])],
    )
    return MessageToDict(card)
