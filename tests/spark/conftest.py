import pytest
from local_spark import start_cluster


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = start_cluster(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()
