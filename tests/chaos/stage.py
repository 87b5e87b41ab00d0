"""An installation with everyone in place: two linked groups, their people, and a bot on each machine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle
from threading import Lock

import httpx

from tests.chaos.chats import FeishuChat, QQChat, WeChatChat
from tests.chaos.installations import WAYS
from tests.chaos.people import Person
from tests.harness import qq_bridge, wechat_bridge
from tests.harness.feishu import Feishu
from tests.harness.laptop import Laptop
from tests.harness.qq import QQ
from tests.harness.wechat import WeChat

PEOPLE, LAPTOPS = 4, 2
AGENT_IDLE_SECONDS = 3  # so that agents come and go, and none has a reason to be there at the end
BULK = 12  # messages of 96 KB


class Stage(ExitStack):
    def __init__(self, way, folder):
        super().__init__()
        self.way, self.folder = way, folder
        self.redis_kept = Lock()  # a process refuses to start without it

    def start(self):
        fakes = [self.enter_context(fake) for fake in (Feishu("feishu"), Feishu("lark"), WeChat(), QQ())]
        env = {name: value for fake in fakes for name, value in fake.env.items()}
        self.site = self.enter_context(WAYS[self.way](self.folder, env | wechat_bridge.QUICK | qq_bridge.QUICK))
        self.site.start()
        self.site.admin.patch("/parameters", messages_per_minute=100_000, agent_idle_seconds=AGENT_IDLE_SECONDS)
        self.web = self.site.webs[0]
        accounts = [self.web.person(f"person{number}") for number in range(PEOPLE)]
        self.owner = accounts[0]
        self.groups = [self.owner.create_group(*accounts[1:], name=f"Sample {name}") for name in "AB"]
        self._onlookers = [web.client(self.owner.token) for web in self.site.webs]
        with ThreadPoolExecutor() as pool:
            binding = pool.map(self._bind_laptop, range(LAPTOPS), cycle(self.site.webs))
            self._add_hoarder()
            self._link_chats(*fakes)
            self.laptops = list(binding)
        self._add_bots()
        self.people = [Person(each, web.url, self.groups) for each, web in zip(accounts, cycle(self.site.webs))]
        for person in self.people:
            self.callback(person.leave)

    def _bind_laptop(self, number, web):
        laptop = Laptop(self.folder / f"machine-{number}", self.owner)
        laptop.cable.target = web.url
        self.callback(laptop.cable.close)
        self.callback(laptop.bind().start().stop)
        return laptop

    def _add_bots(self):
        hosted = [each["id"] for each in self.owner.all("/machines") if each["kind"] == "hosted"]
        hosts = {worker.machine: worker for worker in self.site.workers} or {hosted[0]: self.web}
        hosts |= {laptop.id: laptop for laptop in self.laptops}
        self.bots, self.host_of, self.workspaces = [], {}, {}
        for number, (machine, host) in enumerate(hosts.items()):
            self.bots.append(name := f"bot{number}")
            self.host_of[bot := self.owner.create_bot(name, machine=machine)] = host
            for group in self.groups:
                self.owner.seat_bot(group, bot)
                self.workspaces[group, bot] = self.owner.seat(group, bot)["workspace"]["path"]

    def _link_chats(self, feishu, lark, wechat, qq):
        web, owner, (one, other) = self.web, self.owner, self.groups
        self.chats = [
            FeishuChat("feishu", web, feishu, owner, one),
            WeChatChat("wechat", wechat, owner, one),
            QQChat("qq group", web, qq, owner, one, direct=False),
            FeishuChat("lark", web, lark, owner, other),
            QQChat("qq direct", web, qq, owner, other, direct=True),
        ]

    def _add_hoarder(self):
        """The client that never reads. It is in both groups, and has one of its own with much to replay."""
        self.hoarder = self.web.person("hoarder")
        self.hoard = self.hoarder.create_group()
        for _ in range(BULK):
            self.hoarder.send(self.hoard, "。" * 32_000)
        for group in self.groups:
            self.owner.post(f"/groups/{group}/members", user=self.hoarder.id)

    @property
    def programs(self):
        """Every gonggong process, by name."""
        named = {each.folder.name: each for each in self.site.processes}
        return named | {each.folder.parent.name: each for each in self.laptops}

    @property
    def cables(self):
        return [each.cable for each in [*self.people, *self.laptops]]

    def glimpse(self, what, **query):
        """Of both groups; nothing while no web process answers."""
        for client in self._onlookers:
            with suppress(httpx.TransportError, AssertionError):
                return [each for group in self.groups for each in client.all(f"/groups/{group}/{what}", **query)]
        return []
