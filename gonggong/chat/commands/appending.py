"""`/append [@Name] TEXT`: the Append button, in words. The intake stores it as the message that it carries."""

import re

from gonggong.accounts.models import User
from gonggong.bots.models import Seat
from gonggong.groups.mentions import Mentions
from gonggong.groups.models import Message
from gonggong.runs.models import LIVE, Run
from gonggong.runs.rules import may_direct
from gonggong.system.errors import Refusal

COMMAND = re.compile(r"[/／]append(?:\s+|\Z)", re.IGNORECASE)
NAMES_A_BOT = re.compile(r"\s*(?:[/／]\S+\s+)?[@＠]")


def meant_run(
    text: str, mentions: Mentions, group_id: str, sender: User, addressed: list[Seat], quote: Message | None
) -> Run | None:
    """That of the bot named first, or of the quoted card, or the only one that the sender may direct."""
    if not COMMAND.match(mentions.bare):
        return None
    runs = Run.objects.filter(group_id=group_id, state__in=LIVE).select_related("bot", "seat__member")
    if NAMES_A_BOT.match(text):
        runs = runs.filter(seat__in=addressed[:1])
    elif quote and quote.kind == Message.Kind.RUN:
        runs = runs.filter(card=quote)
    candidates = [run for run in runs if may_direct(run, sender)] or list(runs[:1])
    if not candidates:
        raise Refusal(409, "nothing_running")
    if len(candidates) > 1:
        raise Refusal(409, "name_a_bot", command="append", bot=candidates[0].seat.member.name)
    return candidates[0]


def words(mentions: Mentions, *, has_files: bool) -> str:
    if not ((text := COMMAND.sub("", mentions.with_end, count=1)) or has_files):
        raise Refusal(400, "append_usage")
    return text
