"""A card: checked against Card JSON 2.0 at every change, with each state that it has shown."""

import re
import time
from collections import Counter

from tests.harness.feishu.card_schema import BUTTON_TYPES, FIELDS, ONLY_INSIDE_OTHERS, PROPERTIES, TOP_LEVEL
from tests.harness.feishu.errors import Refused, require
from tests.harness.feishu.ids import compact
from tests.harness.feishu.showing import Shown

UNTAGGED = {"value", "behaviors", "rows", "config"}  # the app's own data, in which `tag` means nothing
OWN_CODES = {200860, 300301, 300302, 300305}


class BadCard(Exception):
    def __init__(self, code, reason):
        super().__init__(f"ext=ErrCode: {code}; ErrMsg: {reason}")
        self.code = code

    def in_message(self):
        return Refused(230025 if self.code == 200860 else 230099, str(self))

    def in_cardkit(self):
        return Refused(self.code if self.code in OWN_CODES else 230099 if self.code == 11310 else 200220, str(self))


def check(condition, reason, code=200621):
    if not condition:
        raise BadCard(code, reason)


def components(node, around=()):
    """Everything that has a tag, in the order of reading, each with the components around it."""
    if isinstance(node, list):
        for each in node:
            yield from components(each, around)
    elif isinstance(node, dict):
        if "tag" in node:
            yield node, around
            around = (*around, node)
        for key in sorted(node.keys() - UNTAGGED, key=lambda key: (key not in ("header", "title", "label"), key)):
            yield from components(node[key], around)


def submits(element):
    return element.get("form_action_type") == "submit" or element.get("action_type") == "form_submit"


def check_children(parent):
    children = parent.get("elements", [])
    check(isinstance(children, list), "elements must be a list")
    for child in children:
        check(isinstance(child, dict) and "tag" in child, "an element needs a tag")
        check(child["tag"] not in ONLY_INSIDE_OTHERS, f"{child['tag']} cannot stand alone")


def check_component(node, around, form):
    tag = node["tag"]
    check(tag not in ("action", "note"), f"cards of schema V2 no longer support the tag {tag}", 200861)
    check(tag in PROPERTIES, f"unknown tag {tag}")
    needed, allowed = PROPERTIES[tag]
    check(needed <= node.keys(), f"{tag} needs {sorted(needed)}")
    check(node.keys() <= allowed, f"unknown property of {tag}: {sorted(node.keys() - allowed)}")
    check(re.fullmatch(r"[A-Za-z]\w{0,19}", node.get("element_id", "a"), re.ASCII), "invalid element_id", 300301)
    check(isinstance(node.get("content", ""), str), "content must be a string")
    check(tag not in ("form", "table") or not around, f"a {tag} belongs at the root of the body")
    check(1 <= node.get("max_length", 1) <= 1000, "max_length is at most 1000")
    check_children(node)
    for behavior in node.get("behaviors", []):
        check(behavior["type"] in ("callback", "open_url"), "unknown behavior")
        check(behavior["type"] != "callback" or isinstance(behavior.get("value"), dict), "value must be an object")
    if tag == "button":
        check(node.get("type", "default") in BUTTON_TYPES, "unknown type of button")
        check("text" not in node or node["text"]["tag"] == "plain_text", "a button's text is plain_text")
        check(form or not submits(node), "a submit button belongs in a form")
    if tag == "form":
        check(any(submits(inner) for inner, _ in components(node)), "a form needs a submit button")
    if tag == "multi_select_static":
        check(form, "a multiple choice belongs in a form")
    if form and tag in {*FIELDS, "button"}:
        check(node.get("name"), f"a {tag} in a form needs a name")
    values = [option["value"] for option in node.get("options", []) if tag in FIELDS]
    check(all(isinstance(each, str) for each in values) and len(set(values)) == len(values), "invalid option values")


def show_card(app, card):
    check(len(compact(card).encode()) <= app.limits.card_bytes, "card content exceeds the limit", 200860)
    check(card.get("schema") == "2.0", "the fake knows only schema 2.0")
    check(card.keys() <= TOP_LEVEL, f"unknown property: {sorted(card.keys() - TOP_LEVEL)}")
    check(card.get("config", {}).get("update_multi", True) is True, "update_multi must be true", 300302)
    check("header" not in card or "tag" in card["header"]["title"], "a header needs a title")
    check_children(card.get("body", {}))
    found = list(components(card))
    check(found, "the card is empty")
    check(len(found) <= app.limits.card_elements, "element exceeds the limit", 300305)
    for key, code in (("element_id", 300301), ("name", 200621)):
        repeated = [value for value, n in Counter(node.get(key) for node, _ in found).items() if value and n > 1]
        check(not repeated, f"duplicate {key}: {repeated}", code)
    shown, lines = Shown(app, streaming=card.get("config", {}).get("streaming_mode") is True), []
    for node, around in found:
        form = next((outer for outer in around if outer["tag"] == "form"), None)
        check_component(node, around, form)
        lines.append(show_component(shown, node, around, form))
    shown.text = "\n".join(filter(None, lines))
    check(shown.tables <= app.limits.card_tables, "card table number over limit", 11310)
    check(not shown.strangers, f"there is an invalid user resource (at/person): {shown.strangers}", 100290)
    unknown = [key for key in shown.images if not (key.startswith("img_") and key in app.uploads)]
    check(not unknown, f"card contains invalid image keys: {unknown}", 200570)
    return shown


def show_component(shown, node, around, form):
    tag = node["tag"]
    if tag == "button":
        shown.controls.append((node.get("text", {}).get("content", ""), node, form))
    elif tag in FIELDS and form:
        shown.fields[node["name"]] = node
    elif tag == "img":
        shown.images.append(node["img_key"])
    elif tag == "table":
        shown.tables += 1
        return "\n".join(" | ".join(map(str, row.values())) for row in node["rows"])
    elif tag in ("markdown", "lark_md"):
        return shown.markdown(node.get("content", ""))
    elif tag == "plain_text" and not any(outer["tag"] == "button" for outer in around):
        return node.get("content")
    return None


class Card:
    def __init__(self, app, json, card_id=None):
        self.app, self.id, self.created = app, card_id, time.time()
        self.message = self.streaming_since = None
        self.sequence, self.clicks, self.uuids, self.states = 0, 0, set(), []
        self.replace(json)

    @property
    def streaming(self):
        return self.streaming_since is not None and time.time() - self.streaming_since < self.app.limits.stream_seconds

    def replace(self, json):
        try:
            shown = show_card(self.app, json)
        except (TypeError, KeyError, AttributeError) as error:
            raise BadCard(200621, f"parse card json err: {error!r}") from error
        if not (shown.streaming and self.streaming):
            self.streaming_since = time.time() if shown.streaming else None
        self.json = json
        self.states.append(shown)

    def require_streaming(self):
        """The first update after the time is up hears that, and later ones that streaming is off."""
        require(self.streaming_since is not None, 300309)
        if not self.streaming:
            self.streaming_since, self.json["config"]["streaming_mode"] = None, False
            raise Refused(200850)
