"""What the core asks of WeChat."""

import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

import httpx

from gonggong.bridges.contract.adapter import Abilities, Adapter, Checkup, Host, ReplyWindow, Scanned, Scanner
from gonggong.bridges.contract.events import Media, Place
from gonggong.bridges.contract.failures import ContentRefused, WindowClosed
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.bridges.contract.wire import utf16_length
from gonggong.bridges.wechat import api, cdn, login, markdown, polling, quotes, reading, settings, wire

SEND_SECONDS = 15
TYPING_TICKET_SECONDS = 3600
MAX_DECLINES = 3  # of one message; then it is taken to be the message's fault


class WeChat(Adapter[api.Binding]):
    credentials_type = api.Binding
    personal = True

    def __init__(self, platform: str, credentials: api.Binding, http: httpx.AsyncClient) -> None:
        super().__init__(platform, credentials, http)
        self._poller = polling.Poller(http, credentials)
        self._typing_ticket, self._typing_ticket_expires = "", 0.0
        self._declined: list[str] = []  # the keys of the last sends that were

    @classmethod
    def abilities(cls, kind: str) -> Abilities:
        chosen = settings.settings()
        return Abilities(
            max_text=markdown.MAX_MESSAGE - 1000,
            measure=utf16_length,
            typing_seconds=5,
            pause=chosen.pause_seconds,
            burst_seconds=chosen.burst_seconds,
            window=ReplyWindow(chosen.window_seconds, chosen.replies, newest_only=True),
        )

    @classmethod
    async def scan(cls, platform: str, http: httpx.AsyncClient, scanner: Scanner) -> Scanned[api.Binding]:
        binding = await login.scan(http, scanner)
        return Scanned(binding, scanner=binding.user_id)

    async def check(self) -> Checkup:
        with suppress(api.Declined, WindowClosed):  # it may want a context token, but it knew ours
            await self._call("getconfig", ilink_user_id=self.credentials.user_id)
        return Checkup(settings.problems())

    async def listen(self, host: Host) -> None:
        await self._poller.listen(host)

    async def prepare(self, place: Place, post: Post) -> dict[str, Any]:
        return await cdn.upload(self.http, self.credentials, place.id, post.upload) if post.upload else {}

    async def send(self, envelope: Envelope, post: Post) -> Sent:
        if not envelope.ticket:
            raise WindowClosed("wechat_closed")
        text = markdown.render(post)
        if utf16_length(text) > markdown.MAX_MESSAGE:
            raise ContentRefused("wechat_too_long")
        message = {
            "from_user_id": "",
            "to_user_id": envelope.place.id,
            "client_id": f"gg-{envelope.key}",
            "message_type": 2,
            "message_state": 2,
            "context_token": envelope.ticket.token,
            "item_list": [envelope.prepared or {"type": 1, "text_item": {"text": text}}],
        }
        try:
            answer = await api.call(self.http, self.credentials, "sendmessage", {"msg": message}, SEND_SECONDS)
        except api.Declined as declined:
            self._declined = [*self._declined, envelope.key][-MAX_DECLINES:]
            if self._declined.count(envelope.key) == MAX_DECLINES:
                raise ContentRefused(declined.reason.code, **declined.reason.params) from None
            raise
        return Sent(str(answer.get("message_id") or "")[:128], [reading.alias_of(text)] if text else [])

    def download(self, media: Media) -> AsyncGenerator[bytes, None]:
        return cdn.download(self.http, media.handle)

    async def show_typing(self, envelope: Envelope) -> None:
        user = envelope.place.id
        if envelope.ticket and time.monotonic() >= self._typing_ticket_expires:
            config = await self._call("getconfig", ilink_user_id=user, context_token=envelope.ticket.token)
            self._typing_ticket = config.get("typing_ticket", "")
            self._typing_ticket_expires = time.monotonic() + TYPING_TICKET_SECONDS
        if self._typing_ticket:
            await self._call("sendtyping", ilink_user_id=user, typing_ticket=self._typing_ticket, status=1)

    def excerpt(self, locator: dict[str, Any], whole: str) -> str:
        return quotes.excerpt(wire.Selection.model_validate(locator), whole)

    async def _call(self, name: str, **body: Any) -> api.Json:
        return await api.call(self.http, self.credentials, name, body)
