"""The adapter, as the core sees it."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

import httpx

from gonggong.bridges.contract.adapter import Abilities, Adapter, Checkup, Host, Scanned, Scanner, WebhookAnswer
from gonggong.bridges.contract.events import Media, Place, Said
from gonggong.bridges.contract.failures import Failure, caused_by
from gonggong.bridges.contract.posts import Envelope, Post, Sent
from gonggong.bridges.contract.wire import path_to
from gonggong.bridges.feishu import listening, registration, sending, webhook
from gonggong.bridges.feishu.account import App, address
from gonggong.bridges.feishu.client import Client, Json, message_path
from gonggong.bridges.feishu.errors import BOT_DISABLED, TARGET_GONE
from gonggong.bridges.feishu.events import EMOJI_NAMES, said_in
from gonggong.bridges.feishu.markup import measure
from gonggong.bridges.feishu.permissions import lacking, missing_scopes

ABILITIES = Abilities(
    max_text=16_000,  # of a card's 30 KB
    measure=measure,
    max_tables=3,  # reports say 3 or 5
    max_upload=30_000_000,
    buttons=11,
    fields=True,
    edits=True,
    streaming=True,
    quotes=True,
    recalls=True,
    reactions=True,
    pause=0.21,  # a chat takes five a second
    repeats_dropped_for=3600,
)


class Feishu(Adapter[App]):
    credentials_type = App

    def __init__(self, platform: str, credentials: App, http: httpx.AsyncClient) -> None:
        super().__init__(platform, credentials, http)
        self.client = Client(platform, credentials, http)
        self.bot = ""  # our own open_id, once we have asked

    @classmethod
    def abilities(cls, kind: str) -> Abilities:
        return ABILITIES

    @classmethod
    async def scan(cls, platform: str, http: httpx.AsyncClient, scanner: Scanner) -> Scanned[App]:
        return await registration.scan(platform, http, scanner)

    async def check(self) -> Checkup:
        problems = [lacking(self.client, scope) for scope in await missing_scopes(self.client)]
        try:
            bot = await self._identify()
        except Failure as failure:
            if not caused_by(failure, BOT_DISABLED):
                raise
            return Checkup([failure.reason, *problems])
        invite_url = f"{address(self.platform, 'applink')}/client/bot/open?appId={self.credentials.app_id}"
        return Checkup(problems, bot.get("app_name", ""), invite_url)

    async def listen(self, host: Host) -> None:
        await self._identify()
        await listening.listen(self.client, host, self.bot)

    @classmethod
    def read_webhook(
        cls, credentials: App, headers: Mapping[str, str], body: bytes, memory: Mapping[str, Any]
    ) -> WebhookAnswer:
        return webhook.answer(credentials, headers, body, memory.get("bot", ""))

    async def prepare(self, place: Place, post: Post) -> dict[str, Any]:
        return await sending.prepare(self.client, post)

    async def send(self, envelope: Envelope, post: Post) -> Sent:
        return await sending.send(self.client, envelope, post)

    async def edit(self, envelope: Envelope, sent: Sent, post: Post) -> Sent:
        return await sending.edit(self.client, envelope, sent, post)

    def download(self, media: Media) -> AsyncGenerator[bytes, None]:
        path = message_path(media.handle["message"], "resources", media.handle["key"])
        return self.client.download(path, type=media.handle["type"])

    async def recall(self, place: Place, message_id: str) -> None:
        await self._unless_gone("DELETE", message_path(message_id))

    async def react(self, message_id: str, emoji: str) -> str:
        if emoji not in EMOJI_NAMES:
            raise Failure("im_not_supported")
        body = {"reaction_type": {"emoji_type": EMOJI_NAMES[emoji]}}
        return str((await self.client.call("POST", message_path(message_id, "reactions"), json=body))["reaction_id"])

    async def unreact(self, message_id: str, reaction: str) -> None:
        await self._unless_gone("DELETE", message_path(message_id, "reactions", reaction))

    async def fetch(self, place: Place, message_id: str) -> Said | None:
        found = await self._unless_gone("GET", message_path(message_id), params={"with_sender_name": "true"})
        item: Json = next(iter(found.get("items") or []), {})
        if item.get("deleted") or item.get("chat_id") != place.id:
            return None
        return said_in(item, place, self.bot or (await self._identify())["open_id"])

    async def person_name(self, place: Place, person_id: str) -> str:
        async with aclosing(
            self.client.pages(path_to("im", "v1", "chats", place.id, "members"), page_size=100)
        ) as pages:
            async for page in pages:
                if member := next((each for each in page if each.get("member_id") == person_id), None):
                    return str(member.get("name") or "")
        return ""

    async def chat_name(self, place: Place) -> str:
        if place.kind == "direct":
            return ""
        return str((await self.client.call("GET", path_to("im", "v1", "chats", place.id))).get("name") or "")

    async def _identify(self) -> Json:
        bot: Json = (await self.client.call("GET", "/bot/v3/info")).get("bot") or {}
        if not bot.get("open_id"):
            raise Failure("feishu_bot_disabled", url=self.client.console)
        self.bot = bot["open_id"]
        return bot

    async def _unless_gone(self, method: str, path: str, **request: Any) -> Json:
        try:
            return await self.client.call(method, path, **request)
        except Failure as failure:
            if not caused_by(failure, TARGET_GONE):
                raise
            return {}
