import pytest

from tests.browser.conftest import browser, new_tab, open_chat  # noqa: F401
from tests.services.cluster import Cluster


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        yield cluster
        assert "deadlock" not in (cluster.postgres.folder / "log").read_text()


@pytest.fixture
def cluster(running_cluster):
    """Shared by a file's tests: each brings its own people, and starts again what it kills."""
    yield running_cluster
    print(running_cluster.logs())
