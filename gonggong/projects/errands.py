"""Commands that need their machine. It is asked once the command is stored, and the answer follows."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db import connection
from django.utils import timezone

from gonggong.bots import machines
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Seat
from gonggong.chat.commands.call import Call
from gonggong.groups.access import memberships
from gonggong.groups.log import writing_group
from gonggong.groups.messages import post_aside, post_notice
from gonggong.projects.index import check_may_browse
from gonggong.projects.models import Errand
from gonggong.protocol.base import Problem
from gonggong.system.db import after_commit
from gonggong.system.errors import Refusal

MAX_AT_ONCE = 3  # for one seat
OVERDUE = timedelta(seconds=machines.CALL_SECONDS + 10)
logger = logging.getLogger(__name__)
T = TypeVar("T")


def send(call: Call, seat: Seat, ask: Callable[[Seat], T], answer: Callable[[Seat, T], None]) -> None:
    """`ask` runs outside any transaction, and `answer` under the group's lock, with the seat as it then is."""
    if Errand.objects.filter(seat=seat).count() >= MAX_AT_ONCE:
        raise Refusal(429, "errands_too_many", bot=seat.member.name)
    errand = Errand.objects.create(message=call.message, seat=seat)

    def work() -> None:
        try:
            found = ask(seat)
            with writing_group(seat.group_id):
                now = (
                    active_seats().filter(id=seat.id, bot__machine=seat.bot.machine, bot__agent=seat.bot.agent).first()
                )
                if not (now and memberships(call.sender).filter(group_id=seat.group_id).exists()):
                    raise Refusal(409, "errand_lost")
                check_may_browse(now, call.sender)
                if _claim(errand):
                    answer(now, found)
        except Refusal as refusal:
            _fail(errand, refusal.code, **refusal.details)
        except Problem as problem:  # a machine's reason may name a path
            with writing_group(seat.group_id):
                if _claim(errand):
                    post_aside(errand.message, problem.reason.code, **problem.reason.params)
        except Exception:
            logger.exception("A command about projects failed")
            _fail(errand, "errand_lost")
        finally:
            connection.close()

    after_commit(threading.Thread(target=work, name="errand", daemon=True).start)


def give_up_overdue() -> None:
    """Those whose process has ended. They are not taken up again: by now an attach could surprise."""
    for errand in Errand.objects.filter(created_at__lt=timezone.now() - OVERDUE).select_related("message__author"):
        _fail(errand, "errand_lost")


def _fail(errand: Errand, code: str, /, **params: object) -> None:
    """Said in the open, since the sender may have no direct chat in which to read it."""
    with writing_group(errand.message.group_id):
        if _claim(errand):
            post_notice(errand.message.author, code, errand.message, **params)


def _claim(errand: Errand) -> bool:
    return bool(Errand.objects.filter(id=errand.id).delete()[0])
