import pytest

from tests.harness.feishu_bridge import FeishuBridge


@pytest.fixture
def bridge(server, platforms):
    bridge = FeishuBridge(server, platforms["feishu"])
    yield bridge
    bridge.unbind()


@pytest.fixture
def team(bridge, owner, group, bot):
    """An IM group, linked to the group."""
    return bridge.linked_chat(owner, group)
