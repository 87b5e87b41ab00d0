"""What the core asks of QQ."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from typing import Any

import httpx

from gonggong.bridges.contract.adapter import (
    Abilities,
    Adapter,
    Checkup,
    Host,
    ReplyWindow,
    Scanned,
    Scanner,
    WebhookAnswer,
)
from gonggong.bridges.contract.events import Media, Place
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.bridges.contract.wire import path_to, utf16_length
from gonggong.bridges.qq import binding, files, markup, webhook
from gonggong.bridges.qq.account import App, settings
from gonggong.bridges.qq.client import Client, chat_path
from gonggong.bridges.qq.gateway import Gateway
from gonggong.bridges.qq.sending import Sender
from gonggong.bridges.qq.streaming import Streams


class QQ(Adapter[App]):
    credentials_type = App

    def __init__(self, platform: str, credentials: App, http: httpx.AsyncClient) -> None:
        super().__init__(platform, credentials, http)
        self._client = client = Client(credentials, http)
        self._gateway, self._sender, self._streams = Gateway(client, self.acknowledge), Sender(client), Streams(client)

    @classmethod
    def abilities(cls, kind: str) -> Abilities:
        """No typing: QQ takes it as a reply, and it may use up one of a direct chat's four."""
        chosen, _ = settings()
        if kind == "group":
            window = ReplyWindow(chosen.group_window_seconds, chosen.group_replies, unprompted=True)
        else:
            window = ReplyWindow(chosen.direct_window_seconds, chosen.direct_replies, unprompted=True)
        return Abilities(
            max_text=3000,  # of the 4000 at which the vendor's clients cut
            measure=utf16_length,
            buttons=25,
            max_label=10,
            streaming=kind == "direct",
            quotes=True,
            recalls=True,
            local_ids=True,
            pause=chosen.pause_seconds,
            repeats_dropped_for=window.seconds,
            repeats_need_ticket=True,
            burst_seconds=chosen.burst_seconds,
            window=window,
        )

    @classmethod
    async def scan(cls, platform: str, http: httpx.AsyncClient, scanner: Scanner) -> Scanned[App]:
        return await binding.scan(http, scanner)

    async def check(self) -> Checkup:
        bot = await self._client.call("GET", "/users/@me")
        return Checkup(settings()[1], str(bot.get("username") or ""), str(bot.get("share_url") or ""))

    async def listen(self, host: Host) -> None:
        if self.credentials.mode == "websocket":
            await self._gateway.listen(host)
        else:
            await self._client.token()
            await host.online()
            await asyncio.Event().wait()

    @classmethod
    def read_webhook(
        cls, credentials: App, headers: Mapping[str, str], body: bytes, memory: Mapping[str, Any]
    ) -> WebhookAnswer:
        return webhook.answer(credentials, headers, body)

    async def acknowledge(self, receipt: str) -> None:
        await self._client.call("PUT", path_to("interactions", receipt), {"code": 0})

    async def prepare(self, place: Place, post: Post) -> dict[str, Any]:
        if post.upload:
            return {"file_info": await files.upload(self._client, place, post.upload)}
        return {"stream": markup.streamed(post)} if post.live else {}

    async def send(self, envelope: Envelope, post: Post) -> Sent:
        if "stream" in envelope.prepared:
            return await self._streams.open(envelope)
        return await self._sender.send(envelope, post)

    async def edit(self, envelope: Envelope, sent: Sent, post: Post) -> Sent:
        return await self._streams.extend(envelope, sent, post)

    def download(self, media: Media) -> AsyncGenerator[bytes, None]:
        return files.download(self.http, media.handle["url"])

    async def recall(self, place: Place, message_id: str) -> None:
        await self._client.call("DELETE", chat_path(place, "messages", message_id))
