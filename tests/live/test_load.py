"""The server goes on answering while much else is asked of it."""

import fcntl
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from email.utils import parsedate_to_datetime
from pathlib import Path
from time import time

import pytest
from consumer import apply, events, keyed, open_stream
from server import eventually, run
from trades import batch, lots, trade


def status_of(server, name):
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


def test_two_thousand_listeners_take_no_threads_and_hold_up_nobody(server):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    server.post(batch(trade("first")))
    threads = status_of(server, "Threads")
    with ExitStack() as opened:
        for _ in range(2000):
            listener = opened.enter_context(socket.socket())
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            listener.connect(("127.0.0.1", server.port))
            listener.sendall(b"GET /v1/stream?after=1 HTTP/1.1\r\n\r\n")
            assert listener.recv(12) == b"HTTP/1.1 200"
        assert (server.metric("consumers"), status_of(server, "Threads")) == (2000, threads)

        copy, heard = keyed(server.rows()), events(open_stream(server, after=1))
        for start in range(0, 200, 20):
            version = server.post(batch(*lots(20, start)))["version"]
            apply(copy, next(data["changes"] for name, data, _ in heard if name == "changes"))
        assert (version, copy) == (201, keyed(server.rows()))
    eventually(lambda: server.metric("consumers") <= 1)


def test_writes_are_answered_while_the_day_is_sealed(server):
    server.post(batch(*lots(1000)))
    # The roll takes version 1001. It cannot open its file while another process has a lease on that.
    draft = server.store / "day-000000001001.draft"
    draft.touch()
    was_asked_for = []
    signal.signal(signal.SIGIO, lambda *_: was_asked_for.append(True))
    with ThreadPoolExecutor(1) as pool:
        with open(draft) as leased:
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            roll = pool.submit(server.do, "roll")
            eventually(lambda: was_asked_for)
            assert server.post(batch(trade("during")))["version"] == 1002
            assert "during" in server.column("id")
            assert not roll.done()
        assert roll.result()["version"] == 1001
    assert server.post(batch(trade("during")))["duplicates"] == 1
    server.kill()
    assert (len(server.start().rows()), len(server.rows(version=1001))) == (1001, 1000)


def test_rolls_among_writes_lose_and_repeat_nothing(server):
    copy, heard = {}, events(open_stream(server, after=0))
    with ThreadPoolExecutor(3) as pool:
        posts = [pool.submit(server.post, batch(*lots(10, start))) for start in range(0, 3000, 10)]
        while not posts[-1].done():
            server.do("roll")
    assert sum(post.result()["accepted"] for post in posts) == 3000
    while len(copy) < 3000:
        apply(copy, next(data["changes"] for name, data, _ in heard if name == "changes"))
    assert copy == keyed(server.rows())
    assert server.post(batch(*lots(3000)))["duplicates"] == 3000
    assert (server.stop(), run("verify", "--store", server.store).returncode) == (0, 0)


@pytest.mark.parametrize("path", ["/v1/status", "/no/such/route", "/"])
def test_every_reply_is_dated(server, path):
    assert abs(parsedate_to_datetime(server.ask(path).headers["Date"]).timestamp() - time()) < 60


@pytest.mark.parametrize(
    ("accept", "answer"),
    [
        ("text/csv", "text/csv"),
        ("text/csv;q=0", "application/json"),
        ("text/csv; q=0.000, */*", "application/json"),
        ("application/json;q=0, */*", "text/csv"),
        ("text/csv;q=0.2, application/json;q=0.9", "application/json"),
        ("text/html", "application/json"),
        ("text/csv;q=0, application/json;q=0", 406),
    ],
)
def test_accept_is_read_with_its_weights(server, accept, answer):
    reply = server.ask("/v1/unmatched", headers={"Accept": accept})
    assert answer == (reply.headers.get_content_type() if reply.status == 200 else reply.status)
