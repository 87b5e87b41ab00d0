import json
import subprocess

import pytest

from gonggong.protocol.base import File, Workspace
from tests.runner.machine import until


def git(folder, *arguments):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True).strip()


def written(folder):
    files = (path for path in (folder / ".gonggong").rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


async def test_files_keep_their_names_and_are_fetched_once(machine):
    names = ["季度报告（终稿） v2.xlsx", "日志.txt", "日志.txt"]
    files = [machine.server.attach(name, b"content %d" % number) for number, name in enumerate(names)]
    first = await machine.run(f"[[read {files[2].path}]]", files=files)
    await machine.run("again", files=files, session=first.session)
    assert first.steps[0].output == "content 2"
    assert written(machine.folder) == {file.path: b"content %d" % number for number, file in enumerate(files)}
    assert len(machine.server.downloads) == 3
    assert (machine.folder / ".git/info/exclude").read_text().splitlines().count(".gonggong/") == 1
    assert git(machine.folder, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "kept"),
    [("../../note.txt", "note.txt"), ("..\\..\\note.txt", "note.txt"), ("..", "file"), ("a\0\n.txt", "a__.txt")],
)
async def test_path_in_file_name(machine, name, kept):
    card = await machine.run("hello", files=[machine.server.attach(name, b"x")])
    assert (written(machine.folder), card.notices) == ({f".gonggong/attachments/f0/{kept}": b"x"}, [])


async def test_a_bad_id_a_gone_file_or_an_impossible_name_gives_a_notice_and_the_run_goes_on(machine):
    attach = machine.server.attach
    good = attach("good", b"x")
    gone = File(id="gone", name="gone.png", size=1, image_type="image/png")
    card = await machine.run("[[images]]", files=[attach("a", b"x", file_id=".."), gone, attach("n" * 300, b"x"), good])
    assert card.notices == ["attachment_unavailable", "attachment_unavailable", "attachment_not_written"]
    assert (card.outcome, card.reply, written(machine.folder)) == ("completed", "[]", {good.path: b"x"})


@pytest.mark.parametrize("link", [".gonggong", ".gonggong/attachments", ".gonggong/attachments/f0"])
async def test_nothing_is_written_through_a_linked_folder(machine, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (machine.folder / link).parent.mkdir(parents=True, exist_ok=True)
    (machine.folder / link).symlink_to(outside)
    card = await machine.run("hello", files=[machine.server.attach("note.txt", b"x")])
    assert (card.outcome, card.notices, list(outside.iterdir())) == ("completed", ["attachment_not_written"], [])


async def test_a_link_in_the_files_own_place_is_replaced(machine, tmp_path):
    (outside := tmp_path / "outside").write_text("untouched")
    file = machine.server.attach("note.txt", b"new")
    (machine.folder / file.path).parent.mkdir(parents=True)
    (machine.folder / file.path).symlink_to(outside)
    await machine.run("hello", files=[file])
    assert (outside.read_text(), written(machine.folder)) == ("untouched", {file.path: b"new"})


@pytest.mark.parametrize("place", ["repository/sub", "worktree", "worktree/sub"])
async def test_git_ignores_them_in_a_subfolder_and_in_a_linked_worktree(machine, tmp_path, place):
    git(tmp_path, "init", "repository")
    git(tmp_path / "repository", "commit", "--allow-empty", "-m", "Sample")
    git(tmp_path / "repository", "worktree", "add", "../worktree")
    (exclude := tmp_path / "repository/.git/info/exclude").write_text("*.log")
    (folder := tmp_path / place).mkdir(exist_ok=True)
    workspace = Workspace(id="w2", kind="directory", path=str(folder))
    card = await machine.run("hello", workspace=workspace, files=[machine.server.attach("note.txt", b"x")])
    assert (len(written(folder)), git(folder, "status", "--porcelain")) == (1, "")
    assert exclude.read_text() == "*.log\n.gonggong/\n"
    assert (card.ending.branch, card.ending.commit) == (
        git(folder, "branch", "--show-current"),
        git(folder, "rev-parse", "HEAD"),
    )


async def test_a_folder_that_is_no_repository_gets_its_files(machine, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    workspace = Workspace(id="w2", kind="directory", path=str(folder))
    card = await machine.run("hello", workspace=workspace, files=[machine.server.attach("note.txt", b"x")])
    assert ([path.name for path in folder.iterdir()], card.notices, card.ending.commit) == ([".gonggong"], [], "")


@pytest.mark.parametrize(("quirks", "seen"), [("", [{"type": "image/png", "size": 5}]), ("no-images", [])])
async def test_the_reduced_copy_goes_to_an_agent_that_takes_images(machine, quirks, seen):
    machine.configure(quirks)
    image = machine.server.attach("截图.jpg", b"the original", reduced=b"small")
    card = await machine.run("[[images]]", files=[image])
    assert (json.loads(card.reply), written(machine.folder)) == (seen, {image.path: b"the original"})


@pytest.mark.parametrize("steer", [False, True])
async def test_an_append_brings_its_files(machine, steer):
    machine.configure("steering")
    card = machine.begin("[[think working]] [[steered]]")
    await until(lambda: card.steps)
    image = machine.server.attach("a.png", b"original", reduced=b"small")
    card.append("a", f"[[read {image.path}]] [[images]]", files=[image], steer=steer)
    await card.ended()
    assert (card.steps[-1].output, len(json.loads(card.reply))) == ("original", 1)
