"""What a release promises, kept in `released/VERSION/`. `make release` writes that folder for this version."""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness.migrated import DATABASE
from tests.promises.sample import lived_in

RELEASED = Path(__file__).with_name("released")
# The first two live for moments, a scaled-out server writes the third, and QQ the fourth.
OTHER_ROWS = """
from django.conf import settings
from django.db import connection

run = Run.objects.first()
Errand.objects.create(message=run.trigger, seat=run.seat)
PendingOrder.objects.create(machine=Machine.objects.get(kind="bound"), body={"type": "stop_run", "run": run.id})
Installation.objects.create(fingerprint=settings.FINGERPRINT, folder="/srv/sample")
Chat.objects.first().speakers.add(Identity.objects.first())
connection.cursor().execute("VACUUM")
"""


def described():
    with TemporaryDirectory() as data:
        env = os.environ | {"DJANGO_SETTINGS_MODULE": "gonggong.site.settings", "GONGGONG_DATA": data}
        return json.loads(subprocess.check_output([sys.executable, Path(__file__).with_name("describe.py")], env=env))


def fields_of(events):
    """The fields that every event of a type had."""
    fields = {}
    for event in events:
        had = {*event, *(f"data.{name}" for name in event["data"])}
        fields[event["type"]] = sorted(had.intersection(fields.get(event["type"], had)))
    return fields


def manage(server, *words):
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", *words]
    subprocess.run(command, env=server.django_env, check=True)


def rows_of(data):
    with closing(sqlite3.connect(data / DATABASE)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


def answers_of(owner, ids):
    """What the owner reads of the past, by route."""
    lists = ["messages", "runs", "members", "schedules", "incoming-webhooks", "outgoing-webhooks"]
    routes = [f"/groups/{ids['group']}/{part}" for part in lists]
    routes += [f"/runs/{ids['run']}/{part}" for part in ("steps", "approvals", "questions", "diff")]
    routes += [f"/bots/{ids['bot']}/grants", "/me", "/me/identities", "/routes", "/parameters", "/search?q=answer"]
    answers = {route: owner.http.get(route).raise_for_status().json() for route in routes}
    del answers[routes[0]]["seq"]  # the head of the log, which every start moves
    return answers


def nameless(entry):
    """Less what names this computer's paths, and git's sample hooks."""
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if entry.name.endswith((".sample", "/machine.toml", "/tools")) else entry


def record():
    (folder := RELEASED / version("gonggong")).mkdir(parents=True, exist_ok=True)
    files = described()
    with TemporaryDirectory(prefix="gonggong-sample-") as scratch:
        with lived_in(scratch, head_start=False) as (server, team, events):
            server.admin.patch(f"/machines/{server.admin.machine()['id']}", name="sample-server")
            files["events"] = fields_of(events)
            files["data"] = {"token": team.owner.token, "ids": team.ids, "answers": answers_of(team.owner, team.ids)}
        manage(server, "shell", "--command", OTHER_ROWS)
        rows = rows_of(server.data)
        unused = ("auth_", "axes_", "search_index", "sqlite_")  # libraries' tables, some of which stay empty
        if empty := [table for table, count in rows.items() if not count and not table.startswith(unused)]:
            sys.exit(f"sample.py leaves no row in {', '.join(empty)}")
        with tarfile.open(folder / "data.tar.xz", "w:xz") as archive:
            archive.add(server.data, "data", filter=nameless)
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    record()
