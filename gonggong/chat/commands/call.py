from dataclasses import dataclass

from gonggong.accounts.models import User
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Seat
from gonggong.chat.via import Via
from gonggong.groups.messages import post_notice
from gonggong.groups.models import Message
from gonggong.runs.rules import not_allowed


@dataclass(frozen=True)
class Call:
    name: str
    argument: str
    addressed: list[Seat]
    sender: User
    message: Message
    via: Via

    def answer(self, code: str, /, **params: object) -> None:
        post_notice(self.message.author, code, **params)

    def seats(self) -> list[Seat]:
        """Those addressed, or else all of them."""
        return self.addressed or all_seats(self.message.group_id)

    def targets(self) -> list[Seat]:
        """Those addressed, or else the default or only bot: a command that changes a bot never guesses which."""
        seats = self.seats()
        if not self.addressed:
            seats = [seat for seat in seats if seat.bot_id == self.via.default_bot] or seats
        if not seats:
            self.answer("no_bots_here")
        elif len(seats) > 1 and not self.addressed:
            self.answer("name_a_bot", command=self.name, bot=seats[0].member.name)
            return []
        return seats

    def allowed(self, seat: Seat) -> bool:
        if refused := not_allowed(seat.bot, self.sender):
            self.answer("command_not_allowed", bot=seat.member.name)
        return not refused


def all_seats(group_id: str) -> list[Seat]:
    return list(active_seats().filter(group_id=group_id).order_by("id"))
