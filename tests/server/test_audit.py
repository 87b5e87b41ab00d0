import csv
import io


def test_trust_and_membership_are_recorded_filtered_and_exported_as_text(server, owner, member):
    name = f'=HYPERLINK("x"),{owner.id} 组'
    group = owner.create_group(member, name=name)
    bot = owner.add_bot(group)
    run = owner.finish(member.ask(group, "@dev [[write note.txt sample]]"), "always")["id"]
    member.post(f"/runs/{run}/undo")
    owner.send(group, "/yolo on")
    owner.delete(f"/bots/{bot}/grants/{owner.all(f'/bots/{bot}/grants')[0]['id']}")
    owner.delete(f"/groups/{group}/members/{member.id}")

    entries = server.admin.all("/audit", group=group)[::-1]
    assert [(entry["action"], entry["actor"]) for entry in entries if entry["action"] != "member_added"] == [
        ("grant_given", owner.id),
        ("approval_allowed", owner.id),
        ("run_undone", member.id),
        ("mode_changed", owner.id),
        ("grant_revoked", owner.id),
        ("member_removed", owner.id),
    ]
    assert member.username in " ".join(entry["text"] for entry in entries if entry["action"] == "member_added")
    (undo,) = server.admin.all("/audit", group=group, actor=member.id, action="run_undone")
    assert server.admin.all("/audit", group=group, since=undo["created_at"])[-1] == undo
    assert undo not in server.admin.all("/audit", group=group, until=undo["created_at"])

    exported = server.admin.http.get("/audit.csv", params={"group": group}).content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert [row["action"] for row in rows[::-1]] == [entry["action"] for entry in entries]
    assert {row["group_name"] for row in rows} == {f"'{name}"}
    for route in ("/audit", "/audit.csv"):
        assert owner.refusal("GET", route)[0] == 403
