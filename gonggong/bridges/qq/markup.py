"""A post as QQ shows it. Users' and agents' words must not come alive as its tags, images or command links."""

import re
from dataclasses import replace

from gonggong.bridges.contract.posts import Button, Post
from gonggong.bridges.qq.client import Json

JOINER = "\u2060"  # shows nowhere. QQ does not say where code begins for it, so code gets one too
TAG = re.compile(r"<(?=/?qqbot-|@|#|emoji:|faceType|mqq|(?:img|a)\s)", re.IGNORECASE)
ODD_LINK = re.compile(r"(?<=\])(?=\(\s*+<?+(?!https?://)[^\s():&\\]*+(?::|&#?\w+;|\\))", re.IGNORECASE)
SPECIAL = re.compile(r"[\\`*~]|(?<![^\W_])_|_(?![^\W_])|^[#>]|<(?=[A-Za-z/])", re.MULTILINE)
UNSETTLED = re.compile(r"[<\]][!-~]{0,200}\Z")  # it may yet turn into something that gets a joiner
LINK = re.compile(r"(?:https?://|www\.)[^\s()<>\u3000-\u303f\uff00-\uffef]+", re.IGNORECASE)
MENTIONABLE = re.compile(r"[\w-]+")
CALLBACK, EVERYONE = 1, 2


def disarmed(markdown: str) -> str:
    paragraphs = (paragraph.partition("![") for paragraph in markdown.split("\n\n"))
    text = "\n\n".join(before + image + after.replace("](", f"]{JOINER}(") for before, image, after in paragraphs)
    return ODD_LINK.sub(JOINER, TAG.sub(f"<{JOINER}", text))


def _literal(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", disarmed(text).replace("](", f"]{JOINER}("))


def _blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def markdown(post: Post) -> str:
    heading = " · ".join(filter(None, [post.author and f"**{_literal(post.author)}**", _literal(post.status)]))
    mentions = " ".join(f'<qqbot-at-user id="{each.id}" />' for each in post.mentions if MENTIONABLE.fullmatch(each.id))
    text = _literal(post.text) if post.literal else disarmed(post.text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", post.verbatim))])
    verbatim = post.verbatim and f"{fence}\n{disarmed(post.verbatim)}\n{fence}"
    return _blocks(heading, mentions, text, verbatim, _literal(post.footer))


def plain(post: Post) -> str:
    heading = " · ".join(filter(None, [post.author, post.status]))
    return TAG.sub(f"<{JOINER}", _blocks(heading, post.text, post.verbatim, post.footer))


def without_links(post: Post) -> Post:
    """A command to approve is shown exactly, or not in this form."""
    status, text, footer = (LINK.sub("[🔗]", words) for words in (post.status, post.text, post.footer))
    return replace(post, status=status, text=text, footer=footer)


def streamed(post: Post) -> str:
    """Each must begin with the one before, so it leaves out what may change, such as a fence that the core closed."""
    text = UNSETTLED.sub("", post.text.rstrip("`~ \n")).rstrip() if post.live else post.text
    return markdown(Post(post.author, text=text))


def after_stream(post: Post) -> str:
    return _blocks(_literal(post.status), _literal(post.footer))


def keyboard(buttons: tuple[Button, ...]) -> Json:
    """Anyone may click, and no click greys a button out: whether it counts is decided on our side."""
    keys = [
        {
            "id": str(number),
            "render_data": {"label": each.label, "visited_label": each.label, "style": int(each.style == "primary")},
            "action": {
                "type": CALLBACK,
                "data": each.action,
                "permission": {"type": EVERYONE},
                "unsupport_tips": "/help",
            },
        }
        for number, each in enumerate(buttons, 1)
    ]
    width = max(2, -(-len(keys) // 5))
    return {"content": {"rows": [{"buttons": keys[start : start + width]} for start in range(0, len(keys), width)]}}
