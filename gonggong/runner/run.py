"""One run on this machine: its numbered reports, and how it is to end."""

import asyncio
import itertools
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from gonggong.protocol.base import Reason
from gonggong.protocol.orders import Answer, Decide, SetPolicy, StartRun
from gonggong.protocol.reports import LIMITED, Ended, Noticed, Report, RunEvent, RunReport
from gonggong.runner.appends import Appends
from gonggong.runner.gate import Gate
from gonggong.runner.limits import reset_time
from gonggong.runner.tools.toolbox import Toolbox
from gonggong.runner.turn import Turn


class Run:
    def __init__(self, order: StartRun, report: Callable[[Report], None]) -> None:
        self.order = order
        self._report = report
        self._numbers = itertools.count(order.last_report + 1)
        self.workspace: Path | None = None
        self.terminal = ""
        self.appends = Appends()
        self.gate = Gate(order.policy, self.emit, order.new_keys())
        self.turn: Turn | None = None
        self.tools: Toolbox | None = None
        self.work: asyncio.Task[None] | None = None
        self.ending: Ended | None = None

    def emit(self, event: RunEvent) -> None:
        self._report(RunReport(run=self.order.run, number=next(self._numbers), event=event))

    def obey(self, order: Decide | Answer | SetPolicy) -> None:
        if isinstance(order, SetPolicy):
            self.gate.policy = order.policy
        else:
            self.gate.waits.settle(order)

    def notice(self, code: str) -> None:
        self.emit(Noticed(notice=Reason(code=code)))

    def settle(self, ending: Ended) -> None:
        """The first ending stands."""
        self.ending = self.ending or ending
        self.gate.waits.close()

    def interrupt(self, ending: Ended) -> None:
        """A run that is already ending is left to finish its clean-up."""
        if self.ending is None:
            self.settle(ending)
            if self.work:
                self.work.cancel()


def failure(reason: Reason) -> Ended:
    resets = reset_time(reason.params["detail"], datetime.now(UTC)) if reason.code == LIMITED else None
    return Ended(state="failed", reason=reason, resets_at=resets.timestamp() if resets else None)
