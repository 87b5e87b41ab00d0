"""Turns agents' readings into each run's own usage. The caller holds the group's lock."""

from gonggong.protocol.usage import Used
from gonggong.usage.models import MILLION, Baseline, Usage


def record(run_id: str, seat_id: str | None, reading: Used) -> None:
    """Without a seat the conversation is this run's alone, and the run keeps its running totals."""
    if not (usage := Usage.objects.filter(run_id=run_id).first()):
        return
    if tokens := reading.tokens:
        counts = [tokens.input, tokens.cached, tokens.output]
        if reading.cumulative:
            counts = _growth(_swap(usage, seat_id, reading.session, "tokens", counts), counts)
        read, cached, written = counts
        usage.input_tokens = (usage.input_tokens or 0) + read
        usage.cached_tokens = (usage.cached_tokens or 0) + cached
        usage.output_tokens = (usage.output_tokens or 0) + written
    if cost := reading.cost:
        total = [round(cost.amount * MILLION)]
        (added,) = _growth(_swap(usage, seat_id, reading.session, f"cost {cost.currency}", total), total)
        if usage.currency in ("", cost.currency):  # two currencies cannot be added
            usage.cost_millionths, usage.currency = (usage.cost_millionths or 0) + added, cost.currency
    usage.partial |= reading.partial
    usage.save()


def keep_baseline(run_id: str, seat_id: str, session: str) -> None:
    """For a run that pauses, since its seat may have another conversation by the time it resumes."""
    for baseline in Baseline.objects.filter(seat_id=seat_id, session=session):
        Usage.objects.filter(run_id=run_id).update(totals=baseline.totals)


def _swap(usage: Usage, seat_id: str | None, session: str, counter: str, totals: list[int]) -> list[int]:
    """Stores a conversation's running totals, and returns the last ones."""
    if not seat_id:
        last: list[int] = usage.totals.get(counter, [])
        usage.totals[counter] = totals
        return last
    baseline = Baseline.objects.filter(seat_id=seat_id, session=session).first()
    known: dict[str, list[int]] = baseline.totals if baseline else {}
    Baseline(seat_id=seat_id, session=session, totals=known | {counter: totals}).save()
    return known.get(counter, [])


def _growth(before: list[int], totals: list[int]) -> list[int]:
    """What running totals have gained. If they have fallen, they have begun again from zero."""
    if not before or sum(totals) < sum(before):
        return totals
    return [max(0, now - then) for now, then in zip(totals, before, strict=True)]
