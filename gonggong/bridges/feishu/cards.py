"""A post as Card JSON 2.0, or as bare text."""

import re

from gonggong.bridges.contract.posts import Button, Post
from gonggong.bridges.feishu.client import Json
from gonggong.bridges.feishu.markup import fenced, inert

STREAMED = "text"  # the id of the element that streams
COLOURS = {"plain": "default", "busy": "blue", "attention": "orange", "good": "green", "bad": "red"}
OPEN_ID = re.compile(r"ou_\w+", re.ASCII)
UNFIT_FOR_FENCE = re.compile(r"```|\r|<at\b|\A\s", re.IGNORECASE)
TEXT_MARKUP = re.compile(r"<|\]\(|\*\*|@_")


def card_for(post: Post, streaming: bool = False) -> Json:
    has_header = bool(post.author and post.tone != "plain")
    elements = []
    if post.author and not has_header:
        elements.append(_line(post.author, text_size="heading-4"))
    if post.status:
        elements.append(_line(post.status, text_color="grey" if post.text else "default"))
    if people := _mentioned(post):
        elements.append(_markdown(" ".join(f"<at id={person}></at>" for person in people)))
    if post.text and post.literal:
        elements.append(_line(post.text))
    elif post.text or streaming:
        elements.append(_markdown(inert(post.text)) | {"element_id": STREAMED})
    if exact := post.verbatim:
        elements.append(_line(exact) if UNFIT_FOR_FENCE.search(exact) else _markdown(fenced(exact)))
    if post.footer:
        elements.append(_line(post.footer, text_size="notation", text_color="grey"))
    elements += _controls(post.buttons)
    config: Json = {"update_multi": True, "streaming_mode": streaming}
    if not streaming:
        config["summary"] = {"content": _summary(post)}
    header = {"header": {"title": _plain(post.author), "template": COLOURS[post.tone]}} if has_header else {}
    return {"schema": "2.0", "config": config, **header, "body": {"elements": elements or [_line("…")]}}


def bare(post: Post) -> tuple[str, Json]:
    """A message's type and content. `text` has markup and no way to escape it, so some words go as a `post`."""
    fields = (post.author, post.status, post.text, post.verbatim, post.footer)
    text, people = "\n".join(filter(None, fields)) or "…", _mentioned(post)
    if not TEXT_MARKUP.search(text):
        return "text", {"text": text + "".join(f' <at user_id="{person}"></at>' for person in people)}
    paragraphs = [[{"tag": "text", "text": text}], [{"tag": "at", "user_id": person} for person in people]]
    return "post", {"zh_cn": {"content": [each for each in paragraphs if each]}}


def _mentioned(post: Post) -> list[str]:
    return [person.id for person in post.mentions if OPEN_ID.fullmatch(person.id)]


def _summary(post: Post) -> str:
    """What the list of chats and a notification show."""
    words = " ".join((post.text or post.status or post.verbatim)[:80].split())
    return ": ".join(filter(None, (post.author, words))).replace("<", "‹")


def _plain(text: str, **style: str) -> Json:
    return {"tag": "plain_text", "content": text, **style}


def _line(text: str, **style: str) -> Json:
    return {"tag": "div", "text": _plain(text, **style)}


def _markdown(source: str) -> Json:
    return {"tag": "markdown", "content": source}


def _controls(buttons: tuple[Button, ...]) -> list[Json]:
    columns = [{"tag": "column", "width": "auto", "elements": [_button(each)]} for each in buttons if not each.asks]
    row = [{"tag": "column_set", "flex_mode": "flow", "columns": columns}] if columns else []
    return row + [_form(button, number) for number, button in enumerate(each for each in buttons if each.asks)]


def _button(button: Button) -> Json:
    behavior = {"type": "callback", "value": {"action": button.action}}
    return {"tag": "button", "type": button.style, "text": _plain(button.label), "behaviors": [behavior]}


def _form(button: Button, number: int) -> Json:
    field = {"tag": "input", "name": f"words{number}", "required": True, "width": "fill"}
    submit = _button(button) | {"name": f"submit{number}", "form_action_type": "submit"}
    return {"tag": "form", "name": f"form{number}", "elements": [field | {"placeholder": _plain(button.asks)}, submit]}
