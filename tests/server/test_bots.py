import json
import socket
import subprocess
from pathlib import Path

import pytest

from tests.harness.waiting import eventually, is_alive


def test_hosting_takes_a_grant_but_triggering_does_not(server, owner, member, group, bot):
    body = {"name": "mine", "machine": member.machine()["id"], "agent": "shell"}
    assert member.refusal("POST", "/bots", **body) == (403, "hosting_not_allowed")
    unbound = member.create_bot("mine", machine=None)
    assert member.refusal("PATCH", f"/bots/{unbound}", **body) == (403, "hosting_not_allowed")
    assert member.finish(member.ask(group, "@dev hello"))["state"] == "completed"

    server.admin.patch(f"/users/{member.id}", can_host=True)
    server.admin.patch(f"/users/{owner.id}", can_host=False)

    assert member.patch(f"/bots/{unbound}", **body)["machine"] == body["machine"]
    assert member.run(member.ask(group, "@dev hello"))["reason"] == "hosting_withdrawn"


def test_only_the_owner_changes_a_bot_or_its_workspace(owner, member, group, bot):
    owner.patch(f"/groups/{group}/members/{member.id}", is_admin=True)
    assert member.refusal("PATCH", f"/bots/{bot}", name="taken") == (403, "bot_owner_only")
    assert member.refusal("DELETE", f"/bots/{bot}") == (403, "bot_owner_only")
    assert member.refusal("PUT", f"/groups/{group}/bots/{bot}/workspace", kind="empty") == (403, "bot_owner_only")
    for wrong in ({"name": "a@b"}, {"name": "\u200b"}, {"max_runs": 0}, {"approval_mode": "x"}, {"machine": "x"}):
        assert owner.refusal("PATCH", f"/bots/{bot}", **wrong) == (400, "invalid")
    assert owner.refusal("PATCH", f"/bots/{bot}", agent="absent") == (400, "no_such_agent")


def test_trigger_scope_refuses_with_a_card(owner, member, group, bot):
    def outcome(person):
        run = person.finish(person.ask(group, "@dev hello"))
        return run["state"], run["reason"]

    owner.patch(f"/bots/{bot}", trigger_scope="owner")
    assert [outcome(owner), outcome(member)] == [("completed", None), ("refused", "owner_only")]
    owner.patch(f"/bots/{bot}", trigger_scope="list")
    assert outcome(member) == ("refused", "not_on_list")
    owner.patch(f"/bots/{bot}", trigger_list=[member.id])
    assert outcome(member) == ("completed", None)
    owner.patch(f"/bots/{bot}", machine=None)
    assert outcome(member) == ("refused", "bot_unbound")


def test_rights_are_checked_again_when_a_queued_run_starts(owner, member, group, bot, gate):
    owner.ask(group, f"@dev [[wait {gate}]]")
    queued = member.ask(group, "@dev hello")
    owner.delete(f"/groups/{group}/members/{member.id}")
    gate.touch()
    assert owner.reach(queued, "voided")["reason"] == "requester_left"


def test_the_model_reaches_the_agent_and_the_servers_secrets_do_not(server, owner, group):
    owner.add_bot(group, "dev", model="mock-large")
    assert json.loads(owner.finish(owner.ask(group, "@dev [[settings]]"))["reply"])["model"] == "mock-large"
    environment = json.loads(owner.finish(owner.ask(group, "@dev [[env]]"))["reply"])
    assert environment["HOME"] == str(server.home)
    assert not {"SAMPLE_SERVER_SECRET", "GONGGONG_SETUP_TOKEN", "GONGGONG_DATA"} & environment.keys()


def test_renaming_or_removing_a_bot_keeps_its_work(owner, group, bot, gate):
    agent = owner.finish(owner.ask(group, "@dev [[write 说明.md sample]] [[pid]]"), "once")["reply"]
    folder = Path(owner.seat(group, bot)["workspace"]["path"])
    owner.patch(f"/bots/{bot}", name="../后端 助手")
    assert owner.set_workspace(group, bot, kind="empty")["path"] == str(folder)
    live = owner.reach(owner.ask(group, f"@../后端 助手 [[wait {gate}]]"), "running")["id"]
    queued = owner.ask(group, "@../后端 助手 hello")
    busy = owner.refusal("PUT", f"/groups/{group}/bots/{bot}/workspace", kind="directory", path=str(gate.parent))
    assert busy == (409, "bot_busy")

    owner.delete(f"/bots/{bot}")

    assert [owner.finish(run)["state"] for run in (live, queued)] == ["stopped", "voided"]
    eventually(lambda: not is_alive(int(agent)))
    assert (folder / "说明.md").read_text().strip() == "sample"
    assert owner.all("/bots") == owner.all(f"/groups/{group}/bots") == []
    assert owner.refusal("POST", f"/runs/{live}/retry") == (409, "bot_removed")


def test_a_directory_must_be_one_that_is_safe_to_hand_over(server, owner, group, bot, tmp_path):
    (tmp_path / "link").symlink_to(server.data / "server")
    (tmp_path / "file").touch()
    route = f"/groups/{group}/bots/{bot}/workspace"
    for path in [
        "relative",
        "/",
        server.home,
        server.folder,
        server.data,
        *(tmp_path / n for n in ("link", "file", "no")),
    ]:
        assert owner.refusal("PUT", route, kind="directory", path=str(path))[0] == 400, path
    assert owner.refusal("PUT", route, kind="directory") == (400, "invalid")
    assert owner.seat(group, bot)["workspace"]["kind"] == "empty"

    folder = tmp_path / "我的 项目"
    folder.mkdir()
    assert owner.set_workspace(group, bot, kind="directory", path=str(folder))["state"] == "ready"
    assert owner.finish(owner.ask(group, "@dev [[cwd]]"))["reply"] == str(folder)
    folder.rmdir()
    assert owner.finish(owner.ask(group, "@dev hello"))["reason"] == "workspace_missing"
    assert owner.seat(group, bot)["workspace"]["state"] == "failed"


def test_a_clone_is_worked_in_and_a_failed_one_says_why(owner, group, bot, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    subprocess.run([*git, "init", "-qb", "trunk"], check=True)
    subprocess.run([*git, "commit", "-qm", "Sample commit", "--allow-empty"], check=True)

    failed = owner.set_workspace(group, bot, kind="clone", url="http://sample-token@127.0.0.1:1/repository.git")
    assert (failed["state"], failed["reason"]) == ("failed", "clone_unreachable")
    assert "sample-token" not in json.dumps(failed)
    assert owner.run(owner.ask(group, "@dev hello"))["reason"] == "workspace_unusable"

    assert owner.set_workspace(group, bot, kind="clone", url=tmp_path.as_uri())["branch"] == "trunk"
    run = owner.finish(owner.ask(group, "@dev [[run git log --oneline && git switch -c fix]]"), "once")
    assert "Sample commit" in run["reply"]
    assert owner.seat(group, bot)["workspace"]["branch"] == "fix"


def test_runs_wait_for_a_clone_and_end_when_it_is_cancelled(owner, group, bot):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        route = f"/groups/{group}/bots/{bot}/workspace"
        seat = owner.put(route, kind="clone", url=f"http://127.0.0.1:{mute.getsockname()[1]}/repository.git")
        run = owner.ask(group, "@dev hello")
        assert (seat["workspace"]["state"], owner.run(run)["waiting_for"]) == ("preparing", "workspace")

        owner.post(f"{route}/cancel")

        assert owner.reach(run, "failed")["reason"] == "workspace_unusable"
        assert owner.seat(group, bot)["workspace"]["reason"] == "clone_cancelled"


def test_machine_toml_is_read_again_and_a_mistake_names_its_line(own_server):
    admin, file = own_server.admin, own_server.data / "machine.toml"
    group = admin.create_group()
    own_server.add_mock_agent("later")
    good = file.read_text()
    file.write_bytes(b"\xef\xbb\xbf" + good.replace("\n", "\r\n").encode())
    admin.add_bot(group, "dev", "later")
    assert admin.finish(admin.ask(group, "@dev hello"))["state"] == "completed"

    file.write_text(good + "colour = \n")

    line = f"line {len(good.splitlines()) + 1}"
    assert line in admin.machine()["problem_text"]
    assert line in admin.finish(admin.ask(group, "@dev hello"))["reason_text"]


@pytest.mark.parametrize(("change", "reason"), [("can_host", "hosting_withdrawn"), ("is_active", "owner_disabled")])
def test_taking_away_an_owners_right_stops_their_bots_runs(server, owner, member, group, bot, change, reason):
    run = member.ask(group, "@dev [[run touch asked]]")
    approval = member.approval(run)

    server.admin.patch(f"/users/{owner.id}", **{change: False})

    assert owner.refusal("POST", f"/approvals/{approval['id']}/decision", decision="once")[0] in (401, 403)
    assert member.reach(run, "stopped")["reason"] == reason
