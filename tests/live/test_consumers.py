import math
import os
import random
import socket

import pytest
from consumer import Background, Mirror, apply, events, keyed, open_stream, poll, repair, row_hash, total
from server import eventually, run
from trades import amend, batch, busy_day, cancel, in_batches, lots, trade


def summary(reply):
    return [(change["version"], change["op"], change["row"]["id"]) for change in reply["changes"]]


def test_changes_are_each_batch_s_net_difference(server):
    server.post(batch(trade("a"), trade("b", second=1), trade("c", "sell", 12, second=2)))
    server.post(batch(amend("x", "c", quantity=3)))
    assert server.do("accounts/A/reload")["version"] == 4
    server.post(batch(amend("y", "b", account="B")))
    assert summary(server.get("changes", after=0)) == [
        (3, "insert", "b"),
        (4, "insert", "a"),
        (4, "update", "b"),
        (5, "update", "b"),
    ]
    assert summary(server.get("changes", after=4, account="A")) == [(5, "delete", "b")]
    assert summary(server.get("changes", after=4, account="B")) == [(5, "insert", "b")]
    assert [name for *_, name in summary(server.get("changes", after=0, table="daily"))] == list("abcxy")
    first = server.get("changes", after=3, limit=1)
    assert (first["version"], first["more"], len(first["changes"])) == (4, True, 2)


def test_changes_name_the_dates_whose_matches_moved(server):
    day = 86_400
    server.post(batch(trade("a"), trade("other", symbol="M")))
    server.post(batch(trade("b", "sell", 4, second=day)))
    server.do("roll")
    server.post(batch(trade("c", "sell", 4, second=2 * day)))
    server.post(batch(cancel("x", "b")))
    dates = [server.get("changes", after=after, limit=1)["match_dates"] for after in (0, 2, 4, 5)]
    assert dates[:3] == [[], ["2026-05-12"], ["2026-05-13"]]
    assert {"2026-05-12", "2026-05-13"} <= set(dates[3])


@pytest.mark.parametrize("seed", range(4))
def test_any_snapshot_plus_its_changes_is_the_table(server, seed):
    """Through rolls, kills, loads by `replay`, and the loss of what was published."""
    chance = random.Random(seed)
    for body in in_batches(busy_day(seed, 600), seed):
        turn = chance.random()
        if turn < 0.06:
            server.kill()
            published = chance.choice(sorted(server.store.glob("changes-*")))
            published.write_bytes(published.read_bytes()[: chance.randrange(published.stat().st_size + 1)])
            if turn < 0.03:
                assert run("replay", "-", "--store", server.store, input=body).returncode in (0, 1)
            if turn < 0.015:
                assert run("roll", "--store", server.store).returncode == 0
            server.start()
        server.post(body)
        if turn > 0.95:
            server.do("roll")
    latest = server.get("unmatched")["version"]
    for version in [0, latest, *chance.sample(range(latest), 8)]:
        query = chance.choice([{}, {"account": "B"}])
        for table in ["unmatched", "daily"] if not query else ["unmatched"]:
            copy = keyed(server.rows(table, version=version, **query))
            if table == "unmatched":
                assert server.get("tree", version=version, **query)["hash"] == total(map(row_hash, copy.values()))
            assert poll(server, copy, version, table=table, limit=50, **query) == latest
            assert copy == keyed(server.rows(table, **query))


def test_a_stream_is_a_snapshot_then_changes_and_resumes_by_id(server):
    server.post(batch(*lots(2500)))
    mirrors = [Mirror(server), Mirror(server, account="A")]
    for seed in (1, 2):
        end = [math.inf]
        listeners = [Background(mirror.follow_to, lambda end=end: end[0]) for mirror in mirrors]
        for body in in_batches([row.replace(f",{seed}A,", ",A,") for row in busy_day(seed, 300, f"{seed}")], seed):
            server.post(body)
        end[0] = server.do("roll")["version"]
        for listener, mirror in zip(listeners, mirrors, strict=True):
            listener.finish()
            assert mirror.copy == keyed(server.rows(**mirror.query)) != {}
        server.post(batch(trade(f"while away {seed}")))


def test_a_stalled_consumer_holds_up_nobody_and_misses_nothing(server):
    stalled = open_stream(server)
    for start in range(0, 40_000, 4000):
        version = server.post(batch(*lots(4000, start, "n" * 300)))["version"]
    assert server.metric("consumers") == 1
    assert server.metric("consumer_lag_versions") > 0
    mirror = Mirror(server)
    mirror.follow_to(lambda: version, stalled)
    assert len(mirror.copy) == 40_000


def test_a_consumer_that_is_cut_off_for_stalling_resumes_without_a_gap(serve):
    server = serve(config="idle_seconds = 1\n")
    stalled = open_stream(server)
    # Small batches, so that some fit whole into what the sockets hold.
    for start in range(0, 30_000, 50):
        version = server.post(batch(*lots(50, start, "n" * 300)))["version"]
    eventually(lambda: server.metric("consumers") == 0)
    mirror = Mirror(server)
    mirror.follow_to(lambda: version, stalled)
    assert 0 < len(mirror.copy) < 30_000
    mirror.follow_to(lambda: version)
    assert len(mirror.copy) == 30_000


def test_a_new_column_changes_no_hash(server):
    server.post(batch(trade("a", note="x")))
    before = server.get("tree")["hash"]
    server.post("id,time,symbol,side,quantity,price,alpha\nb,2026-05-11,Q,buy,1,1,y\nc,2026-05-11,Q,sell,1,1,z\n")
    assert "alpha" in server.get("unmatched")["columns"]
    assert server.get("tree")["hash"] == before


@pytest.mark.parametrize("query", [{}, {"account": "A5"}], ids=["all", "one_account"])
def test_the_tree_leads_to_just_the_wrong_rows(server, query):
    count = int(os.environ.get("DELTAMATCH_TREE_ROWS", 50_000))
    for start in range(0, count, 50_000):
        version = server.post(batch(*lots(50_000, start)))["version"]
    snapshot = server.ask("/v1/unmatched", **query)
    right = keyed(snapshot.json["rows"])
    server.post(batch(*busy_day(1, 200)))
    copy = dict(right)
    *changed, missing = random.Random(1).sample(sorted(copy), 9)
    for seq in changed:
        copy[seq] = copy[seq] | {"price": "6"}
    copy[10**7] = copy.pop(missing) | {"seq": 10**7}
    moved = repair(server, copy, version, **query)
    print(f"10 wrong rows among {len(right):,}: {moved:,} bytes, against a snapshot's {len(snapshot.body):,}")
    assert copy == right
    assert moved < 80_000


def test_sigterm_finishes_the_request_under_way_and_ends_streams(server):
    stream = open_stream(server)
    body = batch(trade("last")).encode()
    with socket.create_connection(("127.0.0.1", server.port)) as slow:
        slow.sendall(b"POST /v1/trades HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(body))
        assert slow.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        assert list(events(stream))[-1][0] == "end"
        slow.sendall(body)
        assert slow.recv(1000).startswith(b"HTTP/1.1 200")
    assert server.process.wait(30) == 0
    copy = {}
    apply(copy, server.start().get("changes", after=0)["changes"])
    assert copy[1]["id"] == "last"
