"""The far end of outgoing webhooks."""

from collections import defaultdict

from aiohttp import web

from tests.harness.loopback import FakePlatform


class Receiver(FakePlatform):
    """`/NAME/STATUS` answers with that status, unless `statuses` has another. A redirect leads to `/moved/200`."""

    def __init__(self):
        super().__init__("receiver")
        self.calls, self.statuses = defaultdict(list), {}

    def application(self):
        async def receive(request):
            name, body = request.match_info["name"], await request.read()
            status = self.statuses.get(name, int(request.match_info["status"]))
            with self.changing():
                self.calls[name].append((body, dict(request.headers)))
            return web.Response(status=status, headers={"Location": "/moved/200"})

        application = web.Application()
        application.router.add_route("*", "/{name}/{status}", receive)
        return application

    def call(self, name, number):
        self.wait(lambda: len(self.calls[name]) >= number, about=name)
        return self.calls[name][number - 1]
