"""Settling approvals and questions by text. Only a whole message counts, and nothing is ever guessed."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from gonggong.accounts.models import User
from gonggong.bots.models import Seat
from gonggong.chat.commands.call import Call
from gonggong.chat.via import Via
from gonggong.groups.models import Message
from gonggong.runs import approvals, asks, questions
from gonggong.runs.models import Approval, Question
from gonggong.system.errors import Refusal

A = TypeVar("A", Approval, Question)
NUMBER = r"(?:#?(?P<number>\d{1,9})\b\s*)?"
APPROVE = re.compile(rf"{NUMBER}(?P<decision>once|session|always)?\s*(?P<confirm>confirm\b.*)?", re.IGNORECASE)
ANSWER = re.compile(r"[#＃]?(?P<number>\d{1,9})\s+(?P<words>.+)", re.DOTALL)
SHORTCUTS = {"1": Approval.Decision.ONCE, "2": Approval.Decision.DENY}


def approve(call: Call) -> None:
    with _answering_refusals(call):
        if not (typed := APPROVE.fullmatch(_plain(call.argument))):
            raise Refusal(400, "approve_usage")
        decision = (typed["decision"] or Approval.Decision.ONCE).lower()
        _decide(call, _meant(call, Approval, typed["number"]), decision, typed["confirm"] or "")


def deny(call: Call) -> None:
    with _answering_refusals(call):
        if not (typed := re.fullmatch(NUMBER, _plain(call.argument))):
            raise Refusal(400, "approve_usage")
        _decide(call, _meant(call, Approval, typed["number"]), Approval.Decision.DENY)


def answer(call: Call) -> None:
    with _answering_refusals(call):
        if not (typed := ANSWER.fullmatch(call.argument)):
            raise Refusal(400, "answer_usage")
        asked = _meant(call, Question, typed["number"])
        still_open = len(asked.questions) - len(asked.answers)
        _answer(
            call,
            asked,
            re.split("[;；]", typed["words"], maxsplit=still_open - 1) if still_open > 1 else [typed["words"]],
        )


def recognise_reply(
    text: str, sender: User, addressed: list[Seat], quote: Message | None, via: Via
) -> Callable[[Message], None] | None:
    """A message to a waiting bot that is no new request: `1`, `2`, or the answer to its question."""
    if not (text and addressed):
        return None
    # A bot's button speaks as whoever clicks it, and quotes the bot's own message: it must decide nothing.
    if quote and quote.kind != Message.Kind.RUN:
        return None
    waiting = _waiting(addressed, quote)
    relevant = [asked for asked in waiting if isinstance(asked, Question) or _plain(text) in SHORTCUTS]
    mine = [asked for asked in relevant if asks.may_settle(asked, sender.id)]
    if not (mine or (relevant and questions.NUMBERS.fullmatch(_plain(text)))):
        return None

    def settle(message: Message) -> None:
        call = Call("", text, addressed, sender, message, via)
        with _answering_refusals(call):
            via.check_seen(asked := _only(mine or relevant[:1]))
            if isinstance(asked, Approval):
                _decide(call, asked, SHORTCUTS[_plain(text)])
            else:
                _answer(call, asked, [text])

    return settle


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _waiting(seats: list[Seat], quote: Message | None) -> list[asks.Asked]:
    """Quoting a card means that run, and no other."""
    return (
        asks.pending(run__card=quote) if quote and quote.kind == Message.Kind.RUN else asks.pending(run__seat__in=seats)
    )


def _meant(call: Call, kind: type[A], number: str | None) -> A:
    if number:
        if asked := kind.objects.filter(group_id=call.message.group_id, number=int(number)).first():
            return asked
        raise Refusal(404, "no_such_request" if kind is Approval else "no_such_question", number=int(number))
    waiting = [asked for asked in _waiting(call.seats(), call.message.quote) if isinstance(asked, kind)]
    if not waiting:
        raise Refusal(404, "nothing_to_decide")
    chosen = _only([asked for asked in waiting if asks.may_settle(asked, call.sender.id)] or waiting[:1])
    call.via.check_seen(chosen)
    assert isinstance(chosen, kind)
    return chosen


def _only(waiting: Sequence[asks.Asked]) -> asks.Asked:
    if len(waiting) > 1:
        titles = (asked.title if isinstance(asked, Approval) else asked.questions[0]["text"] for asked in waiting)
        lines = (
            f"#{asked.number} {' '.join(title.split())[:100]}" for asked, title in zip(waiting, titles, strict=True)
        )
        raise Refusal(409, "which_request", requests="\n".join(lines))
    return waiting[0]


def _decide(call: Call, approval: Approval, decision: str, confirm: str = "") -> None:
    asks.check_may_settle(approval, call.sender.id)
    asks.check_open(approval)
    call.via.check_decision(approval, call.sender, decision)
    approvals.decide(approval, call.sender, decision, confirm)
    names = {
        "name": call.sender.username,
        "requester": approval.run.requester.username,
        "bot": approval.run.seat.member.name,
    }
    what = approval.scope["label"] if approval.scope else ""
    call.answer(f"decided_{approval.decision}", number=approval.number, what=what, **names)


def _answer(call: Call, asked: Question, texts: list[str]) -> None:
    """Each text answers the next question that is still open."""
    asks.check_may_settle(asked, call.sender.id)
    asks.check_open(asked)
    texts = [text for text in texts if text.strip()]
    if not texts:
        raise Refusal(400, "answer_usage")
    given = map(questions.read_answer, asked.questions[len(asked.answers) :], texts)
    questions.answer(asked, call.sender, [*asked.answers, *given])
    if remaining := asked.questions[len(asked.answers) :]:
        options = "\n".join(f"{n}. {option['label']}" for n, option in enumerate(remaining[0]["options"], 1))
        call.answer("next_question", number=asked.number, question=remaining[0]["text"], options=options)
    else:
        call.answer("question_answered", number=asked.number, name=call.sender.username)


@contextmanager
def _answering_refusals(call: Call) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        call.answer(refusal.code, **refusal.details)
