"""Turns agents' readings into each run's own usage. The caller holds the group's lock."""

from gonggong.protocol.usage import Used
from gonggong.usage.models import MILLION, Baseline, Usage


def record(run_id: str, seat_id: str, reading: Used) -> None:
    if not (usage := Usage.objects.filter(run_id=run_id).first()):
        return
    if tokens := reading.tokens:
        counts = [tokens.input, tokens.cached, tokens.output]
        read, cached, written = _growth(seat_id, reading.session, "tokens", counts) if reading.cumulative else counts
        usage.input_tokens = (usage.input_tokens or 0) + read
        usage.cached_tokens = (usage.cached_tokens or 0) + cached
        usage.output_tokens = (usage.output_tokens or 0) + written
    if cost := reading.cost:
        (added,) = _growth(seat_id, reading.session, f"cost {cost.currency}", [round(cost.amount * MILLION)])
        if usage.currency in ("", cost.currency):  # two currencies cannot be added
            usage.cost_millionths, usage.currency = (usage.cost_millionths or 0) + added, cost.currency
    usage.partial |= reading.partial
    usage.save()


def _growth(seat_id: str, session: str, counter: str, totals: list[int]) -> list[int]:
    """What a running total has gained since its last reading. One that has fallen has begun again from zero."""
    baseline = Baseline.objects.filter(seat_id=seat_id, session=session).first()
    known = baseline.totals if baseline else {}
    Baseline(seat_id=seat_id, session=session, totals=known | {counter: totals}).save()
    before = known.get(counter)
    if not before or sum(totals) < sum(before):
        return totals
    return [max(0, now - then) for now, then in zip(totals, before, strict=True)]
