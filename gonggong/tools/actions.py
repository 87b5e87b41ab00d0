"""The bot's tools. The live run is the credential, and every answer is worded for the agent to act on."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from django.db.models import QuerySet

from gonggong.bots.actions import active_seats
from gonggong.groups import attachments
from gonggong.groups.log import writing_group
from gonggong.groups.messages import MAX_MESSAGE, check_content, find_mentions, post_message
from gonggong.groups.models import Attachment, Member, Message
from gonggong.protocol import tools
from gonggong.protocol.base import MAX_REPLY, Problem
from gonggong.protocol.tools import ToolAnswer
from gonggong.runs import handoffs
from gonggong.runs.models import LIVE, Run
from gonggong.runs.prompts import conversation, files_of, transcript
from gonggong.runs.rules import objection
from gonggong.system.errors import Refusal
from gonggong.system.names import MAX_NAME, name_key
from gonggong.system.wording import word
from gonggong.tools.scheduling import use_schedules

MAX_BUTTONS, MAX_BUTTON_TEXT = 5, 500
# Whatever the names, since a member of any name may join before the click.
COMMAND_LIKE = re.compile(r"/|[@＠](\S*/|.*[\s,，:：、]/)", re.DOTALL)
MAX_SENDS = 50  # in one run
MAX_HISTORY = 100
MAX_TASK = MAX_MESSAGE - 2 * MAX_NAME


def use_tool(machine_id: str, run_id: str, call: tools.ToolCall) -> ToolAnswer:
    return _answer(machine_id, run_id, partial(_use, call=call))


def upload(machine_id: str, run_id: str, name: str, content: BinaryIO) -> ToolAnswer:
    def store(run: Run) -> ToolAnswer:
        attachment = attachments.store(run.seat.member, name, content)
        return ToolAnswer(text=attachment.name, id=attachment.id)

    return _answer(machine_id, run_id, store)


def attached_file(machine_id: str, run_id: str, file_id: str, *, as_image: bool) -> Path:
    """Only what has been sent to the group of one of the machine's live runs."""
    group = live_runs(machine_id).filter(id=run_id).values("group")
    if not Attachment.objects.filter(id=file_id, group__in=group, message__isnull=False).exists():
        raise Problem("attachment_recalled")
    return attachments.stored_file(file_id, "preview" if as_image else "original")


def live_runs(machine_id: str) -> QuerySet[Run]:
    return Run.objects.filter(machine_id=machine_id, state__in=LIVE, stopping=False)


def _answer(machine_id: str, run_id: str, tool: Callable[[Run], ToolAnswer]) -> ToolAnswer:
    run = live_runs(machine_id).filter(id=run_id).first()
    try:
        if not run:
            raise Refusal(409, "tool_run_over")
        return tool(run)
    except Refusal as refusal:
        language = run.group.language if run else "en"
        return ToolAnswer(ok=False, code=refusal.code, text=word(refusal.code, refusal.details, language))


def _use(run: Run, call: tools.ToolCall) -> ToolAnswer:
    with writing_group(run.group_id):
        run.refresh_from_db()
        if run.state not in LIVE or run.stopping:
            raise Refusal(409, "tool_run_over")
        match call:
            case tools.Send():
                return _send(run, call)
            case tools.History():
                return _history(run, call)
            case tools.Quoted():
                return _quoted(run, call)
            case tools.Bots():
                return _bots(run)
            case tools.HandOff():
                return _hand_off(run, call)
            case tools.Scheduling():
                return use_schedules(run, call)


def _say(run: Run, code: str, /, **params: object) -> str:
    return word(code, params, run.group.language)


def _member_named(members: QuerySet[Member], name: str, refusal: str) -> Member:
    members = members.filter(active=True)
    if member := members.filter(name_key=name_key(" ".join(name.split())).lstrip("@")).first():
        return member
    raise Refusal(400, refusal, name=name[:100], known=", ".join(members.values_list("name", flat=True)[:50]))


def _send(run: Run, call: tools.Send) -> ToolAnswer:
    author, client_id = run.seat.member, f"{run.id}:{call.key}"[:128]
    sent = run.group.messages.filter(seq__gt=run.card.seq, author=author, client_id__startswith=f"{run.id}:")
    if not (message := sent.filter(client_id=client_id).first()):
        if sent.count() >= MAX_SENDS:
            raise Refusal(429, "tool_too_many_sends", limit=MAX_SENDS)
        check_content(call.text, has_files=bool(call.files))
        mentions = " ".join(f"@{name}" for name in _addressees(run, call))
        gap = " " if call.text[:1].isalpha() and "\n" not in call.text else "\n\n"  # a Markdown block starts its line
        text = f"{mentions}{gap}{call.text}".strip()
        message = post_message(
            author,
            Message.Kind.TEXT,
            text=text,
            client_id=client_id,
            mentions=find_mentions(run.group_id, text)[1],
            files=attachments.unsent(author, call.files),
            buttons=_checked_buttons(call.buttons),
        )
    return ToolAnswer(text=_say(run, "tool_sent", id=message.id), id=message.id)


def _addressees(run: Run, call: tools.Send) -> list[str]:
    mentions = bool(call.mention or call.mention_back)
    if mentions and call.no_mention:
        raise Refusal(400, "tool_mention_conflict")
    if run.bot.require_mention and not (mentions or call.no_mention or call.top_level):
        raise Refusal(400, "tool_mention_undecided")
    names = [_member_named(run.group.members.all(), name, "tool_unknown_member").name for name in call.mention[:50]]
    if call.mention_back:
        names.append(run.group.members.get(subject=run.requester_id).name)
    return list(dict.fromkeys(names))


def _checked_buttons(buttons: list[str]) -> list[str]:
    """A click speaks with the rights of whoever clicks, so a button must not be able to give a command."""
    texts = [text.strip() for text in buttons]
    if len(texts) > MAX_BUTTONS or not all(0 < len(text) <= MAX_BUTTON_TEXT for text in texts):
        raise Refusal(400, "tool_button_limits", count=MAX_BUTTONS, text=MAX_BUTTON_TEXT)
    if any(map(COMMAND_LIKE.match, texts)):
        raise Refusal(400, "tool_button_command")
    return list(dict.fromkeys(texts))


def _message(run: Run, message_id: str) -> Message:
    if message := run.group.messages.filter(id=message_id).first():
        return message
    raise Refusal(404, "tool_unknown_message", id=message_id[:100])


def _history(run: Run, call: tools.History) -> ToolAnswer:
    limit = max(1, min(call.limit, MAX_HISTORY))
    said = conversation(run.group_id)
    if call.before:
        said = said.filter(said_seq__lt=_message(run, call.before).said_seq)
    latest = list(said[: limit + 1])
    page = latest[:limit][::-1]
    if not page:
        return ToolAnswer(text=_say(run, "tool_no_history"))
    more = _say(run, "tool_more_history", before=page[0].id) if len(latest) > limit else ""
    return ToolAnswer(text=_say(run, "tool_history", messages=transcript(page), more=more))


def _quoted(run: Run, call: tools.Quoted) -> ToolAnswer:
    quotes = [run.trigger.quote_id, *run.additions.values_list("message__quote", flat=True)]
    if not (message_id := call.message or next(filter(None, reversed(quotes)), None)):
        raise Refusal(404, "tool_nothing_quoted")
    message = _message(run, message_id)
    return ToolAnswer(text=transcript([message], max_text=MAX_REPLY), files=files_of(message))


def _bots(run: Run) -> ToolAnswer:
    lines = []
    for seat in active_seats().filter(group_id=run.group_id).order_by("id"):
        reason = objection(seat, run.requester)
        line = {
            "name": seat.member.name,
            "you": seat.id == run.seat_id,
            "owner": seat.bot.owner.username,
            "agent": seat.bot.agent,
            "role": seat.bot.role[:200],
            "busy": seat.runs.filter(state__in=LIVE).exists(),
            "unavailable": reason and _say(run, reason.code, **reason.params),
        }
        lines.append(json.dumps({name: value for name, value in line.items() if value}, ensure_ascii=False))
    return ToolAnswer(text="\n".join(lines))


def _hand_off(run: Run, call: tools.HandOff) -> ToolAnswer:
    target = _member_named(run.group.members.filter(kind=Member.Kind.BOT), call.bot, "tool_unknown_bot").seat
    if not 0 < len(task := call.task.strip()) <= MAX_TASK:
        raise Refusal(400, "tool_task_length", limit=MAX_TASK)
    # Answered rather than raised, since a refusal at the cap leaves its notice on the card.
    if reason := handoffs.record(run, target, task):
        why = _say(run, reason.code, **reason.params)
        return ToolAnswer(ok=False, code=reason.code, text=_say(run, "tool_handoff_refused", why=why))
    return ToolAnswer(text=_say(run, "tool_handed_off", bot=target.member.name))
