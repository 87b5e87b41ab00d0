"""What every task of a running connection uses."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

import httpx
from django.core.exceptions import ObjectDoesNotExist
from django.db import Error, close_old_connections

from gonggong.bridges.contract.failures import Failure, TryLater

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(3, "bridges")


async def query(function: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, _run, partial(function, *args, **options))


def _run(work: Callable[[], T]) -> T:
    try:
        return work()
    except Error:
        close_old_connections()
        raise


def new_http() -> httpx.AsyncClient:
    """With no cap on connections, since each long poll keeps one."""
    return httpx.AsyncClient(timeout=httpx.Timeout(30, connect=10), limits=httpx.Limits(max_connections=None))


async def guarded(call: Awaitable[T], seconds: float | None, stalled: type[Failure] = TryLater) -> T:
    """A call to an adapter, which then fails only with a Failure."""
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        raise stalled("im_platform_stalled") from None
    except Failure:
        raise
    except Exception as error:
        logger.exception("An IM adapter broke")
        raise Failure("im_adapter_broke", error=type(error).__name__) from None


class Lanes:
    """At most one task for each key, which runs again if it was woken meanwhile."""

    def __init__(self, work: Callable[[str, asyncio.Event], Awaitable[None]]) -> None:
        self._work = work
        self._running: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        self._closed = False

    def wake(self, key: str) -> None:
        if self._closed:
            return
        if key not in self._running:
            woken = asyncio.Event()
            self._running[key] = asyncio.create_task(self._keep(key, woken)), woken
        self._running[key][1].set()

    async def _keep(self, key: str, woken: asyncio.Event) -> None:
        try:
            while woken.is_set():
                woken.clear()
                await self._work(key, woken)
        except Error as error:  # its rows wait, and the next round of the clock finds them
            logger.error("An IM connection cannot use the database (%s). Trying again.", error)
        except ObjectDoesNotExist:
            logger.info("An IM connection lost its work to an unbinding or an unlinking")
        except Exception:
            logger.exception("An IM connection could not do its work")
        finally:
            del self._running[key]

    async def close(self) -> None:
        self._closed = True
        tasks = [task for task, _ in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def nap(woken: asyncio.Event, seconds: float) -> None:
    """Until then, or until woken."""
    try:
        await asyncio.wait_for(woken.wait(), seconds)
    except TimeoutError:
        return
    woken.clear()
