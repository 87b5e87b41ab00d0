"""Codes, tokens and the commands around them."""

import os
import plistlib
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from gonggong.machine.service import launchd_service
from tests.harness.laptop import Laptop


@pytest.fixture(autouse=True)
def no_earlier_guesses(server):
    """They are counted by address, and every test has the same one."""
    server.sql("DELETE FROM bots_wrongcode")


def redeem(server, code, **body):
    return server.client(code).http.post("/machine/binding", json={"name": "sample-laptop", **body})


def test_a_code_works_once_for_half_an_hour_and_guessing_is_limited(server, owner, member):
    code, stale, unused = (owner.post("/machine-codes") for _ in range(3))
    assert (code["state"], code["machine"], code["loopback"], code["plain_http"]) == ("waiting", None, True, False)
    life = datetime.fromisoformat(code["expires_at"]) - datetime.now(UTC)
    assert timedelta(minutes=25) < life <= timedelta(minutes=30)
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: redeem(server, code["code"]), range(4)))
    assert sorted(answer.status_code for answer in answers) == [201, 404, 404, 404]
    token = next(answer.json()["token"] for answer in answers if answer.is_success)
    stored = str(server.sql("SELECT * FROM bots_machine") + server.sql("SELECT * FROM bots_machinecode"))
    assert token not in stored
    assert code["code"] not in stored
    assert server.client(token).refusal("GET", "/me") == (401, "invalid_token")
    assert owner.get(f"/machine-codes/{code['id']}")["state"] == "bound"
    assert member.refusal("GET", f"/machine-codes/{code['id']}") == (404, "not_found")

    server.sql("UPDATE bots_machinecode SET expires_at = %s WHERE id = %s", datetime.now(UTC), stale["id"])
    assert owner.get(f"/machine-codes/{stale['id']}")["state"] == "expired"
    assert server.client(stale["code"]).refusal("GET", "/machine/wheel") == (404, "machine_code_unusable")
    assert redeem(server, member.post("/machine-codes")["code"], token=token).status_code == 409

    assert [redeem(server, f"guess-{number}").status_code for number in range(11)][-1] == 429
    assert redeem(server, unused["code"]).status_code == 429
    assert [member.http.post("/machine-codes").status_code for _ in range(10)] == [201] * 9 + [429]


def test_the_command_allows_plain_http_only_where_it_must(owner):
    code = owner.http.post("/machine-codes", headers={"Host": "office-server.test:8000"}).json()
    assert (code["plain_http"], code["loopback"]) == (True, False)
    assert shlex.split(code["command"])[3:] == ["http://office-server.test:8000", code["code"], "--allow-http"]
    assert "--allow-http" not in owner.post("/machine-codes")["command"]


def test_a_machine_serves_its_owner_alone(server, owner, member, bot, laptop):
    route, seen = f"/machines/{laptop.id}", laptop.seen()
    assert (seen["kind"], seen["owner_name"], seen["version"]) == ("bound", owner.username, owner.machine()["version"])
    assert owner.patch(route, name="示例电脑")["name"] == "示例电脑"
    assert laptop.id not in [machine["id"] for machine in member.all("/machines")]
    for other in (member, server.admin):
        assert other.refusal("POST", "/bots", name="b", agent="mock", machine=laptop.id) == (403, "machine_not_yours")
    key = {"provider": "deepseek", "key": "sk-sample-key"}
    assert server.admin.refusal("POST", f"{route}/agents/opencode/setup", **key) == (403, "machine_not_yours")
    assert owner.refusal("POST", f"{route}/agents/mock/install")[0] == 400
    agents = owner.post(f"{route}/agents/opencode/setup", **key)["agents"]
    assert [agent["name"] for agent in agents if agent["provider"] == "deepseek"] == ["opencode"]
    assert "sk-sample-key" in (laptop.data / "machine.toml").read_text()
    assert server.admin.refusal("DELETE", f"/machines/{owner.machine()['id']}") == (409, "machine_is_hosted")

    assert (laptop.data / "machine/binding.json").stat().st_mode & 0o077 == 0
    said = laptop.cli("start", PYTHONPROFILEIMPORTTIME="1")[1]
    assert ("already running" in said, "gonggong.runner.runner" in said, "django" in said) == (True, True, False)
    assert laptop.id == laptop.bind().id, "a new code upgrades the machine that it is"
    failed, said = laptop.cli("status")
    assert (failed, "示例电脑" in said, "Bots:    dev" in said) == (0, True, True)
    assert laptop.cli("unbind")[0] == 0
    assert laptop.process.wait(60) == 3
    assert owner.refusal("GET", route) == (404, "not_found")
    assert "not bound" in laptop.cli("status")[1]
    assert list(laptop.data.glob("workspaces/*"))


def test_bind_says_what_is_wrong(server, owner, tmp_path):
    laptop = Laptop(tmp_path, owner)
    assert "--allow-http" in laptop.cli("bind", "http://office-server.test", "sample-code")[1]
    assert "wrong, used or more than 30 minutes old" in laptop.cli("bind", server.url, "sample-code")[1]
    laptop.cable.close()
    assert "No gonggong server answers" in laptop.cli("bind", laptop.cable.url, "sample-code")[1]
    laptop.data = server.data
    assert "belongs to a gonggong server" in laptop.cli("bind", server.url, "sample-code")[1]


def test_service_environment(owner, tmp_path, monkeypatch):
    laptop = Laptop(tmp_path / '100% "$my" 电脑', owner).bind()
    (programs := tmp_path / "bin").mkdir()
    (programs / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n')
    (programs / "systemctl").chmod(0o700)
    path = f"{programs}:/mnt/c/Program Files/nodejs:{laptop.env['PATH']}"
    assert laptop.cli("service", "install", PATH=f"{path}:.", SAMPLE_API_KEY="sample-key")[0] == 0

    (unit,) = laptop.home.glob(".config/systemd/user/*.service")
    assert (tmp_path / "asked").read_text() == f"--user daemon-reload\n--user enable --now {unit.name}\n"
    assert unit.stat().st_mode & 0o077 == 0
    assert "%" not in unit.read_text().replace("%%", "")
    settings = [line.partition("=")[::2] for line in unit.read_text().replace("%%", "%").splitlines()]
    variables = [shlex.split(value) for name, value in settings if name == "Environment"]
    assert sorted(variables) == [[f"HOME={laptop.home}"], ["LANG=C.UTF-8"], [f"PATH={path}"]]
    command = [sys.executable, "-I", "-m", "gonggong", "machine", "start", "--data"]
    assert shlex.split(dict(settings)["ExecStart"]) == [*command, str(laptop.data).replace("$", "$$")]
    assert laptop.cli("unbind", PATH=path)[0] == 0
    assert not unit.exists()
    assert (tmp_path / "asked").read_text().endswith(f"--user disable --now {unit.name}\n")
    laptop.cable.close()

    monkeypatch.setattr(os, "environ", laptop.env | {"PATH": path})
    job = plistlib.loads(launchd_service(laptop.data).content)
    assert job["ProgramArguments"] == [*command, str(laptop.data)]
    assert job["EnvironmentVariables"] == {"HOME": str(laptop.home), "LANG": "C.UTF-8", "PATH": path}
