"""`/schedule`. It runs under its group's lock."""

import re

from gonggong.bots.models import Seat
from gonggong.chat.commands.appending import NAMES_A_BOT
from gonggong.chat.commands.call import Call, all_seats
from gonggong.groups.messages import find_mentions
from gonggong.schedules import actions, firing
from gonggong.schedules.timing import NICKNAMES
from gonggong.system.errors import Refusal
from gonggong.system.time_zones import is_time_zone
from gonggong.system.wording import word

WORDS = re.compile(r"/\S+\s*(?P<verb>[a-z]*)\s*(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
NUMBERED = re.compile(r"[#＃]?(?P<number>\d{1,6})(?:\s+(?P<rest>.*))?", re.DOTALL)
WHEN = re.compile(
    rf"""(?:--(?:cron|at)\s+)?(?:
        ["'`“‘]?(?P<at>\d{{4}}-\d\d?-\d\d?[T ]\d[\d:：.+Z-]*)["'`”’]?
      | ["'`“‘](?P<quoted>[\d*＊@][^"'`”’\n]{{0,200}})["'`”’]
      | (?P<cron>{"|".join(NICKNAMES)}|[\d*＊]\S*[ 　]+[\d*＊]\S*(?:[ 　]+\S+){{3}})
    )(?:\s+(?P<task>.*))?""",
    re.VERBOSE | re.DOTALL,
)
ZONE = re.compile(r"UTC|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc)/\S+")


def schedule(call: Call) -> None:
    # Mentions at the end belong to the task, so this reads the message again.
    typed = WORDS.fullmatch(find_mentions(call.message.group_id, call.message.text)[0].with_end)
    verb, rest = (typed["verb"].lower(), typed["rest"]) if typed else ("help", "")
    numbered = NUMBERED.fullmatch(rest)
    if verb in ("", "list") and not rest:
        _list(call)
    elif verb == "add":
        _add(call, rest)
    elif verb == "change" and numbered and numbered["rest"]:
        found = actions.numbered(call.message.group_id, int(numbered["number"]))
        actions.change(found, call.sender, **_terms(numbered["rest"]))
    elif verb in ("pause", "resume", "run", "delete") and numbered and not numbered["rest"]:
        act = {"pause": actions.pause, "resume": actions.resume, "run": firing.run_now, "delete": actions.delete}[verb]
        act(actions.numbered(call.message.group_id, int(numbered["number"])), call.sender)
    else:
        call.answer("schedule_usage")
        return
    if not call.message.group.messages.filter(seq__gt=call.message.seq).exists():  # it was so already
        _list(call)


def listing(group_id: str) -> str:
    found = actions.schedules().filter(group_id=group_id).order_by("number")
    return "\n".join(word("schedule_line", actions.facts(each), each.group.language) for each in found)


def _list(call: Call) -> None:
    lines = listing(call.message.group_id)
    call.answer("schedules_here" if lines else "schedule_usage", schedules=lines)


def _add(call: Call, text: str) -> None:
    seats = all_seats(call.message.group_id)
    inner, mentioned = find_mentions(call.message.group_id, text)
    if inner.request != text.strip():
        text, seats = inner.request, [seat for seat in seats if seat.bot_id == mentioned[0]]
    elif NAMES_A_BOT.match(call.message.text):
        seats = call.addressed[:1]
    else:
        seats = [seat for seat in seats if seat.bot_id == call.via.default_bot] or seats
    terms = _terms(text)
    if not terms.keys() & {"cron", "at"}:
        raise Refusal(400, "schedule_needs_when")
    actions.add(_only(seats), call.sender, **terms)


def _only(seats: list[Seat]) -> Seat:
    if not seats:
        raise Refusal(409, "no_bots_here")
    if len(seats) > 1:
        raise Refusal(409, "name_a_bot", command="schedule add", bot=seats[0].member.name)
    return seats[0]


def _terms(text: str) -> dict[str, str]:
    """A time or a cron expression, a time zone and a task, in that order, each only if it is there."""
    terms = {}
    if when := WHEN.fullmatch(text):
        terms = {"at": when["at"]} if when["at"] else {"cron": when["quoted"] or when["cron"]}
        text = when["task"] or ""
    zone, *task = text.split(maxsplit=1) or [""]
    if ZONE.fullmatch(zone) or ("/" in zone and is_time_zone(zone)):
        terms["time_zone"], text = zone, "".join(task)
    return terms | ({"task": text} if text else {})
