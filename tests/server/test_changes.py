"""A run's diff, the file browser and undo, through the API."""

import pytest

from tests.harness.waiting import eventually
from tests.runner.project import Project, lines


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "我的 项目", tmp_path)
    project.git("init", "--initial-branch=main")
    project.commit({"a.py": lines(9), "README.md": "readme\n", "文档/说明.md": lines(20), ".gitignore": "*.env\n"})
    return project


@pytest.fixture
def bot(owner, group, project):
    return owner.add_bot(group, "dev", workspace={"kind": "directory", "path": str(project.folder)})


@pytest.fixture
def work(owner, member, group, bot):
    """The member's run of these commands, once it has ended."""

    def work(*commands):
        return owner.finish(member.ask(group, "@dev " + "".join(f"[[run {one}]]" for one in commands)), "once")

    return work


def test_a_chinese_rename_is_shown_and_undone_by_those_who_may(server, owner, member, group, project, work):
    bystander, stranger = server.person(), server.person()
    owner.post(f"/groups/{group}/members", user=bystander.id)
    before = project.state()
    run = work("mv 文档/说明.md '文档/新 说明.md'; echo 新增 >> a.py; printf '\\0' > 图.png", "exit 3")
    assert run["diff"] == {"state": "stored", "files": 3, "added": 1, "removed": 0, "late": False}
    assert [command["exit_code"] for command in run["commands"]] == [0, 3]

    route = f"/runs/{run['id']}"
    edited, picture, renamed = bystander.all(f"{route}/diff")
    assert (edited["path"], edited["status"], edited["truncated"]) == ("a.py", "modified", False)
    assert edited["patch"].endswith("\n+新增\n")
    assert (picture["path"], picture["status"], picture["binary"]) == ("图.png", "added", True)
    assert (renamed["old_path"], renamed["path"], renamed["status"]) == ("文档/说明.md", "文档/新 说明.md", "renamed")

    assert stranger.refusal("GET", f"{route}/diff")[0] == stranger.refusal("POST", f"{route}/undo")[0] == 404
    assert bystander.refusal("POST", f"{route}/undo") == (403, "undo_not_allowed")
    assert project.state() != before
    assert member.post(f"{route}/undo")["undone_by"] == member.id
    assert project.state() == before
    assert owner.post(f"{route}/undo")["undone_by"] == member.id
    (entry,) = server.admin.all("/audit", action="run_undone", group=group)
    assert member.username in str(entry)

    told, not_again = (member.finish(member.ask(group, "@dev [[prompt]]"))["reply"] for _ in range(2))
    assert "were undone" in told
    assert "新 说明.md" in told
    assert "were undone" not in not_again


def test_undo_keeps_later_edits_and_changes_nothing_on_a_conflict(owner, group, project, work, gate):
    project.write({"new.py": lines(9, n1="bot")})
    run = work("mv new.py a.py; echo new > b.py")
    route = f"/runs/{run['id']}/undo"
    project.write({"a.py": lines(9, n1="person"), "README.md": "by a person\n"})
    edited = project.state()
    refused = owner.http.post(route)
    assert (refused.status_code, refused.json()["details"]["files"]) == (409, ["a.py"])
    assert project.state() == edited
    assert owner.run(run["id"])["undone_by"] is None

    project.write({"a.py": lines(9, n1="bot", n9="person")})
    live = owner.reach(owner.ask(group, f"@dev [[wait {gate}]]"), "running")["id"]
    assert owner.refusal("POST", route) == (409, "bot_busy")
    assert owner.refusal("POST", f"/runs/{live}/undo") == (409, "run_not_ended")
    gate.touch()
    owner.finish(live)
    owner.post(route)
    assert (project.text("a.py"), project.text("README.md")) == (lines(9, n9="person"), "by a person\n")
    assert not (project.folder / "b.py").exists()


def test_only_the_owner_browses_ignored_files_and_nobody_leaves_the_workspace(
    server, owner, member, group, bot, project, tmp_path
):
    (tmp_path / "outside").write_text("outside")
    (project.folder / "link").symlink_to(tmp_path / "outside")
    project.git("switch", "-c", "feature")
    project.commit({"committed": "1\n"})
    project.write({"local.env": "private\n", "draft": "2\n"})
    route = f"/groups/{group}/bots/{bot}"

    def names(person):
        return {entry["name"] for entry in person.get(f"{route}/files")["results"]}

    def status(person, what, path):
        return person.http.get(f"{route}/{what}", params={"path": path, "for_owner": "true"}).status_code

    assert names(owner) - names(member) == {".git", "local.env"}
    assert member.get(f"{route}/file", path="文档/说明.md")["text"] == lines(20)
    for what, path in [("file", "local.env"), ("file", ".git/config"), ("files", ".git")]:
        assert (status(owner, what, path), status(member, what, path)) == (200, 404)
    assert [status(owner, "file", path) for path in ("link", "../outside", "", "文档")] == [404] * 4
    assert status(server.admin, "files", "") == 404

    uncommitted, branch = (member.get(f"{route}/changes", against=against) for against in ("head", "base"))
    assert [file["path"] for file in uncommitted["results"]] == ["draft"]
    assert (branch["base"], [file["path"] for file in branch["results"]]) == ("main", ["committed", "draft", "link"])


def test_two_seats_on_one_directory_take_turns(owner, group, project, work, gate):
    earlier = work("echo 0 > earlier")["id"]
    owner.add_bot(group, "qa", workspace={"kind": "directory", "path": str(project.folder)})
    first = owner.ask(group, f"@qa [[touch first]][[wait {gate}]]")
    eventually((project.folder / "first").exists)
    assert owner.refusal("POST", f"/runs/{earlier}/undo") == (409, "workspace_busy")
    second = owner.run(owner.ask(group, "@dev [[touch second]]"))
    assert (second["state"], second["waiting_for"]) == ("queued", "directory")
    gate.touch()
    owner.reach(second["id"], "completed")
    changed = [[file["path"] for file in owner.all(f"/runs/{run}/diff")] for run in (first, second["id"])]
    assert changed == [["first"], ["second"]]


def test_a_directory_without_git_says_that_it_has_no_diff(owner, group, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    bot = owner.add_bot(group, "dev", workspace={"kind": "directory", "path": str(folder)})
    run = owner.reach(owner.ask(group, "@dev [[touch made]]"), "completed")["id"]
    for route in (f"/runs/{run}/diff", f"/groups/{group}/bots/{bot}/changes"):
        diff = owner.get(route)
        assert (diff["summary"]["state"], diff["results"]) == ("no_repository", [])
    assert owner.refusal("POST", f"/runs/{run}/undo") == (409, "nothing_to_undo")
    assert [entry["name"] for entry in owner.get(f"/groups/{group}/bots/{bot}/files")["results"]] == ["made"]
