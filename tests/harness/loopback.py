"""What every fake platform is: an aiohttp application on loopback, in a thread of its own."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web


class FakePlatform:
    """`env` points the product at `url`. Leaving it fails if anything has been put in `errors`."""

    def __init__(self, brand):
        self.brand, self.errors = brand, []
        self.changed = threading.Condition()

    def application(self):
        raise NotImplementedError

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
        self.runner = web.AppRunner(self.application(), access_log=None, shutdown_timeout=0.1)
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
