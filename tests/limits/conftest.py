from contextlib import contextmanager
from threading import Event, Thread
from types import SimpleNamespace

import psutil
import pytest

MEBIBYTE = 2**20


@pytest.fixture
def capped(server):
    """Fails if the server's resident memory grows by more, or it works for longer. Gives the `seconds` that it worked.

    They are seconds of processor time, so a busy machine gives the same verdict.
    """
    process = psutil.Process(server.process.pid)

    @contextmanager
    def watching(mebibytes=100, seconds=20):
        began, sizes, done = sum(process.cpu_times()[:2]), [process.memory_info().rss], Event()

        def sample():
            while not done.wait(0.01):
                sizes.append(process.memory_info().rss)

        (sampler := Thread(target=sample)).start()
        try:
            yield (cost := SimpleNamespace())
        finally:
            done.set()
            sampler.join()
        cost.seconds = sum(process.cpu_times()[:2]) - began
        assert (max(sizes) - sizes[0]) / MEBIBYTE < mebibytes
        assert cost.seconds < seconds

    return watching


@pytest.fixture(scope="module")
def chat(server):
    """A person, with a bot `dev` that asks nothing, in a group of their own."""
    owner = server.person()
    group = owner.create_group()
    bot = owner.add_bot(group, "dev", approval_mode="yolo")

    def run(script, **extras):
        return owner.finish(owner.ask(group, f"@dev {script}", **extras), "once")

    return SimpleNamespace(server=server, owner=owner, group=group, bot=bot, run=run)
