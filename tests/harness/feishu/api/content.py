"""Checking what an app sends, and putting it in the form in which the platform keeps it."""

import re

from tests.harness.feishu.cards import BadCard, Card
from tests.harness.feishu.errors import field, json_object, require
from tests.harness.feishu.ids import ALL
from tests.harness.feishu.showing import AT, member_known_as

MEDIA = {
    "image": ("image_key", {"image"}),
    "audio": ("file_key", {"opus"}),
    "media": ("file_key", {"mp4"}),
    "file": ("file_key", {"pdf", "doc", "xls", "ppt", "stream"}),
}
POST_NODES = {
    "text": "text",
    "a": "href",
    "at": "user_id",
    "img": "image_key",
    "media": "file_key",
    "emotion": "emoji_type",
    "code_block": "text",
    "md": "text",
    "hr": "tag",
}
ADDRESS = re.compile(r"[\w.]@[\w-]+\.[a-z]{2,}|(?<!\w)1[3-9]\d{9}(?!\w)")


def parsed(call, kind):
    text = field(call.body, "content")
    require(call.size <= (call.app.limits.text_bytes if kind == "text" else call.app.limits.card_bytes), 230025)
    require(not (call.chat.screens_addresses and ADDRESS.search(text)), 230028)
    return json_object(text, 230001)


def read_content(feishu, call):
    """The type, the content, and the other details of a message."""
    kind = field(call.body, "msg_type", among=("text", "post", "interactive", *MEDIA))
    content, keys, resources = parsed(call, kind), {}, {}

    def key_for(given):
        member = member_known_as(call.app, given)
        require(member or not any(given in app.acquaintances for app in list(feishu.apps.values())), 99992361)
        require(member, 230001, f"invalid user id {given}")
        keys[key := "@_all" if member is ALL else f"@_user_{len(keys) + 1}"] = member
        return key

    def attach(key, types):
        require(isinstance(key, str) and key in call.app.uploads, 230001, "no upload of this app has that key")
        require(call.app.uploads[key].type in types, 230055)
        resources[key] = call.app.uploads[key]

    if kind == "interactive":
        return kind, content, {"card": card_for(feishu, call.app, content)}
    if kind == "text":
        require(isinstance(content.get("text"), str) and content["text"], 230001, "text is empty")
        content = {"text": AT.sub(lambda at: key_for(at[1]), content["text"])}
    elif kind == "post":
        content = read_post(content, key_for, attach)
    else:
        name, types = MEDIA[kind]
        attach(content.get(name), types)
        content |= {"file_name": resources[content[name]].name} if kind in ("file", "media") else {}
    return kind, content, {"keys": keys, "resources": resources}


def read_post(content, key_for, attach):
    post = content.get("zh_cn") or content.get("en_us")
    require(isinstance(post, dict) and isinstance(post.get("content"), list), 230001, "a post is under zh_cn or en_us")
    for paragraph in post["content"]:
        require(isinstance(paragraph, list), 230001, "a paragraph is a list")
        for node in paragraph:
            needed = isinstance(node, dict) and POST_NODES.get(node.get("tag"))
            require(needed and isinstance(node.get(needed), str), 230001, f"invalid node {node}")
            if node["tag"] == "at":
                node["user_id"] = key_for(node["user_id"])
            elif node["tag"] in ("img", "media"):
                attach(node[needed], {"image" if node["tag"] == "img" else "mp4"})
    return post


def card_for(feishu, app, content):
    try:
        if content.get("type") != "card":
            return Card(app, content)
        card = feishu.cards.get(str(field(content, "data", dict).get("card_id")))
        if not card or card.app is not app:
            raise BadCard(11310, "cardid is invalid")
        if card.message:
            raise BadCard(200780, "a card entity can be sent only once")
    except BadCard as error:
        raise error.in_message() from error
    return card
