import os

import pytest

from gonggong.protocol.base import Problem
from gonggong.runner.changes.browser import MAX_ENTRIES, MAX_TEXT
from tests.runner.project import Project


@pytest.fixture
def filled(project, tmp_path):
    project.commit({".gitignore": ".env*\nbuild/\n", "文档/说明.md": "\ufeff你好\n", ".env": "e", "build/out": "o"})
    project.write({".env.sample": "s", ".env.s*": "e", "nested/own": "n", "nested/.git/info/exclude": "own\n"})
    project.git("add", "--force", ".env.sample")
    project.git("init", "nested")
    (tmp_path / "outside").write_text("outside")
    links = {
        "to-env": ".env",
        "to-git": ".git",
        "to-docs": "文档",
        "out": tmp_path / "outside",
        "up": "..",
        "loop": "loop",
    }
    for name, target in links.items():
        (project.folder / name).symlink_to(target)
    os.mkfifo(project.folder / "pipe")
    return project


async def is_missing(reading):
    try:
        await reading
    except Problem as problem:
        return problem.reason.code == "file_not_found"
    return False


async def test_only_the_owner_sees_ignored_files_and_git(filled):
    members, owners = (await filled.list()).entries, (await filled.list(for_owner=True)).entries
    assert [(entry.name, entry.kind) for entry in members] == [
        *[(name, "folder") for name in ("nested", "to-docs", "文档")],
        *[(".env.sample", "file"), (".gitignore", "file"), ("loop", "link"), ("out", "link"), ("pipe", "file")],
        *[(name, "link") for name in ("to-env", "to-git", "up")],
    ]
    assert [entry.name for entry in owners if entry.ignored] == [".git", "build", ".env", ".env.s*"]

    private = [".env", "./.env", ".env/", ".env.s*", "build/out", "to-env", ".git/HEAD", ".git//HEAD", "to-git/HEAD"]
    for path in [*private, "nested/own", "nested/.git/HEAD"]:
        assert await is_missing(filled.read(path)), path
        assert (await filled.read(path, for_owner=True)).text
    for path in (".git", ".GIT", "to-git", "to-git/refs", "build", "文档/../build"):
        assert await is_missing(filled.list(path)), path


async def test_nothing_leads_outside_or_hangs(filled, tmp_path):
    for path in (
        "out",
        "up/outside",
        "../outside",
        str(tmp_path / "outside"),
        "loop",
        "pipe",
        "",
        "文档",
        "a\0",
        "x" * 999,
    ):
        assert await is_missing(filled.read(path, for_owner=True)), path
    for path in ("up", "..", "/", "pipe"):
        assert await is_missing(filled.list(path, for_owner=True)), path
    assert (await filled.read("to-docs/说明.md")).text == "你好\n"


async def test_ignore_rules_hold_in_a_plain_directory_and_from_above(plain):
    plain.write({".gitignore": ".env\n", "app/.env": "e", "app/a": "a"})
    assert [entry.name for entry in (await plain.list("app")).entries] == ["a"]
    plain.git("init")
    assert [entry.name for entry in (await Project(plain.folder / "app", plain.data).list()).entries] == ["a"]


async def test_binary_long_and_secret_files_and_a_full_folder(project):
    token = "ghp_" + "aB3dE6gH9" * 4
    project.write({"pic": b"\x89PNG\0", "long": "汉字\n" * MAX_TEXT * 2, "settings": f"token = {token}\n"})
    project.write({f"many/{number}": "" for number in range(MAX_ENTRIES + 3)})
    picture, long, many = await project.read("pic"), await project.read("long"), await project.list("many")
    assert (picture.binary, picture.size, picture.text) == (True, 5, "")
    assert (long.truncated, long.size, long.text) == (True, 14 * MAX_TEXT, "汉字\n" * (MAX_TEXT // 3))
    assert token not in (await project.read("settings")).text
    assert (len(many.entries), many.omitted) == (MAX_ENTRIES, 3)
