import pytest

from tests.harness.laptop import Laptop


@pytest.fixture
def owner(server):
    return server.person(can_host=False)


@pytest.fixture
def laptop(tmp_path, owner):
    with Laptop(tmp_path, owner) as laptop:
        yield laptop


@pytest.fixture
def bot(owner, group, laptop):
    return owner.add_bot(group, "dev", machine=laptop.id)
