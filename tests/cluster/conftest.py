import itertools

import pytest
from desk import Desk
from nats_nodes import Nodes

STREAMS = itertools.count()


@pytest.fixture(scope="session")
def nodes(tmp_path_factory):
    with Nodes(tmp_path_factory.mktemp("nats")) as started:
        yield started


@pytest.fixture
def desk(nodes, serve):
    """A stream of the test's own, not yet made."""
    nodes.start()
    return Desk(nodes, f"s{next(STREAMS)}", serve)
