from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def policy_disk(tmp_path_factory):
    """A workspace beside a home and a folder that is neither. Commands are only parsed, so nothing changes it."""
    top = tmp_path_factory.mktemp("disk").resolve()
    files = """work/README.md work/.env work/src/app.py work/src/lib/util.py work/文档/说明.md work/build/out.js
        work/.git/config work/.claude/settings.json work/vendor/dep/.git/config work/odd/--force work/links/plain.txt
        work/.venv/bin/activate home/.ssh/id_ed25519 outside/secret.txt"""
    for name in files.split():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    links = {"out": "../../outside", "secret.txt": "../../outside/secret.txt", "in": "../src/lib", "git": "../.git"}
    for name, target in (links | {"loop": "loop", "env": "../.env", "disk": "/dev/sdz"}).items():
        (top / "work/links" / name).symlink_to(target)
    return top


@pytest.fixture
def workspace(policy_disk, monkeypatch):
    monkeypatch.setenv("HOME", str(policy_disk / "home"))
    return policy_disk / "work"


def pytest_generate_tests(metafunc):
    if "row" in metafunc.fixturenames:
        metafunc.parametrize("row", rows(), ids=lambda row: row[1][:60])


@pytest.fixture(scope="session")
def table():
    return rows()


def rows():
    found = []
    for line in Path(__file__).with_name("commands.txt").read_text("utf-8").splitlines():
        if line.startswith("== "):
            heading = tuple(line.split()[1:])
        elif line and not line.startswith("#"):
            found.append((heading, line.replace("⏎", "\n")))
    return found
