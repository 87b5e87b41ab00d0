"""A scaled-out installation whose processes can be killed one by one."""

import signal
from contextlib import ExitStack
from copy import copy

from tests.harness import services
from tests.harness.server import Server


class Web(Server):
    def launch(self):
        self.log.write_text("")
        self.process = self.spawn(self.command)

    def wait(self):
        self.port = int(self.said(self.process, r"running at http://\S+:(\d+)")[1])
        return self

    def start(self):
        self.launch()
        return self.wait()


class Worker(Web):
    """Its machine has the name of its folder."""

    @property
    def command(self):
        return [*self.program, "worker", "--data", str(self.data), "--name", self.folder.name]

    def wait(self):
        self.said(self.process, "is working as")
        return self

    @property
    def machine(self):
        return (self.data / "server/machine-id").read_text()


class Cluster(ExitStack):
    """Two web processes and two workers, each with a data folder of its own, on a PostgreSQL and a Redis of theirs."""

    def __init__(self, folder, env=None):
        super().__init__()
        self.folder, self.env = folder, env or {}

    def start(self, webs=2, durable=False):
        """All at once, on an empty database and an empty shared folder."""
        self.postgres = self.enter_context(services.Postgres(durable))
        self.redis = self.enter_context(services.Redis())
        self.env = self.env | {
            "GONGGONG_DATABASE_URL": services.new_database(self.postgres.url),
            "GONGGONG_REDIS_URL": self.redis.url,
            "GONGGONG_SHARED": str(self.folder / "shared"),
        }
        self.webs = [Web(self.folder / f"web-{letter}", env=self.env) for letter in "abcd"[:webs]]
        self.workers = [Worker(self.folder / name, env=self.env) for name in ("worker-a", "worker-b")]
        for each in self.processes:
            each.launch()
            self.callback(each.stop, signal.SIGTERM)
        for each in self.processes:
            each.wait()
        self.admin = self.webs[0].set_up()
        self.admin.patch("/parameters", messages_per_minute=100_000)

    @property
    def processes(self):
        return [*self.webs, *self.workers]

    def logs(self):
        return "\n".join(f"--- {each.folder.name}\n{each.log.read_text()}" for each in self.processes)

    def person(self):
        """One new person, as a client of each web process."""
        first = self.webs[0].person()
        second = copy(first)
        second.__init__(self.webs[1].url, first.token)
        return first, second

    def times_prompted(self, words):
        return sum(worker.times_prompted(words) for worker in self.workers)

    def sql(self, statement, *params):
        return self.webs[0].sql(statement, *params)
