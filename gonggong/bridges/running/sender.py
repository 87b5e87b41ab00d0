"""Makes one connection's calls. Each chat has a task of its own, so one that is stuck delays no other."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gonggong.bridges.contract.adapter import Adapter
from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, SignedOut, TryLater
from gonggong.bridges.contract.posts import Sent
from gonggong.bridges.outbox import planning, records
from gonggong.bridges.outbox.planning import Job
from gonggong.bridges.platforms import abilities_in
from gonggong.bridges.running.plumbing import guarded, nap, query
from gonggong.bridges.vault import unseal
from gonggong.system import leases
from gonggong.system.db import writing

PROGRESS_SECONDS, STOP_SECONDS = 1, 3
CALL_SECONDS, UPLOAD_SECONDS = 60, 300


class Sender:
    def __init__(self, adapter: Adapter[Any], lease: tuple[str, int], signed_out: Callable[[Failure], None]) -> None:
        self._adapter, self._lease, self._signed_out = adapter, lease, signed_out

    async def drain(self, chat_id: str, woken: asyncio.Event) -> None:
        progress_at = typing_at = 0.0
        while True:
            job = await query(planning.next_job, chat_id)
            if isinstance(job, Job):
                await self._perform(job)
            elif job is not None:
                await nap(woken, job)
            elif (wait := progress_at - time.monotonic()) > 0:
                await nap(woken, wait)
            elif (jobs := await query(planning.progress_jobs, chat_id)) is not None:
                for each in jobs:
                    if each.step.verb != "type":
                        await self._perform(each)
                    elif time.monotonic() >= typing_at:
                        typing_at = time.monotonic() + abilities_in(each.delivery.chat).typing_seconds
                        with suppress(Failure):
                            await guarded(self._adapter.show_typing(each.envelope), 5)
                progress_at = time.monotonic() + PROGRESS_SECONDS
            else:
                return

    async def _perform(self, job: Job) -> None:
        """A stop waits a moment for it, since a send that is cut off has no known outcome."""
        attempt = asyncio.create_task(self._attempt(job))
        try:
            await asyncio.shield(attempt)
        except asyncio.CancelledError:
            await asyncio.wait([attempt], timeout=STOP_SECONDS)
            attempt.cancel()
            raise
        await asyncio.sleep(abilities_in(job.delivery.chat).pause)

    async def _attempt(self, job: Job) -> None:
        delivery, step = job.delivery, job.step
        try:
            if step.verb == "send" and step.part.state == "new":
                job = await self._begin(job)
            patience = UPLOAD_SECONDS if step.post.upload else CALL_SECONDS
            sent = await guarded(self._call(job), patience, stalled=OutcomeUnknown)
        except Failure as failure:
            await query(self._fenced, records.fail, delivery, step, failure, job.token)
            if isinstance(failure, SignedOut):
                self._signed_out(failure)
            elif isinstance(failure, TryLater) and step.post.live:
                await asyncio.sleep(min(failure.wait, 5))
        else:
            await query(self._fenced, records.succeed, delivery, step, job.envelope, sent)

    async def _begin(self, job: Job) -> Job:
        try:
            prepared = await guarded(self._adapter.prepare(job.envelope.place, job.step.post), UPLOAD_SECONDS)
        except OutcomeUnknown as failure:  # nobody has seen it either way
            raise TryLater(failure.reason.code, **failure.reason.params) from None
        job = replace(job, envelope=replace(job.envelope, prepared=prepared))
        await query(self._fenced, records.begin, job.delivery, job.step, job.envelope, job.token)
        return job

    async def _call(self, job: Job) -> Sent:
        adapter, envelope, part, post = self._adapter, job.envelope, job.step.part, job.step.post
        match job.step.verb:
            case "send":
                return await adapter.send(envelope, replace(post, footer=f"{post.footer}\n{job.postscript}".strip()))
            case "edit":
                return await adapter.edit(
                    envelope, Sent(part.id, handle=unseal(part.handle) if part.handle else {}), post
                )
            case "react":
                return Sent(await adapter.react(envelope.reply_to, job.step.slot))
            case "unreact" if part.id:
                await adapter.unreact(envelope.reply_to, part.id)
            case "recall":
                await adapter.recall(envelope.place, part.id)
        return Sent(part.id)

    def _fenced(self, write: Callable[..., None], *args: Any) -> None:
        """A process that has lost the connection to another neither starts a send nor records one."""
        with writing(shared=True):
            if not leases.holds(*self._lease):
                raise asyncio.CancelledError
            write(*args)
