import json
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from tests.harness.commands import contents, operate
from tests.harness.server import Server

pytestmark = pytest.mark.one_process

MANIFEST = "gonggong-backup.json"


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    """A backup from a server with a live run, a queued one, and files being sent and recalled all the while."""
    folder = tmp_path_factory.mktemp("backups")
    with Server(folder / "old") as server, ThreadPoolExecutor() as threads:
        admin = server.set_up()
        admin.patch("/parameters", messages_per_minute=100_000)
        group, busy = admin.create_group(), admin.create_group()
        admin.add_bot(group, "dev")
        kept = admin.upload(group, "说明.txt", b"sample file")["id"]
        admin.send(group, "部署说明", attachments=[kept])
        live = admin.ask(group, f"@dev [[wait {folder / 'gate'}]]")
        admin.reach(live, "running")
        queued = admin.ask(group, "@dev [[say next]]")
        done = threading.Event()

        def churn():
            sent = []
            while not done.wait(0.05):
                sent.append(admin.send(busy, "file", attachments=[admin.upload(busy, "a", b"passing")["id"]]))
                if len(sent) > 2:
                    admin.post(f"/messages/{sent.pop(0)['id']}/recall")

        churning = threads.submit(churn)
        try:
            output = operate(server, "backup", folder)
        finally:
            done.set()
        churning.result()
        (file,) = folder.glob("*.zip")
        admin.send(group, "after the backup")
        refusal = operate(server, "restore", file, "--replace", status=1)
    return SimpleNamespace(**locals())


def test_a_live_backup_comes_back_whole_in_another_folder(taken, tmp_path):
    assert stat.S_IMODE(taken.file.stat().st_mode) == 0o600
    assert "Left out:\n  workspaces/" in taken.output
    assert "Warning" not in taken.output
    new = Server(tmp_path)
    (new.data / "machine.toml").unlink()

    output = operate(new, "restore", taken.file)

    assert "holds no workspaces" in output
    assert output.endswith(f"gonggong serve --data {new.data}\n")
    for name in ("machine.toml", "server/secret-key"):
        assert (new.data / name).read_text() == (taken.server.data / name).read_text()
        assert stat.S_IMODE((new.data / name).stat().st_mode) == 0o600
    shutil.copytree(taken.server.data / "workspaces", new.data / "workspaces")
    with new:
        admin = new.client(taken.admin.token)
        assert admin.http.get(f"/attachments/{taken.kept}").content == b"sample file"
        assert [len(admin.all("/search", q=words)) for words in ("部署", "after the backup")] == [1, 0]
        passing = [file for message in admin.all(f"/groups/{taken.busy}/messages") for file in message["attachments"]]
        assert {admin.http.get(f"/attachments/{file}").content for file in passing} == {b"passing"}
        ended = [(run["state"], run["reason"]) for run in map(admin.run, (taken.live, taken.queued))]
        assert ended == [("failed", "restored"), ("voided", "restored")]
        assert admin.finish(admin.post(f"/runs/{taken.queued}/retry")["id"])["reply"] == "next"


def test_a_folder_in_use_is_replaced_only_when_told_and_is_kept(taken):
    server = taken.server
    assert "is already using" in taken.refusal
    before = contents(server.data)
    assert "--replace" in operate(server, "restore", taken.file, status=1)
    assert contents(server.data) == before

    operate(server, "restore", taken.file, "--replace")

    (replaced,) = server.data.glob("server/replaced-*")
    after, database = contents(server.data), "server/gonggong.sqlite3"
    assert (
        contents(replaced).items() == {n: d for n, d in before.items() if n.startswith(("server", "machine"))}.items()
    )
    assert after[database] != before[database]
    assert {name: digest for name, digest in before.items() if name.startswith("workspaces")}.items() <= after.items()


def _rewritten(source, target, members=(), **changes):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        manifest = json.loads(old.read(MANIFEST))
        manifest |= {
            field: manifest[field] + more if isinstance(more, list) else more for field, more in changes.items()
        }
        for name, content in ({name: old.read(name) for name in old.namelist()} | dict(members)).items():
            new.writestr(name, json.dumps(manifest) if name == MANIFEST else content)


def _foreign(source, target):
    with ZipFile(target, "w") as archive:
        archive.writestr("notes.txt", "sample")


FAULTS = {
    "cut short": (lambda a, b: b.write_bytes(a.read_bytes()[:-200]), "is damaged"),
    "a changed byte": (lambda a, b: b.write_bytes(a.read_bytes().replace(b"sample file", b"simple file")), "CRC"),
    "another zip": (_foreign, "is not a gonggong backup"),
    "a stray path": (lambda a, b: _rewritten(a, b, {"../stray": "x"}, files=["../stray"]), "not a backup that"),
    "a bad database": (lambda a, b: _rewritten(a, b, {"database": "x" * 5000}), "The database in"),
    "newer": (lambda a, b: _rewritten(a, b, migrations=[["runs", "9999_sample"]]), "newer gonggong"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_archive_changes_nothing(taken, tmp_path, fault):
    spoil, complaint = FAULTS[fault]
    spoil(taken.file, tmp_path / "bad.zip")
    before = contents(taken.server.folder), set(taken.server.data.glob("server/*"))

    output = operate(taken.server, "restore", tmp_path / "bad.zip", "--replace", status=1)

    assert complaint in output
    assert "Nothing was changed" in output
    assert (contents(taken.server.folder), set(taken.server.data.glob("server/*"))) == before


def test_a_backup_overwrites_nothing_and_needs_a_server(taken, tmp_path):
    assert "already exists" in operate(taken.server, "backup", taken.file, status=1)
    assert "There is no folder" in operate(taken.server, "backup", f"{tmp_path}/absent/", status=1)
    assert "holds no gonggong server" in operate(taken.server, "backup", "--data", tmp_path / "absent", status=1)
    assert not any(tmp_path.iterdir())
