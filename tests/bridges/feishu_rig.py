"""The Feishu adapter alone, between the fake and a core that only records."""

import asyncio
import secrets
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest

from gonggong.bridges.contract.events import Place
from gonggong.bridges.contract.posts import Envelope
from gonggong.bridges.feishu import Feishu as Adapter
from tests.harness.feishu import Feishu


@contextmanager
def both_brands():
    with Feishu() as feishu, Feishu("lark") as lark, pytest.MonkeyPatch.context() as patch:
        for name, value in (feishu.env | lark.env).items():
            patch.setenv(name, value)
        feishu.limits.lift_rates()
        feishu.limits.ack_seconds = 30
        feishu.limits.poll_seconds = lark.limits.poll_seconds = 0.02
        feishu.http = httpx.AsyncClient(trust_env=False)
        yield feishu, lark
        feishu.start(feishu.http.aclose()).result()


class Recorder:
    """A Host, and a Scanner."""

    def __init__(self, feishu):
        self.feishu, self.memory, self.heard = feishu, {}, {}
        self.events, self.reports, self.urls = [], [], []
        self.before_storing = lambda: asyncio.sleep(0)

    async def store(self, events, memory=None):
        if events:
            await self.before_storing()
        with self.feishu.changing():
            self.events += events
            self.memory = self.memory if memory is None else memory

    async def online(self, problem=None):
        with self.feishu.changing():
            self.reports.append(problem)

    async def last_heard(self):
        return self.heard

    async def show(self, url):
        with self.feishu.changing():
            self.urls.append(url)


class Rig:
    """An app in a group with Ann. The adapter runs on the fake's loop."""

    def __init__(self, feishu):
        self.feishu, self.app, self.ann = feishu, feishu.app(), feishu.person("Ann")
        self.team, self.host = feishu.group(self.ann, self.app, name="Team"), Recorder(feishu)
        self.place = Place(id=self.team.id, kind="group")
        self.listening = None
        self.sign_in()

    def sign_in(self, **changes):
        credentials = Adapter.credentials_type(**{"app_id": self.app.id, "app_secret": self.app.secret} | changes)
        self.adapter = Adapter("feishu", credentials, self.feishu.http)

    def run(self, coroutine):
        return self.feishu.start(coroutine).result(60)

    def listen(self):
        reports = len(self.host.reports)
        self.listening = self.feishu.start(self.adapter.listen(self.host))
        self.feishu.wait(lambda: len(self.host.reports) > reports, about=self.listening)
        return self.listening

    def heard(self, event):
        event.wait_acked()
        return self.host.events[-1]

    def download(self, media):
        async def read():
            return b"".join([chunk async for chunk in self.adapter.download(media)])

        return self.run(read())

    def send(self, post, **envelope):
        self.envelope = Envelope(self.place, secrets.token_hex(8), **envelope)
        self.envelope = replace(self.envelope, prepared=self.run(self.adapter.prepare(self.place, post)))
        self.sent = self.run(self.adapter.send(self.envelope, post))
        return self.feishu.messages[self.sent.id]

    def edit(self, post):
        self.sent = self.run(self.adapter.edit(self.envelope, self.sent, post))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.listening:
            self.listening.cancel()
        assert not self.app.violations
