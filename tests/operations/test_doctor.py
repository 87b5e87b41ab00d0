import re
import sys

import pytest

from tests.harness.commands import operate
from tests.harness.server import Server

pytestmark = pytest.mark.one_process


def failures(output):
    """Each check that failed, with its fix."""
    found = re.findall(r"^FAIL +(\w+) .*\n +Fix: (.+)", output, re.MULTILINE)
    assert f"Failures: {len(found)}." in output
    return dict(found)


def test_it_passes_beside_a_live_run_and_then_names_each_fault_and_its_fix(own_server, gate):
    server, admin = own_server, own_server.admin
    group = admin.create_group()
    admin.add_bot(group, "dev")
    attachment = admin.upload(group, "notes.txt", b"sample")["id"]
    run = admin.ask(group, f"@dev [[wait {gate}]] [[say undisturbed]]")
    admin.reach(run, "running")

    output = operate(server, "doctor", "--deep")

    passed = set(re.findall(r"^ok +(\w+)", output, re.MULTILINE))
    assert passed >= {"folders", "database", "broker", "git", "agents", "attachments", "machines", "bots"}
    assert "mock starts and speaks ACP" in output
    gate.touch()
    assert admin.finish(run)["reply"] == "undisturbed"

    (server.data / "machine.toml").write_text(f'[agents.broken]\ncommand = ["{sys.executable}", "-c", "exit(3)"]\n')
    admin.machine()  # which asks it for its agents
    server.stop()
    server.data.chmod(0o755)
    (server.data / "server/attachments" / attachment / "original").write_bytes(b"sam")

    output = operate(server, "doctor", "--deep", status=1, env={"PATH": str(server.home)})

    fixes = failures(output)
    assert fixes.keys() == {"folders", "git", "agents", "attachments", "bots"}
    assert fixes["folders"] == f"chmod 700 {server.data}"
    assert "[agents.broken]" in fixes["agents"]
    assert "Fix: Start `gonggong serve`" in output

    (server.data / "server/gonggong.sqlite3").write_bytes(b"not a database" * 100)
    (server.data / "machine.toml").write_text("[agents.")
    fixes = failures(operate(server, "doctor", status=1))
    assert fixes.keys() == {"folders", "database", "agents"}
    assert "gonggong restore" in fixes["database"]


def test_it_creates_nothing_in_a_folder_without_a_server(tmp_path):
    output = operate(Server(tmp_path), "doctor", "--data", tmp_path / "absent", status=1)
    assert failures(output).keys() == {"folders", "database"}
    assert not (tmp_path / "absent").exists()
