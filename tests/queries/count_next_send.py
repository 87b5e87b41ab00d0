"""A program that prints how many queries choosing the only chat's next send makes, in a stopped server's folder."""

import django

django.setup()

from django.db import connection  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from gonggong.bridges.models import Chat  # noqa: E402
from gonggong.bridges.outbox import follower, planning  # noqa: E402

chat = Chat.objects.get()
follower.follow_all(chat.connection_id)
with CaptureQueriesContext(connection) as queries:
    assert isinstance(planning.next_job(chat.id), planning.Job)
print(len(queries))
