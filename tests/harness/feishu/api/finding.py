"""What a call names, if its app may reach it, and a page of a list."""

from tests.harness.feishu.errors import require


def joined_chat(call, outside=230002):
    require(call.chat, 230001, "invalid chat id")
    require(not call.chat.dissolved, 232009)
    require(call.app in call.chat.members, outside)
    return call.chat


def named_message(feishu, call, recalled=230011):
    message = feishu.messages.get(call.path["message"])
    require(message, 99992354)
    joined_chat(call)
    require(not (recalled and message.recalled), recalled)
    return message


def named_person(feishu, call, given, id_type):
    person = feishu.people.get(given) if id_type == "union_id" else call.app.acquaintances.get(given)
    require(person or not any(given in app.acquaintances for app in list(feishu.apps.values())), 99992361)
    require(person and person.union_id in feishu.people, 230001, "invalid user id")
    return person


def number(call, name, default, most):
    given = call.query.get(name) or str(default)
    require(given.isdecimal() and int(given) <= most, 99992402, f"{name} must be a whole number up to {most}")
    return int(given)


def page(call, items, render, most=50):
    """A token names the first item of its page, so items that come meanwhile shift nothing."""
    size, tokens = number(call, "page_size", 20, most) or 20, [f"page{id(item):x}" for item in items]
    token = call.query.get("page_token")
    require(not token or token in tokens, 230001, "invalid page_token")
    start = tokens.index(token) if token else 0
    following = tokens[start + size : start + size + 1]
    rendered = [render(item) for item in items[start : start + size]]
    return {"items": rendered, "has_more": bool(following), "page_token": "".join(following)}
