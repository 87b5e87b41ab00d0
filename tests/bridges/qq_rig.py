"""The QQ adapter alone, between the fake and a core that only records."""

import secrets
from dataclasses import replace

import httpx
import pytest

from gonggong.bridges import qq as product
from gonggong.bridges.contract.events import Place
from gonggong.bridges.contract.posts import Envelope, Ticket
from tests.bridges.feishu_rig import Recorder
from tests.harness.qq import QQ


def running_qq():
    with QQ() as qq, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GONGGONG_QQ_URL", qq.url)
        qq.limits.click_seconds = 60
        qq.http = httpx.AsyncClient(trust_env=False, verify=False)
        yield qq
        qq.start(qq.http.aclose()).result()


class Rig:
    """A bot in a group with Ann. The adapter runs on the fake's loop."""

    def __init__(self, qq):
        self.qq, self.bot, self.host, self.listening = qq, qq.bot(), Recorder(qq), None
        self.team, self.gateway = self.bot.group(), self.bot.gateway
        self.ann = self.team.person("Ann")
        self.sign_in()

    def sign_in(self, **changes):
        credentials = product.QQ.credentials_type(**{"app_id": self.bot.id, "app_secret": self.bot.secret} | changes)
        self.adapter = product.QQ("qq", credentials, self.qq.http)

    def run(self, coroutine):
        return self.qq.start(coroutine).result(60)

    def listen(self):
        reports = len(self.host.reports)
        self.listening = self.qq.start(self.adapter.listen(self.host))
        self.qq.wait(lambda: len(self.host.reports) > reports, about=self.listening)

    def heard(self, count=1):
        """The events since the last call, once there are so many."""
        self.qq.wait(lambda: len(self.host.events) >= count, about=self.host.events)
        events, self.host.events = self.host.events, []
        return events

    def download(self, media):
        async def read():
            return b"".join([chunk async for chunk in self.adapter.download(media)])

        return self.run(read())

    def send(self, post, chat=None, answering=None, **envelope):
        """Gives the chat's last message."""
        chat = chat or self.team
        place, ticket = Place(id=chat.id, kind=chat.kind), answering and Ticket(f"msg_id {answering.id}", 1)
        prepared = self.run(self.adapter.prepare(place, post))
        self.envelope = Envelope(place, secrets.token_hex(8), ticket=ticket, prepared=prepared, **envelope)
        self.sent = self.run(self.adapter.send(self.envelope, post))
        return chat.messages[-1]

    def retry(self, post):
        self.sent = self.run(self.adapter.send(replace(self.envelope, repeat=True), post))

    def edit(self, post):
        self.sent = self.run(self.adapter.edit(self.envelope, self.sent, post))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.listening:
            self.listening.cancel()
        assert not self.bot.violations
