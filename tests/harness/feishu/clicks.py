"""A click on a card: the callback, and what its answer does to the card."""

from tests.harness.feishu.cards import BadCard, check, components, submits
from tests.harness.feishu.events import CLICKED, Event
from tests.harness.feishu.ids import TENANT, new_id


def entered(field, given):
    """What a field sends. A choice may be given by its label."""
    values = {option["text"]["content"]: option["value"] for option in field.get("options", [])}

    def chosen(option):
        assert option in values or option in values.values(), f"{option!r} is not among {values}"
        return values.get(option, option)

    if given is None:
        assert not field.get("required"), f"the client submits no form without {field['name']}"
        return {"input": field.get("default_value", ""), "checker": field.get("checked", False)}.get(field["tag"])
    if field["tag"] == "multi_select_static":
        return [chosen(option) for option in given]
    assert field["tag"] != "input" or len(given) <= field.get("max_length", 1000), "the client takes no more text"
    return chosen(given) if field["tag"] == "select_static" else given


def action_of(state, label, values):
    controls = [
        (element, form)
        for text, element, form in state.controls
        if not element.get("disabled") and (submits(element) if label is None else text == label)
    ]
    assert controls, f"no button {label or 'that submits'} among {state.buttons}"
    element, form = controls[0]
    callbacks = [each["value"] for each in element.get("behaviors", []) if each["type"] == "callback"]
    value = callbacks[0] if callbacks else element.get("value")
    assert value is not None or submits(element), f"{label} calls nothing back"
    action = {"tag": "button", "value": value, "name": element.get("name")}
    fields = {}
    if submits(element):
        fields = {node["name"]: node for node, _ in components(form) if node.get("name") in state.fields}
        filled = {name: entered(node, values.get(name)) for name, node in fields.items()}
        action["form_value"] = {name: each for name, each in filled.items() if each is not None}
    assert values.keys() <= fields.keys(), f"the form's fields are {list(fields)}"
    return {key: each for key, each in action.items() if each is not None}


def apply_answer(card, answer):
    check(isinstance(answer, dict) and answer.keys() <= {"toast", "card"}, "it may hold only a toast and a card")
    if toast := answer.get("toast"):
        check(toast.get("type", "info") in ("info", "success", "error", "warning"), "unknown type of toast")
    if replacement := answer.get("card"):
        check(replacement.get("type") == "raw" and isinstance(replacement.get("data"), dict), "card must be raw JSON")
        check(not card.streaming, "an answer cannot update a card that is streaming")
        card.replace(replacement["data"])


def click(person, message, state, label, values):
    feishu, app = person.feishu, message.sender
    with feishu.changing():
        assert person in message.chat.members, f"{person} cannot see {message}"
        body = {
            "operator": {"tenant_key": TENANT, "open_id": person.open_id(app), "union_id": person.union_id},
            "token": new_id("c-"),
            "action": action_of(state or message.states[-1], label, values),
            "host": "im_message",
            "context": {"open_message_id": message.id, "open_chat_id": message.chat.id},
        }
        app.events.append(event := Event(app, CLICKED, body))
        if CLICKED not in app.subscriptions or app.losing_events:
            event.problem = "the app does not receive the callback"
            return event
        message.card.clicks += 1
    feishu.start(call_back(event, message.card)).result()
    return event


async def call_back(event, card):
    """A callback is pushed once and never retried."""
    answered = await event.push()
    with event.app.feishu.changing():
        card.clicks -= 1
        try:
            if answered:
                apply_answer(card, event.answer)
        except BadCard as error:
            event.problem = f"a bad answer to a click: {error}"
            event.app.violate(event.problem)
