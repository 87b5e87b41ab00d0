"""A message on the wire. An event and the API give it in different shapes."""

from tests.harness.feishu.ids import ALL, TENANT, compact

CARD_PLACEHOLDER = {"title": None, "elements": [[{"tag": "text", "text": "请升级至最新版本客户端，以查看内容"}]]}


def success(**data):
    return {"code": 0, "msg": "success", "data": data}


def common(message):
    links = {
        "root_id": message.root and message.root.id,
        "parent_id": message.parent and message.parent.id,
        "thread_id": message.thread_id,
    }
    times = {"create_time": str(message.created), "update_time": str(message.updated)}
    return {"message_id": message.id, "chat_id": message.chat.id} | times | {k: v for k, v in links.items() if v}


def mentions(message, identify):
    entries = [
        {"key": key, "name": member.name, "tenant_key": TENANT} | identify(member)
        for key, member in message.keys.items()
        if member is not ALL
    ]
    return {"mentions": entries} if entries else {}


def is_bot(member):
    return member.union_id not in member.feishu.people


def as_event(message, app):
    content = compact(CARD_PLACEHOLDER if message.card else message.content)
    body = common(message) | {"chat_type": message.chat.type, "message_type": message.type, "content": content}
    body |= mentions(message, lambda each: {"id": each.ids(app), "mentioned_type": "bot" if is_bot(each) else "user"})
    kind = "bot" if is_bot(message.sender) else "user"
    return {
        "sender": {"sender_id": message.sender.ids(app), "sender_type": kind, "tenant_key": TENANT},
        "message": body,
    }


def as_item(message, call):
    author, content = message.sender, message.content
    if message.card:
        wants_card = call.query.get("card_msg_content_type") == "user_card_content"
        content = message.card.json if wants_card else CARD_PLACEHOLDER
    if is_bot(author):
        sender = {"id": author.id, "id_type": "app_id", "sender_type": "app"}
    else:
        sender = {"id": author.open_id(call.app), "id_type": "open_id", "sender_type": "user"}
    if call.query.get("with_sender_name", "").lower() == "true":
        sender["sender_name"] = author.name
    item = common(message) | {
        "msg_type": message.type,
        "deleted": message.recalled,
        "updated": len(message.states) > 1,
        "sender": sender | {"tenant_key": TENANT},
        "body": {"content": "This message was recalled" if message.recalled else compact(content)},
    }
    return item | mentions(message, lambda each: {"id": each.open_id(call.app), "id_type": "open_id"})


def as_reaction(reaction, app):
    member = reaction.member
    kind, operator = ("app", member.id) if is_bot(member) else ("user", member.open_id(app))
    return {
        "reaction_id": reaction.id,
        "operator": {"operator_id": operator, "operator_type": kind},
        "action_time": str(reaction.at),
        "reaction_type": {"emoji_type": reaction.emoji},
    }
