"""What an app must be granted. A scope for events fails silently, so they are all checked beforehand."""

from gonggong.bridges.feishu.client import Client
from gonggong.protocol.base import Reason

EVERY_MESSAGE = ("im:message.group_msg", "im:message.group_msg:readonly", "im:message.group_msg.include_bot:read")
WHOLE_CHAT = ("im:chat:readonly", "im:chat")

# Each scope that we ask for, the sentence for its absence, and the broader scopes that also do.
SCOPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "im:message:send_as_bot": ("feishu_cannot_send", ("im:message",)),
    "im:message.p2p_msg:readonly": ("feishu_cannot_hear_direct", ("im:message.p2p_msg",)),
    "im:message.group_at_msg:readonly": (
        "feishu_cannot_hear_mentions",
        ("im:message.group_at_msg", "im:message.group_at_msg.include_bot:readonly", *EVERY_MESSAGE),
    ),
    "im:message.group_msg": ("feishu_cannot_hear_groups", EVERY_MESSAGE),
    "im:message:readonly": ("feishu_cannot_read", ("im:message",)),
    "im:message:update": ("feishu_cannot_update", ("im:message", "im:message:send_as_bot")),
    "cardkit:card:write": ("feishu_cannot_stream", ()),
    "im:resource": ("feishu_cannot_upload", ("im:resource:upload",)),
    "im:chat:read": ("feishu_cannot_name", WHOLE_CHAT),
    "im:chat.members:read": ("feishu_cannot_name", WHOLE_CHAT),
    "im:message.reactions:read": ("feishu_cannot_react", ("im:message", "im:message:readonly")),
    "im:message.reactions:write_only": ("feishu_cannot_react", ("im:message",)),
}


async def missing_scopes(client: Client) -> list[str]:
    listed = (await client.call("GET", "/application/v6/scopes")).get("scopes") or []
    granted = {
        each.get("scope_name") for each in listed if each.get("grant_status") == 1 and each.get("scope_type") != "user"
    }
    return [scope for scope, (_, broader) in SCOPES.items() if granted.isdisjoint({scope, *broader})]


def lacking(client: Client, *scopes: str) -> Reason:
    code = SCOPES[scopes[0]][0] if len(scopes) == 1 else "feishu_scopes_missing"
    return Reason(code=code, params={"scope": ", ".join(scopes), "url": f"{client.console}/auth?q={','.join(scopes)}"})
