import os

import pytest

from gonggong.runner.masking import known
from tests.runner.machine import Machine
from tests.runner.project import Project


@pytest.fixture(autouse=True)
def no_known_secrets(monkeypatch):
    """They are kept for the whole process, and one test's must not hold back another's words."""
    monkeypatch.setattr(known, "_values", known._Values(()))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user with no git identity, credentials or proxy."""
    folder = tmp_path / "home"
    folder.mkdir(exist_ok=True)
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "SSH_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


@pytest.fixture
async def machine(tmp_path, home):
    machine = Machine(tmp_path / "data")
    await machine.start()
    yield machine
    await machine.close()


@pytest.fixture
async def plain(tmp_path, home):
    project = Project(tmp_path / "我的 项目", tmp_path / "tracker-data")
    yield project
    await project.tracker.close()


@pytest.fixture
def project(plain):
    plain.git("init", "--initial-branch=main")
    return plain
