import asyncio
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gonggong.protocol.base import Problem, Workspace
from gonggong.protocol.calls import CheckWorkspace
from gonggong.protocol.orders import CancelWorkspace, PrepareWorkspace, ReleaseSeat
from gonggong.runner.workspaces import clone, store
from tests.runner.machine import EMPTY, is_running, until


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def cloned(url, name="c1"):
    return Workspace(id=name, kind="clone", url=str(url))


def directory(path):
    return Workspace(id="d1", kind="directory", path=str(path))


async def refusal(machine, workspace):
    try:
        await machine.runner.answer(CheckWorkspace(workspace=workspace))
    except Problem as problem:
        return problem.reason.code
    return None


def folders(machine):
    managed = machine.data / "workspaces"
    return sorted(path.name for path in [*managed.glob("[!.]*"), *managed.glob(".unfinished/*")])


@pytest.fixture
def source(tmp_path, home):
    folder = tmp_path / "我的 项目"
    folder.mkdir()
    (folder / "README.md").write_text("sample\n")
    git(folder, "init", "--initial-branch=trunk")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=Sample", "-c", "user.email=sample@example.com", "commit", "-m", "Begin")
    return folder


@pytest.fixture
async def silent_server():
    """A git server that never answers. Yields its address and the streams of its connections."""
    connections = []
    server = await asyncio.start_server(lambda *streams: connections.append(streams), "127.0.0.1", 0)
    yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/repo.git", connections
    server.close()
    for _, writer in connections:
        writer.close()


async def test_an_agent_can_commit_in_an_empty_workspace_with_no_git_identity(machine):
    ready = machine.about(EMPTY)[-1]
    assert (ready.state, ready.path, ready.branch) == ("ready", str(machine.folder), "main")
    card = await machine.allow("[[run git switch -c 功能 && git commit --allow-empty -m First]]")
    assert (card.steps[0].exit_code, card.ending.branch) == (0, "功能")
    assert git(machine.folder, "log", "--format=%an: %s") == "gonggong: First"


async def test_the_machines_git_identity_is_kept(machine, home):
    (home / ".gitconfig").write_text("[user]\nname = Sample\n")
    ready = await machine.prepare(Workspace(id="w2", kind="empty"))
    assert git(ready.path, "config", "user.name") == "Sample"


async def test_a_clone_tells_its_progress(machine, source, monkeypatch):
    monkeypatch.setattr(store, "_PROGRESS_SECONDS", 0)
    workspace = cloned(source.as_uri())
    ready = await machine.prepare(workspace)
    assert (ready.state, ready.branch) == ("ready", "trunk")
    assert (machine.data / "workspaces/c1/README.md").read_text() == "sample\n"
    progress = [report.progress for report in machine.about(workspace)[:-1]]
    assert progress == sorted(set(progress))
    assert progress[0] == 0
    assert progress[-1] >= 80


async def test_worktree_clash(machine, source):
    workspaces = {"前端": cloned(source, "c1"), "后端": cloned(source, "c2")}
    cards = []
    for bot, workspace in workspaces.items():
        machine.runner.accept(PrepareWorkspace(workspace=workspace))
        cards.append(machine.begin(f"[[write README.md {bot}]] [[pid]]", seat=bot, workspace=workspace))
    await asyncio.gather(*(card.asked() for card in cards))
    for card in cards:
        await card.decide(True)
        await card.ended()

    machine.runner.accept(ReleaseSeat(seat="前端"))
    machine.runner.accept(CancelWorkspace(workspace="c1"))
    await until(lambda: not is_running(cards[0].reply))
    await machine.restart()
    for bot, workspace in workspaces.items():
        assert (await machine.prepare(workspace)).state == "ready"
        assert (machine.data / "workspaces" / workspace.id / "README.md").read_text() == bot
    assert git(source, "status", "--porcelain") == ""


@pytest.mark.parametrize("end", ["cancel", "close"])
async def test_a_clone_cut_short_leaves_nothing(machine, silent_server, end):
    url, connections = silent_server
    workspace = cloned(url)
    machine.runner.accept(PrepareWorkspace(workspace=workspace))
    machine.runner.accept(PrepareWorkspace(workspace=workspace))
    await until(lambda: connections)
    if end == "cancel":
        machine.runner.accept(CancelWorkspace(workspace=workspace.id))
        assert (await machine.prepared(workspace)).reason.code == "clone_cancelled"
    else:
        await machine.runner.close()
        assert machine.about(workspace)[-1].state == "preparing"
    [(reader, _)] = connections
    await reader.read()  # returns only once git has gone
    assert folders(machine) == ["w1"]


async def test_a_clone_can_be_cancelled_before_it_begins(machine, source):
    machine.runner.accept(PrepareWorkspace(workspace=cloned(source)))
    machine.runner.accept(CancelWorkspace(workspace="c1"))
    assert (await machine.prepared(cloned(source))).reason.code == "clone_cancelled"
    assert folders(machine) == ["w1"]


async def test_a_silent_clone_is_given_up(machine, silent_server, monkeypatch):
    monkeypatch.setattr(clone, "SILENCE_SECONDS", 0.2)
    assert (await machine.prepare(cloned(silent_server[0]))).reason.code == "clone_stalled"


async def test_a_clone_is_repeated_after_a_crash(machine, source):
    (machine.data / "workspaces/.unfinished/c1/.git").mkdir(parents=True)
    await machine.restart()
    assert (await machine.prepare(cloned(source))).state == "ready"
    assert folders(machine) == ["c1", "w1"]


@pytest.mark.parametrize(("status", "code"), [(401, "clone_auth"), (404, "clone_not_found"), (500, "clone_failed")])
async def test_a_servers_refusal_is_readable(machine, status, code):
    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            reason = (await machine.prepare(cloned(f"http://127.0.0.1:{server.server_port}/repo.git"))).reason
        finally:
            server.shutdown()
    assert reason.code == code
    assert reason.params["detail"].startswith("fatal: ")
    assert folders(machine) == ["w1"]


async def test_a_closed_port_and_a_folder_that_is_no_repository(machine, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        failed = await machine.prepare(cloned(f"http://127.0.0.1:{unheard.getsockname()[1]}/repo.git"))
    assert failed.reason.code == "clone_unreachable"
    (tmp_path / "plain").mkdir()
    assert (await machine.prepare(cloned(tmp_path / "plain"))).reason.code == "clone_not_found"


async def test_which_addresses_may_be_cloned(machine, source, home):
    expected = {
        "https://example.com/team/repo.git": None,
        "https://sample@example.com:8443/团队/re@po": None,
        "ssh://git@example.com:2222/repo.git": None,
        "git://example.com/repo.git": None,
        "git@example.com:team/repo.git": None,
        str(source): None,
        "": "clone_bad_address",
        "--upload-pack=true": "clone_bad_address",
        "ext::true": "clone_bad_address",
        "ssh://-oOption=1/repo": "clone_bad_address",
        "git@-oOption=1:repo": "clone_bad_address",
        "ftp://example.com/repo": "clone_bad_address",
        "https://example.com/a\0": "clone_bad_address",
        "../repo": "clone_bad_address",
        "https://sample:secret@example.com/repo": "clone_password_in_address",
        "sample:secret@example.com:repo": "clone_password_in_address",
        str(home): "directory_too_wide",
        machine.folder.as_uri().replace("workspaces", "%77orkspaces"): "directory_overlaps_data",
    }
    assert {url: await refusal(machine, cloned(url)) for url in expected} == expected
    assert (await machine.prepare(cloned(machine.folder))).reason.code == "directory_overlaps_data"


async def test_which_directories_may_be_worked_in(machine, tmp_path, source, home):
    (tmp_path / "link").symlink_to(machine.data)
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    (home / "project").mkdir()
    expected = {
        source: None,
        home / "project": None,
        "project": "directory_not_absolute",
        "": "directory_not_absolute",
        tmp_path / "absent": "directory_not_found",
        tmp_path / "loop": "directory_not_found",
        tmp_path / "a\0": "directory_not_found",
        source / "README.md": "not_a_directory",
        "/": "directory_too_wide",
        home / "project" / "..": "directory_too_wide",
        tmp_path: "directory_overlaps_data",
        machine.folder: "directory_overlaps_data",
        tmp_path / "link": "directory_overlaps_data",
    }
    assert {path: await refusal(machine, directory(path)) for path in expected} == expected


async def test_an_id_cannot_name_another_folder(machine):
    assert (await machine.prepare(Workspace(id="..", kind="empty"))).reason.code == "workspace_failed"


async def test_a_directory_is_checked_again_for_each_run(machine, tmp_path):
    plain = tmp_path / "plain"
    plain.mkdir()
    assert (await machine.prepare(directory(plain))).branch == ""
    first = await machine.run("[[pid]]")
    same = {"workspace": directory(plain), "session": first.session}
    assert (await machine.run("[[cwd]]", **same)).reply == str(plain)
    assert not any(plain.iterdir())
    plain.rmdir()
    assert (await machine.run("hello", **same)).outcome == "workspace_missing"
    plain.symlink_to(machine.data)
    assert (await machine.run("hello", **same)).outcome == "directory_overlaps_data"


async def test_an_agent_follows_a_directory_that_was_made_anew(machine, tmp_path):
    plain = tmp_path / "plain"
    plain.mkdir()
    first = await machine.run("[[pid]]", workspace=directory(plain))
    plain.rmdir()
    plain.mkdir()
    second = await machine.run("[[pid]]", workspace=directory(plain), session=first.session)
    assert (second.outcome, second.session) == ("completed", first.session)
    assert second.reply != first.reply


async def test_a_vanished_workspace_fails_the_run(machine):
    card = await machine.run("hello")
    shutil.rmtree(machine.folder)
    assert (await machine.run("hello", session=card.session)).outcome == "workspace_missing"
