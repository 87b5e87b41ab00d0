"""What can be checked without a Docker engine. No image is built."""

import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import yaml
from click.testing import CliRunner
from websockets.sync.client import connect

from gonggong.cli import main
from tests.harness.client import PASSWORD
from tests.harness.server import Server
from tests.harness.services import free_port
from tests.harness.waiting import eventually

ROOT = Path(__file__).parents[2]
DOCKER = ROOT / "docker"
SETTINGS = {"GONGGONG_DOMAIN": "chat.example.com", "POSTGRES_PASSWORD": "sample1", "REDIS_PASSWORD": "sample2"}
INSTRUCTIONS = re.findall(r"^([A-Z]+) (.*)", (DOCKER / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE)
LAST = dict(INSTRUCTIONS)


def compose(name, folder, settings):
    """Compose's own reading of a file. Debian 12's is version 1, which lacks the top-level `name`."""
    shutil.copytree(DOCKER, folder / "docker", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".env"))
    file = folder / "docker" / name
    file.write_text(re.sub(r"^name: .*", "", file.read_text(), flags=re.MULTILINE))
    command = [shutil.which("docker-compose"), "-f", file, "config"]
    return subprocess.run(command, env={"PATH": os.defpath, **settings}, capture_output=True, text=True)


def check_command(words):
    """Unknown options are refused before `--help` is obeyed."""
    assert CliRunner().invoke(main, [*words, "--help"]).exit_code == 0, words


def test_the_image_copies_what_exists_and_runs_unprivileged():
    copied = [shlex.split(rest)[:-1] for kind, rest in INSTRUCTIONS if kind == "COPY" and "--from" not in rest]
    assert [name for names in copied for name in names if not (ROOT / name).exists()] == []
    assert LAST["USER"] == "1000:1000"
    assert "--uid 1000" in LAST["RUN"]
    check_command(json.loads(LAST["CMD"]))


def test_the_image_can_back_up_the_scaled_files_database():
    (server,) = re.findall(r"image: postgres:(\d+)", (DOCKER / "compose.scaled.yaml").read_text())
    (client,) = re.findall(r"postgresql-client-(\d+)", (DOCKER / "Dockerfile").read_text())
    assert int(client) >= int(server)


def test_compose_accepts_both_files_and_insists_on_passwords(tmp_path):
    one, scaled = (compose(name, tmp_path, SETTINGS) for name in ("compose.yaml", "compose.scaled.yaml"))
    assert (one.returncode, scaled.returncode) == (0, 0), one.stderr + scaled.stderr
    assert "set it in docker/.env" in compose("compose.scaled.yaml", tmp_path, {}).stderr

    services = yaml.safe_load(scaled.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    ours = {name: service for name, service in services.items() if "build" in service}
    source = "".join(file.read_text() for file in (ROOT / "gonggong/site").glob("*.py"))
    for service in ours.values():
        check_command(service.get("command") or json.loads(LAST["CMD"]))
        assert [name for name in service["environment"] if f'"{name}"' not in source] == []
        assert service["environment"]["GONGGONG_SHARED"] in str(service["volumes"])
    webs = [f"{name}:{LAST['EXPOSE']}" for name, service in ours.items() if not service.get("command")]
    assert services["proxy"]["environment"]["WEB_PROCESSES"].split() == webs


def test_the_proxy_serves_tls_past_a_dead_web_process_and_the_health_check_tells_them_apart(tmp_path):
    port, dead = free_port(), free_port()
    origin = f"https://localhost:{port}"
    quiet = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    (tmp_path / "Caddyfile").write_text(quiet + (DOCKER / "Caddyfile").read_text())
    authority = tmp_path / ".local/share/caddy/pki/authorities/local/root.crt"

    with Server(tmp_path / "server", env={"GONGGONG_PUBLIC_URL": origin}) as server:
        server.set_up()
        check = LAST["HEALTHCHECK"].partition(" CMD ")[2]
        ended = [subprocess.run(json.loads(check.replace("8000", str(each)))) for each in (server.port, dead)]
        assert [each.returncode == 0 for each in ended] == [True, False]

        env = {"HOME": str(tmp_path), "SITE": origin, "WEB_PROCESSES": f"127.0.0.1:{dead} 127.0.0.1:{server.port}"}
        with subprocess.Popen([shutil.which("caddy"), "run"], cwd=tmp_path, env=env) as caddy:
            try:

                def trust():
                    with suppress(OSError, httpx.TransportError):
                        context = ssl.create_default_context(cafile=authority)
                        return httpx.get(f"{origin}/healthz", verify=context, trust_env=False) and context

                tls = eventually(trust)
                page = httpx.Client(base_url=f"{origin}/api/v1", verify=tls, trust_env=False, timeout=60)
                page.headers["Origin"] = origin
                assert page.post("/session", json={"username": "admin", "password": PASSWORD}).is_success
                page.headers["X-CSRFToken"] = page.cookies["gonggong_csrf"]
                assert [page.post("/groups", json={"name": "Sample"}).status_code for _ in range(4)] == [201] * 4
                cookie = {"Cookie": f"gonggong_session={page.cookies['gonggong_session']}"}
                address = f"wss://localhost:{port}/api/v1/events"
                with connect(address, ssl=tls, origin=origin, additional_headers=cookie, proxy=None) as socket:
                    assert len(json.loads(socket.recv(60))[0]["data"]["heads"]) == 4
            finally:
                caddy.terminate()
