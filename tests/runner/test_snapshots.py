"""What a run's diff holds, in repositories of every shape."""

import json
import os
import shutil

import pytest

from gonggong.protocol.base import Problem
from gonggong.protocol.calls import UndoRun
from gonggong.protocol.changes import MAX_FILES, MAX_PATCH, MAX_PATCHES
from gonggong.runner.changes.git import LARGEST_FILE
from gonggong.runner.changes.ledger import Ledger
from tests.runner.machine import until
from tests.runner.project import Diff, Project, lines

TOKEN = "ghp_" + "aB3dE6gH9" * 4


async def test_a_diff_holds_only_what_the_run_did_and_leaves_git_as_it_was(project):
    project.commit({"a.txt": lines(9), "gone.txt": "gone\n", "staged.txt": "1\n", ".gitignore": "*.log\n"})
    project.write({"a.txt": "stashed\n"})
    project.git("stash")
    project.write({"staged.txt": "2\n"})
    project.git("add", "staged.txt")
    project.write({"a.txt": lines(9, n1="person"), "notes.txt": "mine\n"})

    def git_state():
        return (project.folder / ".git/index").read_bytes(), project.git("log", "--all"), project.git("stash", "list")

    before, files_before = git_state(), project.state()
    edits = {"a.txt": lines(9, n1="person", n9="bot"), "gone.txt": None, "pic.png": b"\x89PNG\0", "new.txt": "1\n2"}
    diff = await project.run(edits | {"out.log": "x", ".gonggong/attachments/f1/a.txt": "x"})

    assert diff.statuses == {"a.txt": "modified", "gone.txt": "deleted", "new.txt": "added", "pic.png": "added"}
    assert (diff.summary.files, diff.summary.added, diff.summary.removed, diff.summary.late) == (4, 3, 2, False)
    assert diff.files["a.txt"].patch.endswith(" line 8\n-line 9\n+bot\n")
    assert (diff.files["pic.png"].binary, diff.files["pic.png"].patch) == (True, "")
    assert git_state() == before

    project.git("gc", "--prune=now")
    assert await project.undo(diff) == []
    assert project.state().keys() - files_before.keys() == {"out.log", ".gonggong/attachments/f1/a.txt"}
    assert files_before.items() <= project.state().items()


async def test_commits_count_and_undo_leaves_them_in_history(project):
    diff = await project.run(lambda: project.commit({"a.txt": "a\n"}))
    head = project.git("rev-parse", "HEAD")
    assert diff.statuses == {"a.txt": "added"}
    assert await project.undo(diff) == []
    assert (project.state(), project.git("rev-parse", "HEAD")) == ({}, head)


async def test_a_linked_worktree_and_a_subfolder_see_only_themselves(project, tmp_path):
    project.commit({"[app]/a.txt": "a\n", "p/a.txt": "a\n"})
    project.git("worktree", "add", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked" / "[app]", project.data)
    diff = await linked.run({"a.txt": "b\n", "../p/a.txt": "b\n"})
    assert diff.statuses == {"a.txt": "modified"}
    assert "\n--- a/a.txt\n" in diff.files["a.txt"].patch
    assert await linked.undo(diff) == []
    assert (linked.text("a.txt"), linked.text("../p/a.txt")) == ("a\n", "b\n")


async def test_a_folder_that_its_repository_ignores_has_no_diff(project):
    project.commit({".gitignore": "scratch/\n"})
    diff = await Project(project.folder / "scratch", project.data).run({"a.txt": "a"})
    assert diff.summary.state == "no_repository"


async def test_nested_repositories_are_left_out(project):
    for name in ("linked", "loose", "unborn"):
        nested = Project(project.folder / name, project.data)
        nested.git("init")
        nested.write({"a.txt": "a\n"}) if name == "unborn" else nested.commit({"a.txt": "a\n"})
    project.git("add", "linked")

    def work():
        project.write({"linked/a.txt": "b\n", "unborn/a.txt": "b\n", "top.txt": "top\n"})
        shutil.rmtree(project.folder / "loose/.git")

    assert (await project.run(work)).statuses == {"top.txt": "added"}


async def test_a_changed_ignore_rule_neither_adds_nor_deletes_files(project):
    project.commit({".gitignore": ".env\nbuild/\n", ".env": "private\n", "build/out": "x", "notes.txt": "n\n"})
    project.write({"draft.txt": "d\n"})
    before = project.state()
    diff = await project.run({".gitignore": "*.txt\n"})
    assert diff.statuses == {".gitignore": "modified"}
    assert await project.undo(diff) == []
    assert project.state() == before


async def test_edits_that_git_overlooks_are_seen_even_during_a_merge(project):
    project.commit({"assumed": "1\n", "skipped": "1\n", "sparse": "1\n", "both": "1\n"})
    project.git("switch", "-c", "other")
    project.commit({"both": "other\n"})
    project.git("switch", "main")
    project.commit({"both": "main\n"})
    project.git("merge", "other", check=False)
    project.git("update-index", "--assume-unchanged", "assumed")
    project.git("update-index", "--skip-worktree", "skipped", "sparse")
    project.write({"sparse": None, "skipped": "mine\n"})
    before = project.state()

    diff = await project.run({"assumed": "2\n", "skipped": "2\n", "both": "2\n"})
    assert diff.statuses == dict.fromkeys(["assumed", "both", "skipped"], "modified")
    assert await project.undo(diff) == []
    assert project.state() == before
    assert "sparse" not in [file.path for file in (await project.changes()).files]


@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
async def test_the_repositorys_settings_do_not_change_the_result(project, autocrlf):
    settings = {"core.autocrlf": autocrlf, "color.ui": "always", "core.quotepath": "true", "diff.noprefix": "true"}
    settings |= {"diff.external": "false", "diff.up.textconv": "rev", "status.showUntrackedFiles": "no"}
    for name, value in settings.items():
        project.git("config", name, value)
    windows = lines(9).replace("\n", "\r\n")
    project.commit({".gitattributes": "*.md diff=up\n*.txt -diff\n", "说明.md": lines(9), "crlf.txt": windows})
    project.git("config", "core.safecrlf", "true")
    before = project.state()

    diff = await project.run({"说明.md": lines(9, n9="新"), "crlf.txt": windows.replace("line 1", "x"), "new": "n\n"})
    assert [(file.added, file.removed) for file in diff.files.values()] == [(1, 1), (1, 0), (1, 1)]
    assert diff.files["说明.md"].patch.endswith(
        "--- a/说明.md\n+++ b/说明.md\n@@ -6,4 +6,4 @@ line 5\n line 6\n line 7\n line 8\n-line 9\n+新\n"
    )
    assert await project.undo(diff) == []
    assert project.state() == before


async def test_odd_names_and_a_changed_type_keep_their_own_patches(project):
    project.commit({"a link": "text\n"})
    before, names = project.state(), ["b\ttab\nline", ":(top)c*", '-d"', os.fsdecode(b"e\xd6\xd0")]

    def work():
        project.write({"a link": None} | {name: f"diff --git {number}\n" for number, name in enumerate(names)})
        (project.folder / "a link").symlink_to("nowhere")

    diff = await project.run(work)
    assert "+nowhere" in diff.files["a link"].patch
    for number, name in enumerate([*names[:3], "e\ufffd\ufffd"]):
        assert diff.files[name].patch.endswith(f"+diff --git {number}\n")
    assert await project.undo(diff) == []
    assert project.state() == before


async def test_a_large_diff_is_cut_says_so_and_comes_in_small_parts(project):
    large = {f"a{number:02}": f"{number}汉字\x01" * 10 + ("\n" + "汉\x01" * 40) * 2000 for number in range(25)}
    diff = await project.run(large | {f"b{number}": "b\n" for number in range(MAX_FILES)})
    assert (diff.summary.files, diff.summary.added) == (MAX_FILES + 25, MAX_FILES + 25 * 2001)
    assert len(diff.files) == MAX_FILES
    assert all(file.truncated and len(file.patch) <= MAX_PATCH for file in diff.files.values())
    assert diff.files["a00"].patch.endswith("汉\x01\n")
    assert MAX_PATCHES * 0.9 < sum(len(file.patch) for file in diff.files.values()) <= MAX_PATCHES
    assert max(len(json.dumps(part.model_dump())) for part in diff.parts) < 0.75 * 2**20


async def test_a_secret_is_masked_wherever_the_cut_falls(project):
    diff = await project.run(
        {f"a{shift}": "x" * (MAX_PATCH - shift) + f" {TOKEN} {'y' * 200}" for shift in range(100, 200, 10)}
    )
    assert {file.truncated for file in diff.files.values()} == {True}
    assert not any("ghp_" in file.patch for file in diff.files.values())
    assert TOKEN not in (await project.run({"b": TOKEN})).files["b"].patch


async def test_a_huge_file_is_named_but_not_kept(project):
    def grow(size):
        return lambda: project.write({"huge": ""}) or os.truncate(project.folder / "huge", size)

    made = await project.run(grow(LARGEST_FILE + 1))
    assert (made.statuses, made.files["huge"].truncated, made.files["huge"].patch) == ({"huge": "added"}, True, "")
    assert (await project.run({})).statuses == {}
    assert await project.undo(made) == []
    assert project.state() == {}

    grow(LARGEST_FILE + 1)()
    assert await project.undo(await project.run(grow(LARGEST_FILE + 2))) == ["huge"]


async def test_a_broken_repository_fails_the_diff_and_frees_the_directory(project):
    assert (await project.run(lambda: shutil.rmtree(project.folder / ".git"))).summary.state == "failed"
    assert (await project.run({})).summary.state == "no_repository"


@pytest.mark.parametrize("tree_written", [True, False])
async def test_a_run_that_the_machine_died_in_gets_a_late_diff(machine, project, tree_written):
    project.commit({"a.txt": "a\n"})
    project.write({"draft.txt": "mine\n"})
    before, ledger = project.state(), Ledger(machine.data / "changes")
    opened = ledger.begin("killed", project.folder)
    if tree_written:
        ledger.keep_before(*opened)
    project.write({"a.txt": "half done\n"})

    await machine.restart()
    await machine.run("[[touch next.txt]]", workspace=project.workspace)
    await machine.restart()
    diff = Diff(machine.reports, "killed")
    assert (diff.statuses, diff.summary.late, len(diff.parts)) == ({"a.txt": "modified"}, True, 1)
    assert (await machine.runner.answer(UndoRun(workspace=project.workspace, run="killed"))).conflicts == []
    project.write({"next.txt": None})
    assert project.state() == before


async def test_snapshots_are_pruned_after_30_days(project):
    old, young = await project.run({"old": "1"}), await project.run({"young": "2"})
    for diff, days in [(old, 30.1), (young, 29.9)]:
        file = project.data / "changes" / "records" / f"{diff.run}.json"
        record = json.loads(file.read_text())
        file.write_text(json.dumps(record | {"began": record["began"] - days * 86400}))
    await project.tracker.start()
    await until(lambda: len(list(file.parent.iterdir())) == 1)

    assert len(project.git("for-each-ref").splitlines()) == 2
    with pytest.raises(Problem, match="snapshot_gone"):
        await project.undo(old)
    assert await project.undo(young) == []


async def test_standing_changes_against_head_and_the_base_branch(project):
    project.commit({"a": "a\n"})
    project.git("switch", "-c", "topic")
    project.commit({"committed": "c\n"})
    project.git("switch", "main")
    project.commit({"later on main": "m\n"})
    project.git("switch", "topic")
    project.write({"untracked": "u\n"})

    head, base = await project.changes("head"), await project.changes("base")
    assert ([file.path for file in head.files], head.base) == (["untracked"], "")
    assert ([file.path for file in base.files], base.base) == (["committed", "untracked"], "main")
