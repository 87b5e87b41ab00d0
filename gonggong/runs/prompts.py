"""What an agent is told before the request, in its group's language."""

import json

from django.db.models import QuerySet

from gonggong.groups.models import Message
from gonggong.runs.models import Run
from gonggong.system.wording import word

RECAP_MESSAGES = 20
MAX_QUOTED = 4000  # characters of any one earlier message


def surroundings(run: Run, background_limit: int) -> tuple[list[str], str]:
    """The blocks that go before the request, and the history for a conversation that has to start afresh."""
    seat, language = run.seat, run.group.language
    names = {"bot": seat.member.name, "requester": run.requester.username}
    blocks = [word("prompt_introduction", names, language)]
    if run.bot.role:
        blocks.append(word("prompt_role", {"role": run.bot.role}, language))

    said = run.group.messages.filter(kind__in=[Message.Kind.TEXT, Message.Kind.RUN], recalled=False).exclude(text="")
    unheard = said.filter(seq__gt=seat.background_seq, seq__lt=run.trigger.seq).exclude(author=seat.member)
    if background := _transcript(unheard, background_limit):
        blocks.append(word("prompt_background", {"messages": background}, language))

    history = _transcript(said.filter(seq__lt=run.trigger.seq), RECAP_MESSAGES) if seat.session else ""
    return blocks, history and word("prompt_recap", {"messages": history}, language)


def _transcript(messages: QuerySet[Message], limit: int) -> str:
    """A line of JSON each, so that no text can pass itself off as someone else's message."""
    latest = messages.order_by("-seq").values_list("author__name", "created_at", "text")[:limit]
    return "\n".join(
        json.dumps({"from": name, "at": at.isoformat(timespec="seconds"), "text": _clip(text)}, ensure_ascii=False)
        for name, at, text in reversed(latest)
    )


def _clip(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + " […]"
