"""gonggong as people get it: from a clone, a wheel or a git URL."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.harness.client import PASSWORD
from tests.harness.server import SETUP_TOKEN, Server

CHECKOUT = Path(__file__).parent.parent


def run(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def uv():
    return os.environ.get("UV") or shutil.which("uv") or CHECKOUT / ".cache/uv/bin/uv"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree's files, without anything that a build has left."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Sample release"]):
        run(*git, *command, cwd=folder)
    return folder


@pytest.mark.timeout(500)
@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_installed_elsewhere_it_runs_the_main_job_with_its_page(uv, source, tmp_path, origin):
    if origin == "wheel":
        run(uv, "build", "--python", sys.executable, "--out-dir", tmp_path, source)  # by way of the sdist
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{source.as_uri()}"
    # The locked versions, so that a new release of a dependency cannot fail this test.
    run(uv, "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "locked.txt", cwd=source)
    run(uv, "venv", "--python", sys.executable, tmp_path / "venv")
    run(uv, "pip", "install", "--python", tmp_path / "venv", "-c", tmp_path / "locked.txt", package, cwd=tmp_path)

    with Server(tmp_path / "server", program=[tmp_path / "venv/bin/gonggong"], head_start=False) as server:
        browser = httpx.Client(base_url=server.url, trust_env=False)
        page = browser.get("/setup")
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assets = [browser.get(path) for path in re.findall(r'"(/assets/[^"]+)"', page.text)]
        types = {asset.headers["Content-Type"].partition(";")[0] for asset in assets}
        assert types == {"text/javascript", "text/css", "image/svg+xml"}

        form = {"token": SETUP_TOKEN, "username": "admin", "password": PASSWORD}
        group = server.client().post("/setup", **form, bot={"name": "Bot", "agent": "shell"})["group"]
        admin = server.client().sign_in("admin")
        ended = admin.finish(admin.ask(group, "@Bot touch sample.txt && git status --short"), "once")
        assert "?? sample.txt" in ended["reply"]

        served = server.client(admin.post("/machine-codes")["code"]).http.get("/machine/wheel")
    (wheel := tmp_path / served.headers["Content-Disposition"].split('"')[1]).write_bytes(served.content)
    run(uv, "pip", "install", "--python", tmp_path / "venv", "--no-deps", "--reinstall", wheel, cwd=tmp_path)
    assert "unbind" in run(tmp_path / "venv/bin/gonggong", "machine", "--help", cwd=tmp_path)


def test_make_names_each_missing_prerequisite(source, tmp_path):
    for tool in ("make", "find"):
        (tmp_path / tool).symlink_to(shutil.which(tool))

    ended = subprocess.run(["make", "install"], cwd=source, env={"PATH": str(tmp_path)}, capture_output=True, text=True)

    assert ended.returncode != 0
    for words in ("needs Python 3.11", "python.org", "needs Node.js", "nodejs.org", "needs git", "git-scm.com"):
        assert words in ended.stderr
