"""The names of chats and people."""

from tests.harness.feishu.api.finding import joined_chat, named_person, page
from tests.harness.feishu.errors import field
from tests.harness.feishu.ids import TENANT
from tests.harness.feishu.wire import success

OUTSIDE = 232011


def id_type_in(call, name):
    return field(call.query, name, among=("open_id", "union_id"), optional=True) or "open_id"


def described(chat):
    name = {"name": chat.name} if chat.type == "group" else {}
    return name | {"chat_mode": chat.type, "chat_status": "normal", "external": False, "tenant_key": TENANT}


def chats(feishu, call):
    """Direct chats are not listed."""
    groups = [each for each in list(feishu.chats.values()) if each.type == "group" and not each.dissolved]
    joined = [group for group in groups if call.app in group.members]
    return success(**page(call, joined, lambda group: {"chat_id": group.id} | described(group), most=100))


def chat(feishu, call):
    found = joined_chat(call, OUTSIDE)
    return success(**described(found), user_count=str(len(found.people)), bot_count=str(len(found.apps)))


def members(feishu, call):
    people, id_type = joined_chat(call, OUTSIDE).people, id_type_in(call, "member_id_type")

    def entry(person):
        member_id = person.ids(call.app)[id_type]
        return {"member_id_type": id_type, "member_id": member_id, "name": person.name, "tenant_key": TENANT}

    return success(**page(call, people, entry, most=100), member_total=len(people))


def bots(feishu, call):
    apps = joined_chat(call, OUTSIDE).apps
    return success(items=[{"bot_id": app.open_id(call.app), "bot_name": app.name} for app in apps])


def user(feishu, call):
    person = named_person(feishu, call, call.path["user"], id_type_in(call, "user_id_type"))
    name = {"name": person.name} if "contact:user.base:readonly" in call.app.scopes else {}
    return success(user=person.ids(call.app) | name)
