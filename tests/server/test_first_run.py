import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.harness.client import PASSWORD
from tests.harness.server import SETUP_TOKEN, Server
from tests.harness.waiting import eventually

FORM = {"token": SETUP_TOKEN, "username": "admin", "password": PASSWORD, "group": "Sample team"}
SHELL_BOT = {"name": "Bot", "agent": "shell"}


def test_one_form_makes_an_admin_a_group_and_a_bot_that_works(tmp_path):
    with Server(tmp_path, env={"GONGGONG_SETUP_TOKEN": ""}, head_start=False) as server:
        token = eventually(lambda: re.search(r"/setup\?token=(\w+)", server.log.read_text()))[1]
        visitor = server.client()
        assert visitor.get("/session") == {"user": None, "setup_needed": True, "public_url": None}
        assert "shell" in [agent["name"] for agent in visitor.get("/setup", token=token)["agents"]]

        arrival = visitor.post("/setup", **FORM | {"token": token}, bot=SHELL_BOT)

        assert visitor.get("/session")["user"]["is_admin"]
        admin = visitor.sign_in("admin")
        run = admin.finish(admin.ask(arrival["group"], "@Bot git status"), "once")
        assert "On branch main" in run["reply"]
        server.restart()
        assert "/setup" not in server.log.read_text()


def test_it_works_once_when_raced(tmp_path):
    with Server(tmp_path) as server, ThreadPoolExecutor(6) as threads:

        def submit(number):
            form = FORM | {"username": f"admin{number}", "bot": SHELL_BOT}
            return server.client().http.post("/setup", json=form)

        answers = list(threads.map(submit, range(6)))

        assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409, 409, 409]
        winner = server.client().sign_in(next(a.json()["username"] for a in answers if a.is_success))
        assert [len(winner.all(route)) for route in ("/users", "/groups", "/bots")] == [1, 1, 1]


def test_a_refused_form_makes_nothing_and_can_be_sent_again(tmp_path):
    with Server(tmp_path) as server:
        visitor = server.client()
        lost_folder = SHELL_BOT | {"workspace": {"kind": "directory", "path": str(tmp_path / "absent")}}
        assert visitor.http.get("/setup", params={"token": "错"}).status_code == 403
        assert visitor.refusal("POST", "/setup", **FORM | {"token": "guess"}) == (403, "wrong_setup_token")
        assert visitor.refusal("POST", "/setup", **FORM | {"password": "short"}) == (400, "invalid")
        assert visitor.refusal("POST", "/setup", **FORM, bot=SHELL_BOT | {"agent": "x"}) == (400, "no_such_agent")
        assert visitor.refusal("POST", "/setup", **FORM, bot=lost_folder)[0] == 400

        assert visitor.post("/setup", **FORM)["is_admin"]
        assert visitor.refusal("POST", "/setup", **FORM) == (409, "setup_done")


@pytest.mark.one_process
def test_data_is_private_and_defaults_to_the_users_data_folder(tmp_path):
    server = Server(tmp_path)
    server.own_command = [*server.program, "serve", "--port", "0"]
    with server:
        (database,) = server.home.rglob("gonggong.sqlite3")
        assert httpx.get(f"{server.url}/healthz", trust_env=False).status_code == 200
        for path in [database.parent.parent, database.parent, *database.parent.iterdir()]:
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


@pytest.mark.one_process
def test_a_second_server_on_the_folder_or_the_port_is_refused(server, tmp_path):
    def refusal(*command):
        ended = subprocess.run(command, env=server.env, capture_output=True, text=True, timeout=120)
        assert ended.returncode == 1
        return ended.stderr

    assert "already using" in refusal(*server.command, "--port", "0")
    assert "Choose another --host or --port" in refusal(*server.command, "--data", tmp_path)
    assert server.admin.get("/me")["is_admin"]


def test_a_shared_folder_is_not_taken_over(server, tmp_path):
    (tmp_path / "someone else's").touch()
    tmp_path.chmod(0o1777)
    ended = subprocess.run([*server.command, "--data", tmp_path], env=server.env, capture_output=True, text=True)
    assert ("folder of its own" in ended.stderr, stat.S_IMODE(tmp_path.stat().st_mode)) == (True, 0o1777)


@pytest.mark.one_process
def test_a_lone_server_loads_no_native_library_that_it_has_no_use_for(own_server):
    own_server.admin.send(own_server.admin.create_group(), "sample")

    mapped = " ".join(each.path for each in psutil.Process(own_server.process.pid).memory_maps())

    assert "pydantic_core" in mapped
    assert [name for name in ("psycopg", "cryptography", "pillow_heif", "/PIL/") if name in mapped] == []
