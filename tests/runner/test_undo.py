"""Undo takes out what one run did, or does nothing."""

import random
import shutil

import pytest

from tests.runner.project import lines


async def test_any_run_can_be_undone_and_a_repeat_changes_nothing(project):
    project.commit({"a": lines(9)})
    first = await project.run({"a": lines(9, n1="first")})
    await project.run({"a": lines(9, n1="first", n9="second")})
    assert await project.undo(first) == []
    assert project.text("a") == lines(9, n9="second")

    project.write({"a": lines(9, n1="first")})
    assert await project.undo(first) == []
    assert project.text("a") == lines(9, n1="first")


async def test_a_later_edit_follows_a_rename_back(project):
    project.commit({"old": lines(20)})
    diff = await project.run({"old": None, "folder/new": lines(20, n1="bot")})
    project.write({"folder/new": lines(20, n1="bot", n20="person")})
    assert await project.undo(diff) == []
    assert project.text("old") == lines(20, n20="person")
    assert not (project.folder / "folder").exists()


async def test_permissions_and_swapped_files_and_folders_come_back(project):
    project.write({"private": "1\n", "script": "1\n", "file": "file\n", "folder/inner": "inner\n"})
    (project.folder / "private").chmod(0o600)
    (project.folder / "script").chmod(0o755)
    before = project.state()

    def work():
        (project.folder / "script").chmod(0o644)
        shutil.rmtree(project.folder / "folder")
        project.write({"private": "2\n", "file": None, "file/deep/inner": "x\n", "folder": "y\n"})

    assert await project.undo(await project.run(work)) == []
    assert project.state() == before


@pytest.mark.parametrize(
    ("by_run", "later", "conflict"),
    [
        ({"new": "bot\n"}, {"new": "bot\nperson\n"}, "new"),
        ({"a": "bot\n"}, {"a": None}, "a"),
        ({"a": None}, {"a": "person\n"}, "a"),
        ({"a": None}, {"a": "person\n", ".gitignore": "a\n"}, "a"),
        ({"a": None}, {"a/kept.log": "person\n", ".gitignore": "*.log\n"}, "a"),
        ({"pic": b"\0bot"}, {"pic": b"\0person"}, "pic"),
    ],
)
async def test_a_conflict_changes_nothing(project, by_run, later, conflict):
    project.write({"a": "a\n", "pic": b"\0pic"})
    diff = await project.run(by_run | {"other": "other\n"})
    project.write(later)
    edited = project.state()
    assert await project.undo(diff) == [conflict]
    assert project.state() == edited


async def test_undo_never_writes_through_a_symlink(project, tmp_path):
    project.write({"folder/a": "a\n"})
    diff = await project.run(lambda: shutil.rmtree(project.folder / "folder"))
    (tmp_path / "outside").mkdir()
    (project.folder / "folder").symlink_to(tmp_path / "outside")
    assert await project.undo(diff) == ["folder/a"]
    assert not any((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("seed", range(12))
async def test_undo_restores_the_tree_and_keeps_unrelated_edits(project, seed):
    chance = random.Random(seed)
    names = [f"{folder}{name}" for folder in ("", "src/", "文档/深 处/") for name in ("a.py", "说明.md", "b c")]
    ending = {name: chance.choice(["\n", "\r\n"]) for name in names}

    def text(name, head="", tail=""):
        return ending[name].join([head, *(f"{stem[name]}{number}" for number in range(12)), tail])

    stem = {name: chance.random() for name in names}
    project.commit({name: text(name) for name in chance.sample(names, 5)})
    project.write({name: text(name) for name in chance.sample(names, 3)})
    expected = {name: content for name, (content, _) in project.state().items()}

    by_run, later = {}, {}
    for name in names:
        action = chance.choice(
            ["edit", "delete", "rename", "binary", "leave"] if name in expected else ["add", "leave"]
        )
        now_at = f"{name}.moved/file" if action == "rename" else name
        if action in ("delete", "rename"):
            by_run[name] = None
        if action in ("edit", "rename", "add", "binary"):
            by_run[now_at] = chance.randbytes(50) if action == "binary" else text(name, head="bot")
        if action in ("edit", "rename", "leave") and chance.random() < 0.6:
            later[now_at] = text(name, head="" if action == "leave" else "bot", tail="person")
            expected[name] = text(name, tail="person").encode()

    diff = await project.run(lambda: chance.choice([project.write, project.commit])(by_run))
    chance.choice([project.write, project.commit])(later)
    assert await project.undo(diff) == []
    assert {name: content for name, (content, _) in project.state().items()} == expected
