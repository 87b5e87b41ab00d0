"""Real npm, against a registry of our own that serves stand-ins under the catalogue's names."""

import asyncio
import io
import json
import shutil
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from gonggong.protocol.base import Problem
from gonggong.runner.agents import Agents
from gonggong.runner.agents.catalogue import CATALOGUE

TOOLS = {name: shutil.which(name) for name in ("node", "npm", "sh", "sleep", "env", "mkdir", "ln")}
GEMINI = CATALOGUE["gemini"]


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path.replace("%2f", "/"))
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"{}")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def publish(home, monkeypatch):
    for name, path in TOOLS.items():
        (home / "bin" / name).symlink_to(path)
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.files, url = {}, f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("npm_config_registry", url)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def add(name, script="exit 0"):
            listing = CATALOGUE[name]
            manifest = {"name": listing.package, "version": listing.version, "bin": {listing.program: "main.js"}}
            manifest["scripts"] = {"postinstall": script}
            packed = io.BytesIO()
            with tarfile.open(fileobj=packed, mode="w:gz") as archive:
                for file, text in {"package.json": json.dumps(manifest), "main.js": "#!/usr/bin/env node\n"}.items():
                    member = tarfile.TarInfo(f"package/{file}")
                    member.size = len(text)
                    archive.addfile(member, io.BytesIO(text.encode()))
            manifest |= {"dist": {"tarball": f"{url}/{name}.tgz"}, "hasInstallScript": True}
            index = {"name": listing.package, "versions": {listing.version: manifest}}
            server.files |= {f"/{listing.package}": json.dumps(index).encode(), f"/{name}.tgz": packed.getvalue()}

        yield add
        server.shutdown()


@pytest.fixture
def endless_install(publish, home):
    """Publishes an OpenCode whose install never ends. Gives a function that waits for its process."""
    file = home / "pid"
    publish("opencode", f"echo $$ > '{file}'; exec sleep 600")

    async def process():
        await until(lambda: file.exists() and file.read_text())
        return psutil.Process(int(file.read_text()))

    return process


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_launch_waits_for_the_install(agents, publish, info, changes, data):
    publish("gemini", "exit 1")  # only an agent that needs its install script gets to run it
    agents.install("gemini")
    agents.install("gemini")
    assert info("gemini").state == "installing"
    abandoned = asyncio.create_task(agents.launch("gemini", ""))
    await asyncio.sleep(0)
    abandoned.cancel()

    assert Path((await agents.launch("gemini", "")).command[1]).is_relative_to(data / "agents")
    assert (info("gemini").state, info("gemini").version) == ("installed", GEMINI.version)
    assert changes == [agents.inventory()]


async def test_two_installers_share_one_install_that_others_see(publish, info, data, home):
    publish("opencode", f"echo ran >> '{home}/runs'")
    others = [Agents(data, lambda: None) for _ in range(2)]
    for other in others:
        other.install("opencode")
    await asyncio.gather(*(other.installed("opencode") for other in others))
    assert (home / "runs").read_text() == "ran\n"
    assert info("opencode").state == "installed"


async def test_a_failure_quotes_no_part_of_a_token(agents, publish, info, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", "sample-" * 100)  # longer than what is quoted
    publish("opencode", "echo refused $NPM_TOKEN >&2; exit 1")
    agents.install("opencode")
    with pytest.raises(Problem, match="install_failed"):
        await agents.installed("opencode")
    assert "refused [secret]" in info("opencode").problem.params["detail"]


async def test_a_failure_is_shown_and_can_be_retried(agents, publish, info, changes, data):
    agents.install("gemini")
    with pytest.raises(Problem, match="install_failed"):
        await agents.launch("gemini", "")
    assert (info("gemini").state, len(changes)) == ("missing", 1)
    assert "404" in info("gemini").problem.params["detail"]
    assert not (data / "agents" / "gemini").exists()

    publish("gemini")
    agents.install("gemini")
    await agents.installed("gemini")
    assert (info("gemini").state, info("gemini").problem) == ("installed", None)


async def test_an_unreachable_registry_is_named(agents, publish, monkeypatch, unused_tcp_port):
    monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{unused_tcp_port}")
    monkeypatch.setenv("npm_config_fetch_retries", "0")
    agents.install("gemini")
    with pytest.raises(Problem, match=r"install_network.*ECONNREFUSED"):
        await agents.installed("gemini")


async def test_an_install_without_its_binary_does_not_count(agents, publish, info):
    publish("codex")
    agents.install("codex")
    with pytest.raises(Problem, match="install_incomplete"):
        await agents.installed("codex")
    assert info("codex").state == "missing"


async def test_closing_ends_an_install(agents, endless_install, info):
    agents.install("opencode")
    script = await endless_install()
    await agents.close()
    await until(lambda: has_ended(script))
    assert info("opencode").state == "missing"


async def test_a_killed_install_leaves_nothing_that_runs_or_counts(agents, endless_install, publish, info, data):
    cli = "from gonggong.cli.agents import agents; agents()"
    installer = await asyncio.create_subprocess_exec(sys.executable, "-c", cli, "install", "opencode", "--data", data)
    script = await endless_install()
    installer.kill()
    await installer.wait()
    await until(lambda: has_ended(script))
    assert info("opencode").state == "missing"

    publish("opencode")
    shutil.rmtree(Path.home() / ".npm")  # npm remembers the endless one
    agents.install("opencode")
    await agents.installed("opencode")
    assert info("opencode").state == "installed"


async def test_an_old_node_is_named_with_how_to_get_a_new_one(agents, program, info):
    program("node", "echo v20.1.0")
    program("npm")
    assert [agent.name for agent in agents.inventory().agents if agent.installable] == ["opencode", "codex", "gemini"]
    assert info("claude").problem.code == "node_needed"
    with pytest.raises(Problem, match="node_needed"):
        agents.install("claude")


async def test_without_a_node_one_is_fetched_and_kept_off_the_agents_path(agents, publish, program, home, data):
    (home / "bin" / "node").unlink()
    program("micromamba", f'mkdir -p "$6/bin" && ln -s "{TOOLS["node"]}" "$6/bin/node"')
    publish("gemini")
    agents.install("gemini")
    launch = await agents.launch("gemini", "")
    assert launch.command[0] == str(data / "agents/node/bin/node")
    assert launch.env["PATH"] == str(home / "bin")
