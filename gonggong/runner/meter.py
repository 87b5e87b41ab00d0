"""Reads what one prompt uses, in whichever way its agent counts."""

from collections.abc import Callable
from typing import Any, Literal

from gonggong.protocol.usage import MAX_COST, MAX_CURRENCY, MAX_TOKENS, Cost, Tokens, Used
from gonggong.runner.clipping import scrub
from gonggong.runner.wire import Json, dig, objects_at, text_at

# What the tokens in a prompt's answer cover. "calls": there are none, but an update follows each call of the model.
Counting = Literal["session", "turn", "last_call", "calls"]


class Meter:
    def __init__(self, session: str, counting: Counting, emit: Callable[[Used], None]) -> None:
        self._session = session
        self._counting = counting
        self._emit = emit
        self._called_tool = False
        self._context = 0
        self._cost: Cost | None = None

    def hear(self, update: Json) -> None:
        self._called_tool |= update.get("sessionUpdate") == "tool_call"
        if self._counting == "calls" and (tokens := _tokens(dig(update, "_meta", "usage"))):
            self._emit(Used(session=self._session, tokens=tokens))
        if update.get("sessionUpdate") == "usage_update":
            self._context = max(self._context, _count(update, "used"))
            if (cost := _cost(update.get("cost"))) and cost != self._cost:
                self._cost = cost
                self._emit(Used(session=self._session, cost=cost))

    def close(self, answer: Any) -> None:
        """`answer` is None if the prompt has failed."""
        tokens = _tokens(dig(answer, "usage"))
        if self._counting == "session":  # whatever this misses is in the next total
            if tokens:
                self._emit(Used(session=self._session, tokens=tokens, cumulative=True))
            return
        partial = text_at(answer, "stopReason") in ("", "cancelled")  # no agent counts the call that was cut short
        if self._counting == "calls":
            tokens = None
        elif self._counting == "last_call":
            partial |= self._called_tool
        else:
            tokens = _by_model(answer) or tokens
        if not tokens and self._counting != "calls" and self._called_tool and self._context:
            tokens, partial = Tokens(input=self._context), True  # the model has read its context at least once
        if tokens or partial:
            self._emit(Used(session=self._session, tokens=tokens, partial=partial))


def _count(usage: Any, name: str) -> int:
    found = dig(usage, name)
    return found if type(found) is int and 0 <= found <= MAX_TOKENS else 0


def _tokens(*usages: Any) -> Tokens | None:
    """Zeros are how agents say that they do not know."""
    read = cached = written = 0
    for usage in usages:
        given, made = _count(usage, "inputTokens"), _count(usage, "outputTokens")
        reused = _count(usage, "cachedReadTokens") or _count(usage, "cachedInputTokens")
        all_given = given + reused + _count(usage, "cachedWriteTokens")
        # Agents differ on whether input includes the cache, and output the thoughts. The total settles it.
        total = _count(usage, "totalTokens") or all_given + made
        own = max(0, min(all_given or total, total - made))
        read, cached, written = read + own, cached + min(reused, own), written + total - own
    return Tokens(input=read, cached=cached, output=written) if 0 < read + written <= MAX_TOKENS else None


def _by_model(answer: Any) -> Tokens | None:
    """Only here does Claude count its subagents and compactions."""
    return _tokens(*(row.get("token_count") for row in objects_at(answer, "_meta", "quota", "model_usage")))


def _cost(cost: Any) -> Cost | None:
    """A total of zero is what agents give for a model whose price they do not know."""
    amount, currency = dig(cost, "amount"), scrub(text_at(cost, "currency"))
    usable = type(amount) in (int, float) and 0 < amount <= MAX_COST and 0 < len(currency) <= MAX_CURRENCY
    return Cost(amount=amount, currency=currency) if usable else None
