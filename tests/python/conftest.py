import pytest

from deltamatch import Client


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client
