import os
import subprocess

from tests.harness import services
from tests.harness.server import Server

ON_SQLITE = {"GONGGONG_DATABASE_URL": "", "GONGGONG_REDIS_URL": ""}


def test_an_installation_moves_whole_or_not_at_all(tmp_path):
    server = Server(tmp_path, env=ON_SQLITE)
    target = services.new_database(os.environ["TEST_POSTGRES_URL"])

    def gonggong(command, url=target):
        words, env = [*server.program, command, "--data", server.data], server.env | {"GONGGONG_DATABASE_URL": url}
        ended = subprocess.run(words, env=env, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in ended.stderr, ended.stderr
        return ended.returncode, ended.stdout + ended.stderr

    def refusal(*args):
        status, said = gonggong(*args)
        assert status == 1, said
        return said

    with server:
        admin = server.set_up()
        group = admin.create_group(server.person())
        bot = admin.add_bot(group, "dev")
        file = admin.upload(group, "部署手册.txt", b"sample notes")["id"]
        run = admin.ask(group, "@dev 部署 pineapple [[write kept.txt hello]][[say 部署完成]]", attachments=[file])
        admin.finish(run, "once")
        admin.post(f"/messages/{admin.send(group, '部署 recalled')['id']}/recall")
        admin.send(group, "tabs\tand \\N and\nlines 😀")
        routes = ["/users", "/bots", "/groups", "/audit", f"/groups/{group}/messages", f"/groups/{group}/runs"]
        routes += [f"/runs/{run}/{part}" for part in ("steps", "diff", "approvals")]
        before = [admin.all(route) for route in routes], admin.all("/search", q="部署")
        assert len(before[1]) == 3
        assert "already using" in refusal("move")

    services.query(target, "CREATE TABLE someone_elses (id int)")
    assert "not empty" in refusal("move")
    services.query(target, "DROP TABLE someone_elses")
    server.sql("INSERT INTO system_parametervalue (name, value) VALUES (%s, 1)", "too long for its column " * 9)
    assert "Nothing was moved" in refusal("move")
    server.sql("DELETE FROM system_parametervalue")
    server.sql("UPDATE system_auditentry SET params = %s WHERE action = 'member_added'", r'{"name": "a\u0000"}')

    status, said = gonggong("move")  # which shows that the failure left the target empty
    assert (status, "compared each with its original" in said) == (0, True), said
    assert "already moved" in refusal("move")
    assert "has moved to PostgreSQL" in refusal("serve", "")

    server.env |= {"GONGGONG_DATABASE_URL": target, "GONGGONG_REDIS_URL": os.environ["TEST_REDIS_URL"]}
    with server:
        after = [admin.all(route) for route in routes], admin.all("/search", q="部署")
        audit_before, audit_after = before[0].pop(3), after[0].pop(3)
        assert after == before
        assert [entry["id"] for entry in audit_after] == [entry["id"] for entry in audit_before]
        assert admin.http.get(f"/attachments/{file}").content == b"sample notes"
        assert [machine["id"] for machine in admin.all("/machines")] == [admin.get(f"/bots/{bot}")["machine"]]
        again = admin.finish(admin.ask(group, "@dev 部署 [[recall pineapple]]"))
        assert again["reply"] == "recall=yes"
        assert "hello" in admin.finish(admin.ask(group, "@dev [[run cat kept.txt]]"), "once")["reply"]
        assert len(admin.all("/search", q="部署")) == 4
