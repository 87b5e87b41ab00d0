"""Diffs and undo around the runs of a real agent."""

import asyncio
import threading

import pytest

from gonggong.protocol.base import Problem
from gonggong.protocol.calls import ListFolder, ReadChanges, ReadFile
from gonggong.runner.changes import ledger
from tests.runner.machine import EMPTY, until
from tests.runner.project import Project, begin_in, diff_of, lines, undo


async def test_a_diff_comes_before_the_end_however_the_run_ends(machine):
    completed = await machine.run("[[touch cold.txt]]")
    warm = await machine.run("[[touch warm.txt]]", session=completed.session)
    failed = await machine.run("[[touch failed.txt]] [[crash 1 oops]]", session=completed.session)
    stopped = machine.begin("[[touch stopped.txt]] [[say begun]] [[sleep 60]]")
    await until(lambda: stopped.reply)
    await stopped.stop()

    for card, name in [(completed, "cold"), (warm, "warm"), (failed, "failed"), (stopped, "stopped")]:
        assert diff_of(card).statuses == {f"{name}.txt": "added"}
        assert machine.reports.index(diff_of(card).parts[-1]) < machine.reports.index(card.reports[-1])
    assert await undo(failed) == []

    folder = await machine.runner.answer(ListFolder(workspace=EMPTY))
    changes = await machine.runner.answer(ReadChanges(workspace=EMPTY, against="head"))
    assert [entry.name for entry in folder.entries] == ["cold.txt", "stopped.txt", "warm.txt"]
    assert [file.path for file in changes.files] == ["cold.txt", "stopped.txt", "warm.txt"]
    assert (await machine.runner.answer(ReadFile(workspace=EMPTY, path="cold.txt"))).size == 0


async def test_a_chinese_rename_is_shown_and_undone(machine, project):
    project.commit({"文档/说明.md": "第一行\n" + lines(9)})
    before = project.state()
    card = await begin_in(machine, project)
    project.git("mv", "文档/说明.md", "文档/新 说明.md")
    await card.end()

    [file] = diff_of(card).files.values()
    assert (file.status, file.old_path, file.path) == ("renamed", "文档/说明.md", "文档/新 说明.md")
    assert "rename to 文档/新 说明.md" in file.patch
    assert await undo(card) == []
    assert project.state() == before


async def test_undo_from_a_subfolder_never_eats_a_persons_edits(machine, project):
    project.commit({"app/a.py": lines(9), "app/b.py": "b\n", "README.md": "read me\n"})
    card = await begin_in(machine, Project(project.folder / "app", project.data))
    project.write({"app/a.py": lines(9, n1="bot"), "app/b.py": "bot\n"})
    await card.end()

    project.write({"app/a.py": lines(9, n1="person"), "README.md": "person\n"})
    edited = project.state()
    assert await undo(card) == ["a.py"]
    assert project.state() == edited

    project.write({"app/a.py": lines(9, n1="bot", n9="person")})
    assert await undo(card) == []
    assert [project.text(name) for name in ("app/a.py", "app/b.py")] == [lines(9, n9="person"), "b\n"]
    assert project.text("README.md") == "person\n"


async def test_seats_on_nested_directories_take_turns_and_undo_stays_away(machine, project):
    project.commit({"app/a.py": "a\n"})
    inner = Project(project.folder / "app", project.data)
    earlier = await machine.run("[[touch earlier.txt]]", workspace=inner.workspace, seat="inner")
    first = await begin_in(machine, project, "[[touch app/first.txt]]")
    with pytest.raises(Problem, match="workspace_busy"):
        await undo(earlier)

    given_up = machine.begin("[[touch never.txt]]", workspace=project.workspace, seat="third")
    second = machine.begin("[[touch second.txt]]", workspace=inner.workspace, seat="inner", session=earlier.session)
    assert (await machine.run("elsewhere", seat="other")).outcome == "completed"
    assert (await given_up.stop()).outcome == "stopped"
    assert second.reports == []
    await first.end()
    await second.ended()

    assert diff_of(first).statuses == {"app/first.txt": "added"}
    assert diff_of(second).statuses == {"second.txt": "added"}
    assert await undo(earlier) == []


async def test_a_run_waits_for_an_undo_even_if_its_caller_gave_up(machine, monkeypatch):
    first = await machine.run("[[touch first.txt]]")
    begun, go_on, reverse = threading.Event(), threading.Event(), ledger.reverse
    monkeypatch.setattr(ledger, "reverse", lambda *given: begun.set() or (go_on.wait(60) and reverse(*given)))
    undoing = asyncio.create_task(undo(first))
    await until(begun.is_set)
    undoing.cancel()

    second = machine.begin("[[touch second.txt]]", session=first.session)
    await asyncio.sleep(0.2)
    assert second.reports == []
    go_on.set()
    await second.ended()
    assert diff_of(second).statuses == {"second.txt": "added"}
    assert not (machine.folder / "first.txt").exists()


async def test_a_plain_directory_has_no_diff(machine, plain):
    card = await machine.run("[[touch a.txt]]", workspace=plain.workspace)
    assert (card.outcome, diff_of(card).summary.state) == ("completed", "no_repository")
    assert (await plain.changes()).summary.state == "no_repository"
    with pytest.raises(Problem, match="snapshot_gone"):
        await undo(card)
    assert [path.name for path in plain.folder.iterdir()] == ["a.txt"]
