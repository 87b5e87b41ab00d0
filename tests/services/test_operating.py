"""Backup, restore, the doctor and metrics, on PostgreSQL and Redis with a shared folder."""

import shutil
from zipfile import ZipFile

import httpx
import pytest

from tests.harness import services
from tests.harness.commands import contents, operate
from tests.harness.server import Server


def scaled(folder):
    return Server(folder, env={"GONGGONG_SHARED": str(folder / "shared"), "GONGGONG_METRICS_TOKEN": "sample-token"})


def texts(server):
    return {text for (text,) in server.sql("SELECT text FROM groups_message")}


@pytest.mark.timeout(400)  # it starts a dozen processes
def test_a_live_backup_comes_back_whole_or_not_at_all(tmp_path):
    file, cut = tmp_path / "backup.zip", tmp_path / "cut.zip"
    with scaled(tmp_path / "old") as old:
        admin = old.set_up()
        group = admin.create_group()
        admin.add_bot(group, "dev")
        attachment = admin.upload(group, "notes.txt", b"sample file")["id"]
        admin.send(group, "部署说明", attachments=[attachment])
        admin.finish(admin.ask(group, "@dev [[say hello]]"))
        operate(old, "backup", file)
        admin.send(group, "after the backup")

        # The run was the worker's, and the web process counts it.
        metrics = httpx.get(f"{old.url}/metrics", headers={"Authorization": "Bearer sample-token"}, trust_env=False)
        assert 'gonggong_runs{state="completed"} 1.0' in metrics.text
        assert 'gonggong_machines_online{kind="hosted"} 1.0' in metrics.text
        report = operate(old, "doctor", "--deep")
        assert all(each in report for each in ("PostgreSQL answers", "Redis answers", "is online", "All 1 are there"))
        assert "other connections" in operate(old, "restore", file, "--data", tmp_path / "another", status=1)

    new = scaled(tmp_path / "new")
    new.env["GONGGONG_DATABASE_URL"] = services.new_database(new.database_url)  # its own has tables already
    (new.data / "machine.toml").unlink()
    assert f"gonggong worker --data {new.data}" in operate(new, "restore", file)
    shutil.copytree(old.data / "workspaces", new.data / "workspaces")
    with new:
        again = new.client(admin.token)
        assert again.http.get(f"/attachments/{attachment}").content == b"sample file"
        assert [len(again.all("/search", q=words)) for words in ("部署", "after the backup")] == [1, 0]
        assert again.finish(again.ask(group, "@dev [[say back]]"))["reply"] == "back"
    mismatched = {"GONGGONG_SHARED": str(tmp_path / "stranger")}
    (tmp_path / "stranger").mkdir(0o700)
    (tmp_path / "stranger/secret-key").write_text("another key")
    assert "does not belong" in operate(new, "backup", status=1, env=mismatched)

    with ZipFile(file) as whole, ZipFile(cut, "w") as spoilt:
        for name in whole.namelist():
            spoilt.writestr(name, whole.read(name)[: -300 if name == "database" else None])
    old.sql("CREATE TABLE from_a_later_version (message varchar(32) REFERENCES groups_message (id))")
    before = contents(old.folder)
    assert "--replace" in operate(old, "restore", file, status=1)
    assert "pg_restore failed" in operate(old, "restore", cut, "--replace", status=1)
    assert (contents(old.folder), "after the backup" in texts(old)) == (before, True)

    operate(old, "restore", file, "--replace")

    assert ("部署说明" in texts(old), "after the backup" in texts(old)) == (True, False)
    assert old.sql("SELECT to_regclass('from_a_later_version')") == [(None,)]
    assert list(old.folder.glob("shared/replaced-*/database.pgdump"))

    old.sql("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '9999_sample', now())")
    assert "newer version of gonggong" in operate(old, "worker", status=1)
    alone = {"GONGGONG_DATABASE_URL": "", "GONGGONG_REDIS_URL": ""}
    assert "This backup is of PostgreSQL" in operate(old, "restore", file, "--replace", status=1, env=alone)


def test_the_doctor_names_services_that_are_down_without_their_passwords(tmp_path):
    with services.Redis() as redis:
        pass
    stopped = f"postgresql://gonggong:{services.PASSWORD}@127.0.0.1:{redis.port}/gonggong"
    server = Server(tmp_path, env={"GONGGONG_DATABASE_URL": stopped, "GONGGONG_REDIS_URL": redis.url})

    output = operate(server, "doctor", status=1)

    assert "Fix: Start PostgreSQL" in output
    assert "Fix: Start Redis" in output
    assert services.PASSWORD not in output
