"""IM connections in a process of their own, for a scaled-out installation."""

import asyncio
import signal
from collections.abc import Collection
from contextlib import suppress

import click

from gonggong.bridges.running.keeper import Keeper
from gonggong.site import worker
from gonggong.site.joining import join


def run_bridges(platforms: Collection[str]) -> None:
    worker.app.set_current()  # requests are dispatched through it
    join()

    async def run() -> None:
        keeper = asyncio.create_task(Keeper(platforms).run())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, keeper.cancel)
        click.echo(f"gonggong is bridging {', '.join(platforms)}")
        with suppress(asyncio.CancelledError):
            await keeper

    asyncio.run(run())
