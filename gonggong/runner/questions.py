"""An agent's questions as people see them, and their answers as the agent gets them."""

from gonggong.protocol.base import MAX_TITLE
from gonggong.protocol.reports import Option, Question
from gonggong.runner.clipping import clip, clip_line

MAX_QUESTION = 4000  # characters

Answers = list[list[str] | None]


def shown(question: Question) -> Question:
    options = [Option(label=_line(option.label), description=_line(option.description)) for option in question.options]
    return Question(text=clip(question.text, MAX_QUESTION), kind=question.kind, options=options)


def as_offered(question: Question, answer: list[str] | None) -> list[str] | None:
    """People choose among masked and shortened labels, which the agent would not know."""
    labels = {_line(option.label): option.label for option in reversed(question.options)}
    return [labels.get(given, given) for given in answer] if answer else None


def _line(text: str) -> str:
    return clip_line(text, MAX_TITLE)
