"""What an admin sees of groups that they are not in."""

import json
from pathlib import Path


def test_an_admin_sees_and_stops_runs_without_their_words(server, owner, member, group, gate):
    admin, bot = server.admin, owner.add_bot(group, "dev", role="confidential role")
    script = f"@dev [[say confidential]][[plan confidential]][[wait {gate}]]"
    live = member.reach(member.ask(group, script), "running")["id"]
    queued = member.ask(group, "@dev confidential")
    for route in ("bots", "runs", "storage", f"storage/machines/{admin.machine()['id']}"):
        assert owner.refusal("GET", f"/admin/{route}") == (403, "admin_only")
        assert "confidential" not in json.dumps(admin.get(f"/admin/{route}"))
    assert owner.refusal("POST", f"/admin/runs/{live}/stop") == (403, "admin_only")

    def runs():
        return [(run["id"], run["state"]) for run in admin.all("/admin/runs") if run["place"]["id"] == group]

    (seen,) = (one for one in admin.all("/admin/bots") if one["id"] == bot)
    assert (seen["owner_name"], seen["online"], seen["chats"], seen["active_runs"]) == (owner.username, True, 1, 2)
    assert runs() == [(live, "running"), (queued, "queued")]
    for run in (queued, live, live):
        assert "confidential" not in json.dumps(admin.post(f"/admin/runs/{run}/stop"))
        assert "admin" in member.reach(run, "stopped")["reason_text"]
    assert runs() == []
    assert len(admin.all("/audit", group=group, action="run_stopped")) == 2
    assert admin.refusal("GET", f"/runs/{live}")[0] == 404


def test_storage_is_counted_by_group_and_by_workspace(server, owner, group, bot, tmp_path):
    admin = server.admin
    before = admin.get("/admin/storage")["attachments"]
    owner.send(group, "", attachments=[owner.upload(group, "confidential", b"x" * size)["id"] for size in (3000, 45)])
    storage = admin.get("/admin/storage")
    assert [(one["files"], one["size"]) for one in storage["groups"] if one["place"]["id"] == group] == [(2, 3045)]
    assert storage["attachments"] == before + 3045
    assert storage["database"] > 0
    assert 0 < storage["free"] <= storage["total"]
    assert "confidential" not in json.dumps(storage)

    def measured():
        workspaces = admin.get(f"/admin/storage/machines/{admin.machine()['id']}")["workspaces"]
        return next(one for one in workspaces if one["path"] == str(folder))

    folder = Path(owner.seat(group, bot)["workspace"]["path"])
    (folder / "large").write_bytes(bytes(5_000_000))
    (folder / "link").symlink_to("large")
    found = measured()
    assert (found["bot_name"], found["place"]["id"], found["size"] // 1_000_000) == ("dev", group, 5)
    owner.set_workspace(group, bot, kind="directory", path=str(tmp_path))
    assert measured()["place"] is None
