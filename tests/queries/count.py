"""A program that prints how many queries each hot path makes, in a stopped server's folder: TOKEN GROUP."""

import json
import secrets
import sys

import django

django.setup()

from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from gonggong.chat.events import render_events  # noqa: E402
from gonggong.groups.log import events_after  # noqa: E402
from gonggong.site import worker  # noqa: E402, F401 - it gives Celery its broker in memory

token, group = sys.argv[1:]
client, counts = Client(headers={"Authorization": f"Bearer {token}"}), {}


def count(name, work):
    with CaptureQueriesContext(connection) as queries:
        work()
    counts[name] = len(queries)


def get(route):
    assert client.get(f"/api/v1{route}").status_code == 200


def send(text):
    body = {"text": text, "client_id": secrets.token_hex(8)}
    assert client.post(f"/api/v1/groups/{group}/messages", body, "application/json").status_code == 201


count("open a group", lambda: get(f"/groups/{group}/messages"))
count("list its runs", lambda: get(f"/groups/{group}/runs"))
count("list groups", lambda: get("/groups"))
count("replay events", lambda: render_events(events_after(group, 0, 1000)))
count("send", lambda: send("sample"))
count("request a run", lambda: send("@dev sample"))
print(json.dumps(counts))
