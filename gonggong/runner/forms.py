"""Agents' own ways of asking people: ACP's elicitation forms, and Qwen Code's request for permission."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gonggong.protocol.reports import MAX_OPTIONS, MAX_QUESTIONS, Option, Question
from gonggong.runner.questions import Answers
from gonggong.runner.wire import Json, dig, objects_at, text_at

DECLINED: Json = {"action": "decline"}
WITHDRAWN: Json = {"action": "cancel"}
_CODEX_OTHER = "None of the above"


@dataclass(frozen=True)
class _Field:
    name: str
    type: str
    question: Question
    values: dict[str, Any]  # by label
    companion: str  # a second field, for words that are none of the options


class Form:
    """The parameters of elicitation/create. It has no questions if a card cannot hold it."""

    def __init__(self, request: Json) -> None:
        found = dig(request, "requestedSchema", "properties")
        properties: Json = found if isinstance(found, dict) and request.get("mode", "form") == "form" else {}
        companions = {
            owner: name for name, schema in properties.items() if (owner := _owner(name, schema)) in properties
        }
        asked = {name: schema for name, schema in properties.items() if name not in companions.values()}
        # An answer stands in the chat, which is no place for a secret.
        secret = any(dig(schema, "_meta", "codex", "isSecret") for schema in asked.values())
        fits = len(asked) <= MAX_QUESTIONS and all(len(_choices(schema)) <= MAX_OPTIONS for schema in asked.values())
        self._fields = [
            _field(name, schema, _wording(request, name, schema, companions), companions.get(name, ""))
            for name, schema in (asked.items() if fits and not secret else ())
        ]
        self.questions = [field.question for field in self._fields]

    def filled(self, answers: Answers, unanswered: str) -> Json:
        """The response. `unanswered` is what to tell the agent instead of an answer, where the form has room."""
        content: Json = {}
        for field, answer in zip(self._fields, answers, strict=True):
            if answer is None and not field.companion:
                continue
            chosen = [field.values[given] for given in answer or () if given in field.values]
            own = "\n".join(given for given in answer or [unanswered] if given not in field.values)
            if chosen:
                content[field.name] = chosen if field.type == "array" else chosen[0]
            if own and field.companion:
                content[field.companion] = own
            elif own and not chosen and (value := _typed(own, field.type)) is not None:
                content[field.name] = value
        return {"action": "accept", "content": content} if content else DECLINED


def qwen_questions(call: Json) -> list[Question]:
    """Those of a toolCall in session/request_permission, if that is what it holds."""
    questions = []
    for asked in objects_at(call, "_meta", "qwenQuestions")[:MAX_QUESTIONS]:
        options = [
            Option(label=text_at(option, "label"), description=text_at(option, "description"))
            for option in objects_at(asked, "options")[:MAX_OPTIONS]
        ]
        questions.append(_question(text_at(asked, "question"), options, several=asked.get("multiSelect") is True))
    return questions


def qwen_answers(answers: Answers, unanswered: str) -> Json:
    return {"answers": {str(index): ", ".join(answer or [unanswered]) for index, answer in enumerate(answers)}}


def _owner(name: str, schema: Any) -> str:
    """The question that a field holds a person's own words for. Codex says so; Claude names the field after it."""
    claudes = name.removesuffix("_custom") if name.startswith("question_") and name.endswith("_custom") else ""
    return text_at(schema, "_meta", "codex", "questionId") or claudes


def _wording(request: Json, name: str, schema: Any, companions: dict[str, str]) -> str:
    message, title, description = text_at(request, "message"), text_at(schema, "title"), text_at(schema, "description")
    if dig(schema, "_meta", "codex") is not None:
        return title
    if name in companions:  # Claude, whose titles are one-word headings
        return description or message
    return "\n".join(dict.fromkeys(filter(None, [message, title or name, description])))


def _choices(schema: Any) -> list[Json]:
    source = dig(schema, "items") or schema
    plain = dig(source, "enum")
    titled = objects_at(source, "oneOf") or objects_at(source, "anyOf")
    return titled or [{"const": value} for value in (plain if isinstance(plain, list) else [])]


def _field(name: str, schema: Any, text: str, companion: str) -> _Field:
    kind = text_at(schema, "type")
    if kind == "boolean":
        return _Field(name, kind, Question(text=text, kind="yes_no"), {"yes": True, "no": False}, companion)
    choices = {text_at(choice, "title") or str(choice.get("const")): choice for choice in _choices(schema)}
    if companion:
        choices.pop(_CODEX_OTHER, None)  # a card always takes a person's own words
    options = [Option(label=label, description=text_at(choice, "description")) for label, choice in choices.items()]
    values = {label: choice.get("const") for label, choice in choices.items()}
    return _Field(name, kind, _question(text, options, several=kind == "array"), values, companion)


def _question(text: str, options: list[Option], *, several: bool) -> Question:
    return Question(text=text, kind="text" if not options else "multiple" if several else "single", options=options)


def _typed(words: str, kind: str) -> str | float | None:
    if kind in ("integer", "number"):
        with suppress(ValueError, OverflowError):
            number = int(words) if kind == "integer" else float(words)
            return number if math.isfinite(number) else None
    return words if kind == "string" else None
