"""A reply that grows in a direct chat. QQ lets a stream only be added to, so one that was rewritten is ended."""

from contextlib import suppress
from dataclasses import replace

from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, TryLater, Unconfirmed, caused_by
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.bridges.qq import markup, sending
from gonggong.bridges.qq.client import Client, Json, chat_path
from gonggong.bridges.qq.errors import DUPLICATE

RUNNING, FINAL = 1, 10
MAX_SKIPS = 3  # indexes taken by pieces whose answers were lost


def _piece(text: str, index: int, state: int) -> Json:
    return {
        "input_mode": "replace",
        "content_type": "markdown",
        "content_raw": text,
        "index": index,
        "input_state": state,
    }


class Streams:
    """A stream's handle holds what it shows and its next index, and is empty once it is of no more use."""

    def __init__(self, client: Client) -> None:
        self._client = client

    async def open(self, envelope: Envelope) -> Sent:
        text = envelope.prepared["stream"]
        sent = await sending.submit(self._client, envelope, "stream_messages", _piece(text, 0, RUNNING))
        return replace(sent, handle={"shown": text, "index": 1} if sent.id else {})

    async def extend(self, envelope: Envelope, sent: Sent, post: Post) -> Sent:
        if not sent.handle:
            raise Failure("qq_stream_ended")
        shown, text = sent.handle["shown"], markup.streamed(post)
        if shown.startswith(text):  # as when a long reply comes to be cut at an earlier line
            text = shown
        if post.live and text == shown:
            return sent
        if not text.startswith(shown):
            with suppress(Failure):
                await self._add(envelope, sent, shown, FINAL)
        elif not post.live:
            whole = f"{text}\n\n{markup.after_stream(post)}".removesuffix("\n\n")
            return await self._add(envelope, sent, whole, FINAL)
        else:
            with suppress(Unconfirmed):
                return await self._add(envelope, sent, text, RUNNING)
        if post.live:
            return Sent(sent.id)
        raise Failure("qq_stream_ended")

    async def _add(self, envelope: Envelope, sent: Sent, text: str, state: int) -> Sent:
        path, first = chat_path(envelope.place, "stream_messages"), sent.handle["index"]
        fields = sending.ticket_fields(envelope) | {"stream_msg_id": sent.id}
        for index in range(first, first + MAX_SKIPS):
            try:
                answer = await self._client.call("POST", path, _piece(text, index, state) | fields, OutcomeUnknown)
            except TryLater:
                raise
            except Failure as failure:
                if caused_by(failure, DUPLICATE):
                    continue
                if index == first:
                    raise
                break
            handle = {"shown": text, "index": index + 1} if state == RUNNING else {}
            return Sent(sent.id, sending.sent_by(answer).aliases, handle)
        raise Unconfirmed("im_outcome_unknown")  # the piece that took the index may have been the last
