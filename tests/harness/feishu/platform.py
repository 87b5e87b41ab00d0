"""The fake itself: its thread, and everything that exists on it."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web

from tests.harness.feishu.apps import SCOPES, App
from tests.harness.feishu.chats import Chat
from tests.harness.feishu.events import EVENT_TYPES
from tests.harness.feishu.limits import Limits, Rates
from tests.harness.feishu.people import Person
from tests.harness.feishu.server import application


class Feishu:
    def __init__(self, brand="feishu"):
        assert brand in ("feishu", "lark")
        self.brand, self.limits, self.rates = brand, Limits(), Rates()
        self.apps, self.people, self.chats, self.directs = {}, {}, {}, {}
        self.messages, self.threads, self.cards, self.token_owners, self.tickets = {}, {}, {}, {}, {}
        self.errors = []
        self.changed = threading.Condition()

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, name=f"fake {self.brand}", daemon=True)
        self.thread.start()
        self.start(self.open()).result()
        return self

    def __exit__(self, *_):
        self.start(self.close()).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
        assert not self.errors, "\n".join(self.errors)

    async def open(self):
        self.runner = web.AppRunner(application(self), access_log=None, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"
        self.env = {f"GONGGONG_{self.brand.upper()}_URL": self.url}

    async def close(self):
        await self.runner.cleanup()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def start(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    @contextmanager
    def changing(self):
        """Held for every change, whether the test's thread or the server's makes it."""
        with self.changed:
            try:
                yield
            finally:
                self.changed.notify_all()

    def wait(self, condition, timeout=60, about=None):
        """The first truthy result of `condition()`, which is tried after every change on the platform."""
        with self.changed:
            result = self.changed.wait_for(condition, timeout)
            assert result, f"still not true after {timeout} s: {about!r}"
            return result

    def app(self, name="Sample App", *, scopes=SCOPES, without=(), subscriptions=EVENT_TYPES):
        app = App(self, name, set(scopes) - set(without), subscriptions)
        self.apps[app.id] = app
        return app

    def person(self, name="Sample Person"):
        person = Person(self, name)
        self.people[person.union_id] = person
        return person

    def group(self, *members, name="Sample Group"):
        return Chat(self, "group", name, members)

    def direct(self, person, app):
        with self.changing():
            if (person, app) not in self.directs:
                self.directs[person, app] = Chat(self, "p2p", "", (person, app))
            return self.directs[person, app]
