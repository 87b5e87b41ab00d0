import sqlite3
from contextlib import closing

import pytest

from tests.harness.commands import operate

pytestmark = pytest.mark.one_process


def query(file, *statements):
    with closing(sqlite3.connect(file)) as database, database:
        return [database.execute(statement).fetchall() for statement in statements][-1]


def test_an_older_database_is_copied_first_and_a_newer_one_is_refused(own_server):
    server, admin = own_server, own_server.admin
    group = admin.create_group()
    admin.send(group, "from before")
    server.stop()
    file, copies = server.data / "server/gonggong.sqlite3", server.data / "server/before-upgrade"
    assert not copies.exists()
    query(file, "DROP TABLE django_session", "DELETE FROM django_migrations WHERE app = 'sessions'")

    server.start()

    (copy,) = copies.iterdir()
    assert str(copy) in server.log.read_text()
    assert copy.stat().st_mode & 0o077 == 0
    sessions = "SELECT count(*) FROM sqlite_master WHERE name = 'django_session'"
    assert (query(copy, sessions), query(file, sessions)) == ([(0,)], [(1,)])
    assert ("from before",) in query(copy, "SELECT text FROM groups_message")
    assert admin.all(f"/groups/{group}/messages")[0]["text"] == "from before"

    server.stop()
    query(file, "INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '9999_sample', '2030-01-01')")
    before = file.read_bytes()
    assert "newer version of gonggong" in operate(server, "serve", "--port", "0", status=1)
    assert file.read_bytes() == before
    assert "Fix: Install that version again" in operate(server, "doctor", status=1)
