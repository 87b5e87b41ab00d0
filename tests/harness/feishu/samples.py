"""Sample cards and images, for the tests of the fake itself."""

import io

from PIL import Image


def png(width=4):
    Image.new("L", (width, 4)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def card(*elements, **config):
    elements = [{"tag": "markdown", "content": each} if isinstance(each, str) else each for each in elements]
    return {"schema": "2.0", "config": {"update_multi": True} | config, "body": {"elements": elements}}


def words(text):
    return {"tag": "plain_text", "content": text}


def button(label, **properties):
    behaviors = [{"type": "callback", "value": {"chose": label}}]
    return {"tag": "button", "text": words(label), "behaviors": behaviors} | properties


STREAMING = card({"tag": "markdown", "element_id": "body", "content": "…"}, button("Stop"), streaming_mode=True)
OPTIONS = [{"text": words("Staging"), "value": "0"}, {"text": words("Production"), "value": "1"}]
FORM = {
    "tag": "form",
    "name": "question",
    "elements": [
        {"tag": "input", "name": "note"},
        {"tag": "select_static", "name": "where", "options": OPTIONS},
        button("Send", name="send", form_action_type="submit"),
    ],
}
