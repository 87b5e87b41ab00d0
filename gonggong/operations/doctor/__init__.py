"""`gonggong doctor`. A check only looks, so it is safe beside a running server.

To add one, write a function that takes `deep` and yields findings, and list it here.
"""

from collections.abc import Callable, Iterator

from gonggong.operations.doctor import computer, connections, services, workers
from gonggong.operations.doctor.findings import Finding, failure, skipped

Check = Callable[[bool], Iterator[Finding]]
CHECKS: dict[str, Check] = {
    "folders": computer.folders,
    "disk": computer.disk,
    "database": services.database,
    "broker": services.broker,
    "git": computer.git,
    "agents": workers.agents,
}
CHECKS_OF_ROWS: dict[str, Check] = {
    "attachments": computer.attachments,
    "machines": workers.machines,
    "bots": workers.bots,
    "connections": connections.connections,
}


def examine(*, deep: bool) -> Iterator[tuple[str, Finding]]:
    for name, check in (CHECKS | CHECKS_OF_ROWS).items():
        try:
            if name in CHECKS_OF_ROWS and not services.has_current_schema():
                yield name, skipped("The database cannot be read as it is.")
            else:
                yield from ((name, finding) for finding in check(deep))
        except Exception as error:  # one broken check must not hide the others
            yield (
                name,
                failure(f"The check broke off: {error}", "Mend that and what is listed above, and run it again."),
            )
