import contextlib
import os
import signal

import pytest
from days import DAY, STATEMENT
from serving import Server


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path, monkeypatch):
    """Each test names its files relative to an empty folder, and has none of the caller's tokens."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("DELTAMATCH_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    started = []

    def start(*flags, **options):
        started.append(Server(*flags, **options))
        return started[-1]

    yield start
    for server in started:
        was_sound = server.process.poll() in (None, 0, -signal.SIGKILL)
        server.kill()
        assert was_sound, server.log.read_text(errors="replace")


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """A server with `DAY` and then `STATEMENT`, for tests that only read."""
    with contextlib.chdir(tmp_path_factory.mktemp("desk")):
        started = Server()
    try:
        started.post("trades", DAY)
        started.post("statements", STATEMENT)
        yield started
    finally:
        started.kill()
