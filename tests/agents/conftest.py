import pytest

from tests.harness.real_agents import KeyedModelServer


@pytest.fixture(scope="session")
def model():
    with KeyedModelServer() as model:
        yield model
