"""A bot's questions to its requester. The caller holds the group's lock."""

import re
import unicodedata
from typing import Any

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import Answer
from gonggong.protocol.reports import QuestionsAsked
from gonggong.runs import asks
from gonggong.runs.actions import add_notice
from gonggong.runs.models import Question, Run
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

NUMBERS = re.compile(r"\d{1,4}(?:[\s,、]++\d{1,4})*+")
SYNONYMS = dict.fromkeys(["y", "是", "是的", "好", "好的", "要", "可以"], "yes") | dict.fromkeys(
    ["n", "否", "不", "不是", "不要"], "no"
)


def ask(run: Run, asked: QuestionsAsked) -> None:
    fields = asked.model_dump(exclude={"type"}) | asks.opening(run, parameters(run.group_id)["question_seconds"])
    asks.announce(run.questions.create(**fields))
    asks.show_whether_waiting(run)


def answer(asked: Question, user: User, answers: list[list[str]]) -> None:
    """From the first question on; the agent hears once all have an answer. A refusal comes before any write."""
    asks.check_may_settle(asked, user.id)
    if asked.answers == answers:
        return
    asks.check_open(asked)
    if len(answers) > len(asked.questions):
        raise Refusal(400, "too_many_answers", count=len(asked.questions))
    for question, chosen in zip(asked.questions, answers, strict=False):
        if len(chosen) > 1 and question["kind"] != "multiple":
            raise Refusal(400, "one_answer_only", question=question["text"])
    asks.change(asked, answers=answers, answered_by=user)
    if len(answers) == len(asked.questions):
        _settle(asked, Question.State.ANSWERED)


def read_answer(question: dict[str, Any], text: str) -> list[str]:
    """Typed options, by number or label. Anything else is the person's own words."""
    labels = ["yes", "no"] if question["kind"] == "yes_no" else [option["label"] for option in question["options"]]
    plain = _plain(text)
    if labels and NUMBERS.fullmatch(plain):
        numbers = list(dict.fromkeys(map(int, re.findall(r"\d+", plain))))
        if all(1 <= number <= len(labels) for number in numbers):
            return [labels[number - 1] for number in numbers]
        if plain not in map(_plain, labels):
            raise Refusal(400, "no_such_option", count=len(labels))
    plain = SYNONYMS.get(plain, plain) if question["kind"] == "yes_no" else plain
    return [next((label for label in labels if _plain(label) == plain), text.strip())]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(" \n.。!")


def expire(asked: Question) -> None:
    _settle(asked, Question.State.EXPIRED)
    add_notice(asked.run, Reason(code="question_expired", params={"number": str(asked.number)}))


def _settle(asked: Question, state: str) -> None:
    answers = [*asked.answers, *[None] * (len(asked.questions) - len(asked.answers))]
    asks.change(asked, state=state)
    machines.send_order(asked.run.machine_id, Answer(run=asked.run_id, key=asked.key, answers=answers))
    asks.show_whether_waiting(asked.run)
