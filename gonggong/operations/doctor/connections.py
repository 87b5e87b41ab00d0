"""IM connections."""

from collections.abc import Iterator

from gonggong.bridges import checkup
from gonggong.bridges.connections import State, true_state
from gonggong.bridges.models import Connection, Delivery
from gonggong.bridges.platforms import adapter_type
from gonggong.operations.doctor.findings import Finding, failure, fine, skipped, warning
from gonggong.system.language import say_reason

FIXES: dict[str, str] = {
    State.CONNECTING: "Start the server, or see that it can reach the platform.",
    State.AWAITING_SCAN: "Scan its code on the IM page.",
    State.DEGRADED: "Use Check on the IM page, and grant what it names.",
    State.EXPIRED: "Scan again, or enter new credentials, on the IM page.",
    State.ERROR: "Mend that, then use Start on the IM page.",
}


def connections(deep: bool) -> Iterator[Finding]:
    found = list(Connection.objects.select_related("owner").order_by("id"))
    if not found:
        yield skipped("No IM platform is connected.")
    for connection in found:
        state, name = true_state(connection), connection.name
        if adapter_type(connection.platform).personal:  # these tend to share a name
            name += f" ({connection.owner.username})"
        text = f"{name}: {state}. {say_reason(connection.reason) if connection.reason else ''}".strip()
        if state in FIXES:
            yield (failure if state in (State.EXPIRED, State.ERROR) else warning)(text, FIXES[state])
        else:
            yield fine(text)
        amiss = Delivery.objects.filter(chat__connection=connection, state__in=["failed", "unknown"]).count()
        if amiss:
            yield warning(f"{name}: not delivered: {amiss}.", "Use Resend under each such message.")
        for problem in checkup.check(connection).problems if deep and state != State.STOPPED else []:
            yield failure(f"{name}: {say_reason(problem.model_dump())}", FIXES[State.ERROR])
