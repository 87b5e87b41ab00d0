"""A new user's own computer: the pasted command, a real agent there, and a server that is killed under it."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.harness.laptop import Laptop
from tests.harness.real_agents import INSTALLED, credentials, server_with_agents
from tests.harness.waiting import eventually

WHEELS = INSTALLED.parents[1] / "wheels"  # stands in for pip's index, which these tests cannot reach


@pytest.mark.timeout(600)
def test_the_pasted_command_binds_a_machine_whose_run_outlives_the_server(model, tmp_path):
    with server_with_agents(tmp_path / "server") as server:
        server.set_up()
        owner, colleague = server.person(can_host=False), server.person(can_host=False)
        laptop, code = Laptop(tmp_path, owner), owner.post("/machine-codes")
        (programs := tmp_path / "bin").mkdir()
        (programs / "python3").symlink_to(Path(sys.executable).resolve())  # without this checkout's environment
        laptop.env |= {"PATH": f"{programs}:{server.env['PATH']}", "SHELL": shutil.which("bash")}
        laptop.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(WHEELS)}
        (data := laptop.home / ".local/share/gonggong").mkdir(parents=True)
        (data / "agents").symlink_to(INSTALLED)

        def connected():
            assert laptop.process.poll() is None, laptop.log.read_text()
            machine = owner.get(f"/machine-codes/{code['id']}")["machine"]
            return machine and machine["online"] and machine["agents"] and machine["id"]

        with laptop.log.open("w") as log:
            pasted = ["sh", "-c", f"exec {code['command']}"]
            laptop.process = subprocess.Popen(pasted, env=laptop.env, cwd=laptop.home, stdout=log, stderr=log)
        try:
            machine, group = eventually(connected, timeout=400), owner.create_group(colleague)
            assert psutil.Process(laptop.process.pid).memory_info().rss < 60 * 2**20, "also on its first start"
            owner.post(f"/machines/{machine}/agents/qwen/setup", **credentials("qwen", model))
            bot = owner.add_bot(group, "dev", "qwen", machine=machine)
            folder = Path(owner.seat(group, bot)["workspace"]["path"])
            assert folder.is_relative_to(data)

            work = "echo once >> begun.txt; until test -e go; do sleep 0.1; done; touch done.txt"
            run = colleague.ask(group, f"@dev [[run {work}]][[say Finished on the laptop.]]")
            owner.post(f"/approvals/{owner.approval(run, timeout=120)['id']}/decision", decision="once")
            eventually((folder / "begun.txt").exists)
            server.kill()
            (folder / "go").touch()
            laptop.data = data
            eventually(lambda: '"ended"' in str(laptop.unsent()), timeout=120)
            server.start()

            ended = colleague.finish(run)
            assert (ended["state"], ended["reply"]) == ("completed", "Finished on the laptop.")
            assert (folder / "begun.txt").read_text() == "once\n"
            assert [file["path"] for file in colleague.all(f"/runs/{run}/diff")] == ["begun.txt", "done.txt", "go"]
            status = [laptop.home / ".local/bin/gonggong", "machine", "status"]
            assert subprocess.run(status, env=laptop.env, cwd=laptop.home).returncode == 0
        finally:
            laptop.__exit__()
