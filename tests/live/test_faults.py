"""A store that has met a fault opens, says what it found, and goes on."""

import json
import shutil
import socket

import pytest
from consumer import keyed, poll
from server import ROOT, eventually, run
from trades import batch, trade

ABORTED = ROOT / "tests" / "fixtures" / "aborted-stores"


def shown(table, store):
    done = run("show", table, "--store", store, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", ["amended-multiplier", "backdated-trade", "moved-trade"])
def test_a_store_that_holds_an_unbookable_row_opens_with_it_rejected(serve, tmp_path, name):
    store = shutil.copytree(ABORTED / name, tmp_path / "store")
    *good, _ = (ABORTED / f"{name}.csv").read_text().splitlines(keepends=True)
    [reject] = shown("rejects", store)
    assert (reject["file"], reject["line"]) == (f"{name}.csv", len(good) + 1)
    assert len(shown("daily", store)) == len(good) - 1
    checked = run("verify", "--store", store)
    assert (checked.returncode, f"{name}.csv:{len(good) + 1}" in checked.stderr) == (1, True)
    lots = shown("unmatched", store)

    server = serve()
    assert (server.rows(), server.rows("rejects")) == (lots, [reject])
    assert server.post(batch(trade("next", account="OTHER")))["version"] == len(good) + 1
    server.do("roll")
    assert server.stop() == 0
    assert shown("rejects", store) == [reject]
    assert run("verify", "--store", store).returncode == 0


@pytest.mark.parametrize("name", ["amended-multiplier", "backdated-trade", "moved-trade"])
def test_such_a_row_is_refused_before_it_is_stored_even_across_rolls(serve, name):
    server = serve("--method", "average")
    header, *rows = (ABORTED / f"{name}.csv").read_text().splitlines(keepends=True)
    statuses = []
    for row in rows:
        statuses.append(server.ask("/v1/trades", header + row).status)
        server.do("roll")
    assert sorted(statuses) == [200] * (len(rows) - 1) + [422]
    assert server.rows("rejects") == []


def test_a_pool_s_multipliers_are_remembered_after_its_lots_have_closed(serve):
    server = serve("--method", "average")
    header = "action,id,ref,time,symbol,side,quantity,price,multiplier\n"
    server.post(
        header
        + "new,a,,2026-03-02T10:00:00Z,K,buy,1,1,0.000001\n"
        + "new,b,,2026-03-02T12:00:00Z,K,sell,1,1,0.000001\n"
        + "amend,e,b,,,,,,1000\n"
    )
    server.do("roll")
    assert server.ask("/v1/trades", header + "new,c,,2026-03-02T11:00:00Z,K,buy,1,900000000000,\n").status == 422


def test_a_changes_file_that_cannot_be_written_stops_nothing(serve):
    server = serve()
    server.post(batch(trade("a")))
    (server.store / "changes-000000000002").symlink_to("/dev/full")
    server.do("roll")
    server.post(batch(trade("b")))
    assert "changes-000000000002: No space left on device" in server.log()
    server.kill()
    server.start().post(batch(trade("c")))
    copy = {}
    poll(server, copy, 0)
    assert copy == keyed(server.rows()) and len(copy) == 3


@pytest.mark.parametrize("damaged", ["changes-000000000000", "changes-000000000002", "head"])
def test_verify_warns_of_damage_to_a_file_that_the_store_can_do_without(server, damaged):
    server.post(batch(trade("a")))
    server.do("roll")
    server.post(batch(trade("b")))
    assert run("verify", "--store", server.store).returncode == 0
    content = bytearray((server.store / damaged).read_bytes())
    content[-10] ^= 1
    (server.store / damaged).write_bytes(content)
    checked = run("verify", "--store", server.store)
    assert (checked.returncode, f"{damaged} is damaged" in checked.stderr) == (1, True)


def test_idle_listeners_leave_room_for_writers(serve):
    server = serve(config="max_connections = 8\n")
    listeners = []
    for _ in range(12):
        listeners.append(socket.create_connection(("127.0.0.1", server.port)))
        listeners[-1].sendall(b"GET /v1/stream HTTP/1.1\r\n\r\n")
        if listeners[-1].recv(12) != b"HTTP/1.1 200":
            listeners.pop().close()
    assert len(listeners) >= 6
    eventually(lambda: server.ask("/v1/trades", batch(trade("a"))).status == 200)
