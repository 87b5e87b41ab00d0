"""Fixtures for tests that drive a real server."""

from contextlib import ExitStack

import pytest

from tests.harness import qq_bridge
from tests.harness.feishu import Feishu
from tests.harness.qq import QQ
from tests.harness.receiver import Receiver
from tests.harness.server import Server
from tests.harness.wechat import WeChat
from tests.harness.wechat_bridge import QUICK


@pytest.fixture(scope="session")
def platforms():
    """The fake IM platforms, by name. A test keeps to apps and people of its own on them."""
    fakes = {"feishu": Feishu("feishu"), "lark": Feishu("lark"), "wechat": WeChat(), "qq": QQ()}
    with ExitStack() as running:
        yield {name: running.enter_context(fake) for name, fake in fakes.items()}


@pytest.fixture(scope="session")
def platforms_env(platforms):
    return {name: value for fake in platforms.values() for name, value in fake.env.items()} | QUICK | qq_bridge.QUICK


@pytest.fixture(scope="session")
def server(tmp_path_factory, platforms_env):
    """Shared: a test that uses it keeps to people and groups of its own."""
    # A streamed reply holds back an end that could begin a secret, so this begins as no word does.
    env = {"SAMPLE_SERVER_SECRET": "§ for the server only", **platforms_env}
    with Server(tmp_path_factory.mktemp("shared"), env=env) as server:
        server.add_mock_agent("steerable", quirks="steering,commands")
        server.set_up()
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def own_server(tmp_path, platforms_env):
    """For a test that restarts the server or changes its machine."""
    with Server(tmp_path, env=platforms_env) as server:
        server.set_up()
        yield server


@pytest.fixture
def set_parameters(server):
    before = server.admin.get("/parameters")
    yield lambda **values: server.admin.patch("/parameters", **values)
    server.admin.patch("/parameters", **before)


@pytest.fixture
def owner(server):
    return server.person()


@pytest.fixture
def member(server):
    return server.person(can_host=False)


@pytest.fixture
def group(owner, member):
    return owner.create_group(member)


@pytest.fixture
def bot(owner, group):
    return owner.add_bot(group, "dev")


@pytest.fixture
def gate(tmp_path):
    """A run that is told `[[wait {gate}]]` goes on once this file exists."""
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()
