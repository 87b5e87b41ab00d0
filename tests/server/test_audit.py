import csv
import io
import json
import re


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


def test_entries_are_sentences_in_the_readers_language(server, owner, member, group, bot):
    rule = {"kind": "command", "pattern": "git push {x}"}
    owner.patch(f"/bots/{bot}", deny_rules=[rule], approvers=[member.id], requesters_decide=True)
    owner.patch(f"/bots/{bot}", deny_rules=[rule, {"kind": "read", "pattern": ".env"}], approvers=[])
    run = owner.ask(group, "@dev [[run touch a]][[run git reset --hard]]")
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="always", everyone=True)
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="once", confirm="CONFIRM 2")
    owner.finish(run)
    reader = server.person()
    server.admin.patch(f"/users/{reader.id}", is_admin=True)

    def texts(language):
        reader.patch("/me", language=language)
        return [entry["text"] for entry in reader.all("/audit", actor=owner.id)[::-1]]

    assert texts("en") == [
        "Joined the group",
        f"Added {member.username} to the group",
        "Added dev to the group",
        "Set “Requesters decide their own” of dev to “On”",
        f"Added {member.username} to dev's approvers",
        "Gave dev a deny rule for commands: git push {x}",
        f"Removed {member.username} from dev's approvers",
        "Gave dev a deny rule for reading: .env",
        "Let dev run this command unasked when it works for anyone: touch a",
        f"Allowed dev's request #1 for {owner.username}, always: touch a",
        f"Confirmed dev's dangerous operation #2 for {owner.username}: git reset --hard",
    ]
    typed = f"{owner.username}|{member.username}|dev|git push {{x}}|.env|touch a|git reset --hard"
    assert re.findall("[A-Za-z]+", re.sub(typed, "", " ".join(texts("zh")))) == []
    assert reader.get("/audit", action="user_changed")["results"][0]["text"] == f"将 {reader.username} 设为管理员"
    server.admin.patch(f"/users/{reader.id}", is_admin=False)


def test_a_decision_names_the_file_where_the_agents_title_does_not(server, owner, group, bot):
    def edit(path):
        call = {"toolCallId": path, "title": "Editing files", "kind": "edit", "locations": [{"path": path}]}
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
        return f"[[ask {json.dumps({'toolCall': call, 'options': options})} ]]"

    owner.finish(owner.ask(group, f"@dev {edit('note.txt')} {edit('.git/config')}"), "once")
    guarded, ordinary = server.admin.all("/audit", group=group, action="approval_allowed")
    assert ordinary["text"].endswith("/note.txt")
    assert guarded["text"].endswith("Editing files · .git/config")


def test_a_bot_that_is_made_in_a_loose_mode_is_recorded(server, owner, member):
    owner.create_bot("plain")
    owner.create_bot("loose", approval_mode="yolo", approvers=[member.id])
    entries = server.admin.all("/audit", actor=owner.id)
    assert [(each["action"], each["params"]["bot"]) for each in entries] == [
        ("trust_changed", "loose"),
        ("mode_changed", "loose"),
    ]
