"""The two ways of running. Each has `webs`, `workers`, `services` and an `admin`."""

from contextlib import ExitStack

from tests.services.cluster import Cluster, Web


class OneProcess(ExitStack):
    workers = services = ()

    def __init__(self, folder, env):
        super().__init__()
        self.webs = self.processes = [Web(folder / "server", env=env)]

    def start(self):
        self.callback(self.webs[0].start().stop)
        self.admin = self.webs[0].set_up()


class ScaledOut(Cluster):
    @property
    def services(self):
        return [self.postgres, self.redis]


WAYS = {"one-process": OneProcess, "scaled-out": ScaledOut}
