"""Whole messages: passive where the envelope has a ticket, and otherwise proactive."""

import time
from dataclasses import dataclass

from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, WindowClosed, caused_by
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.bridges.qq import markup
from gonggong.bridges.qq.client import Client, Json, chat_path
from gonggong.bridges.qq.errors import DUPLICATE, LINK_REFUSED, RATE_LIMITED, TEMPORARY

TEXT, MARKDOWN, MEDIA = 0, 2, 7
PATIENCE_SECONDS = 150  # a limit for each minute has lifted by then, so it is the day's


def ticket_fields(envelope: Envelope) -> Json:
    if not envelope.ticket:
        return {}
    field, _, value = envelope.ticket.token.partition(" ")
    return {field: value, "msg_seq": envelope.ticket.number}


async def submit(client: Client, envelope: Envelope, endpoint: str, body: Json) -> Sent:
    """With no id where an earlier try turns out to have arrived."""
    try:
        path = chat_path(envelope.place, endpoint)
        return sent_by(await client.call("POST", path, body | ticket_fields(envelope), OutcomeUnknown))
    except Failure as failure:
        if not (envelope.repeat and caused_by(failure, DUPLICATE)):
            raise
        return Sent("")


def sent_by(answer: Json) -> Sent:
    if not answer.get("id"):
        raise OutcomeUnknown("qq_unreadable")
    index = (answer.get("ext_info") or {}).get("ref_idx")
    return Sent(str(answer["id"]), [str(index)] if index else [])


@dataclass(frozen=True)
class Setback:
    key: str
    since: float


class Sender:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._links_refused: set[str] = set()  # chats whose next plain message goes without them
        self._setbacks: dict[str, Setback] = {}  # by chat

    async def send(self, envelope: Envelope, post: Post) -> Sent:
        chat = envelope.place.id
        if post.plain and chat in self._links_refused:
            post = markup.without_links(post)
        try:
            sent = await submit(self._client, envelope, "messages", _body(envelope, post))
        except Failure as failure:
            if caused_by(failure, LINK_REFUSED):
                self._links_refused.add(chat)
            raise self._in_the_end(envelope, failure) from None
        self._links_refused.discard(chat)
        self._setbacks.pop(chat, None)
        return sent

    def _in_the_end(self, envelope: Envelope, failure: Failure) -> Failure:
        """What QQ calls temporary must not block the chat for ever."""
        chat, throttled = envelope.place.id, caused_by(failure, RATE_LIMITED) and not envelope.ticket
        if not (throttled or caused_by(failure, TEMPORARY)):
            return failure
        if not (setback := self._setbacks.get(chat)) or setback.key != envelope.key:
            setback = self._setbacks[chat] = Setback(envelope.key, time.monotonic())
        if time.monotonic() - setback.since < PATIENCE_SECONDS:
            return failure
        del self._setbacks[chat]
        return WindowClosed("qq_window_closed") if throttled else Failure("qq_refused", **failure.reason.params)


def _body(envelope: Envelope, post: Post) -> Json:
    if post.upload:
        return {"msg_type": MEDIA, "media": {"file_info": envelope.prepared["file_info"]}}
    if post.plain:
        return {"msg_type": TEXT, "content": markup.plain(post)}
    body: Json = {"msg_type": MARKDOWN, "markdown": {"content": markup.markdown(post)}}
    if post.buttons:
        body["keyboard"] = markup.keyboard(post.buttons)
    elif post.literal and not post.mentions:
        body = {"msg_type": TEXT, "content": markup.plain(post)}
    names = (envelope.reply_to, *envelope.reply_aliases)
    if index := next((name for name in names if name.startswith("REFIDX_")), None):
        body["message_reference"] = {"message_id": index}
    return body
