from django.db import models

from gonggong.bots.models import Seat
from gonggong.groups.models import Message
from gonggong.system.models import Record


class Errand(Record):
    """A command that waits for its machine's answer."""

    message = models.ForeignKey(Message, models.CASCADE)
    seat = models.ForeignKey(Seat, models.CASCADE)
