"""CardKit: cards that exist apart from a message, and stream."""

import copy
import secrets
import time
from contextlib import contextmanager

from tests.harness.feishu.cards import BadCard, Card, components
from tests.harness.feishu.errors import field, json_object, require
from tests.harness.feishu.wire import success


def card_json(app, holder):
    field(holder, "type", among=("card_json",))
    require(len(field(holder, "data").encode()) <= app.limits.card_bytes, 200860)
    return json_object(holder["data"], 200220)


def create(feishu, call):
    try:
        card = Card(call.app, card_json(call.app, call.body), str(7 * 10**18 + secrets.randbelow(10**18)))
    except BadCard as error:
        raise error.in_cardkit() from error
    feishu.cards[card.id] = card
    return success(card_id=card.id)


@contextmanager
def updating(feishu, call):
    """The rules that all updates share. One that is refused uses up neither its sequence nor its uuid."""
    card, limits = feishu.cards.get(call.path["card"]), call.app.limits
    sequence, uuid = field(call.body, "sequence", int), field(call.body, "uuid", longest=64, optional=True)
    require(0 < sequence < 2**31, 99992402, "sequence must be a positive int32")
    require(card, 200740)
    require(card.app is call.app, 300311)
    require(time.time() - card.created < limits.card_seconds, 200750)
    feishu.rates.spend(card, limits.card_per_second, 99991400)
    require(not uuid or uuid not in card.uuids, 200770)
    require(sequence > card.sequence, 300317)
    require(not card.clicks, 200810)
    try:
        yield card
    except BadCard as error:
        raise error.in_cardkit() from error
    card.sequence = sequence
    card.uuids.add(uuid)


def stream(feishu, call):
    text = field(call.body, "content", longest=100_000)
    with updating(feishu, call) as card:
        card.require_streaming()
        changed = copy.deepcopy(card.json)
        element = next(
            (node for node, _ in components(changed) if node.get("element_id") == call.path["element"]), None
        )
        require(element, 300313, "no such element_id")
        require(element["tag"] in ("markdown", "plain_text"), 300310)
        element["content"] = text
        card.replace(changed)
    return success()


def settings(feishu, call):
    given = json_object(field(call.body, "settings"), 200220)
    require(given and given.keys() <= {"config", "card_link"}, 200220, "settings holds config and card_link")
    config = field(given, "config", dict, optional=True) or {}
    with updating(feishu, call) as card:
        current = card.json.get("config", {}) | {"streaming_mode": card.streaming}
        card.replace(card.json | given | {"config": current | config})
    return success()


def replace(feishu, call):
    replacement = card_json(call.app, field(call.body, "card", dict))
    with updating(feishu, call) as card:
        card.replace(replacement)
    return success()
