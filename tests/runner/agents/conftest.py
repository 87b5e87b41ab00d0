import os

import pytest

from gonggong.runner.agents import Agents


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An environment with no agent, Node or key in it, whatever this computer has."""
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    (home := tmp_path / "home" / "bin").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home.parent))
    monkeypatch.setenv("PATH", str(home))
    return home.parent


@pytest.fixture
def program(home):
    """Puts a shell script on the PATH."""

    def add(name, script=""):
        path = home / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return add


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "数据 folder").mkdir()
    return folder


@pytest.fixture
def changes():
    return []


@pytest.fixture
async def agents(data, changes):
    machine = Agents(data, lambda: changes.append(machine.inventory()))
    yield machine
    await machine.close()


@pytest.fixture
def info(agents):
    return lambda name: next(agent for agent in agents.inventory().agents if agent.name == name)
