"""Polling, listening, the hash tree and `follow`."""

import json

from days import DAY, STATEMENT, batch, trade
from program import cells, csv_rows, following
from released import root_hash, row_hash

# As versions 6 and 7: it shrinks t2, and opens a lot.
SALE, PURCHASE = batch(trade("s", "sell", 10, 190)), batch(trade("p", account="FUND"))


def described(changes):
    return [
        f"{change['version']} {change['op']} {change['row']['id']} {change['row']['quantity']}" for change in changes
    ]


def test_polling(server):
    store = server.post("trades", DAY)["store"]
    for rows in (SALE, PURCHASE, batch("cancel,c,t4,,FUND,,,,,,\n")):
        server.post("trades", rows)
    reply = server.get("changes", after=f"{store}:5")
    assert described(reply["changes"]) == ["6 update t2 20", "7 insert p 1", "8 delete t4 40"]
    assert (reply["store"], reply["version"], reply["more"]) == (store, 8, False)
    assert "2025-03-04" in reply["match_dates"]

    assert cells([server.get("changes", after=5, limit=1, store=store)], "version more") == ["6 True"]
    assert described(server.get("changes", after=5, version=7, account="FUND")["changes"]) == ["7 insert p 1"]
    assert described(server.get("changes", after=5, version=6, table="daily")["changes"]) == ["6 insert s 10"]
    dates_alone = server.get("changes", after=5, table="matches")
    assert dates_alone["changes"] == [] and "2025-03-04" in dates_alone["match_dates"]
    text = server.ask("/v1/changes", after=5, version=6, format="csv").text
    assert cells(csv_rows(text), "version op id quantity") == ["6 update t2 20"]
    # Version 3 is inside a batch.
    assert described(server.get("changes", after=3, version=5)["changes"]) == ["5 update t2 30", "5 insert t4 40"]


def test_polling_the_breaks(desk):
    (change,) = desk.get("changes", after=5, table="breaks")["changes"]
    assert (change["op"], change["row"]) == ("insert", desk.rows("breaks")[0])


def test_listening(server):
    store = server.post("trades", DAY)["store"]
    with server.stream() as events:
        snapshot = events.next("snapshot")
        assert (snapshot["store"], snapshot["version"], snapshot["columns"][:2]) == (store, 5, ["seq", "id"])
        assert events.next("rows")["rows"] == server.rows()
        assert cells([events.next("ready")], "version count") == ["5 2"]
        server.post("trades", SALE)
        batch_heard = events.next("changes")
        assert (batch_heard["version"], described(batch_heard["changes"])) == (6, ["6 update t2 20"])
        assert "2025-03-04" in batch_heard["match_dates"]
        last_id = events.last_id

        beat = events.next("heartbeat")
        assert (beat["version"], beat["count"], beat["hash"]) == (6, 2, root_hash(server.rows()))
        assert cells([beat], "breaks rejects pending unmatched_closes") == ["0 0 0 0"]
        assert cells([beat], "latest_version sealed_version oldest_version") == ["6 0 0"]
        assert isinstance(beat["sources"], list)

    server.post("trades", PURCHASE)
    with server.stream({"Last-Event-ID": last_id}) as resumed, server.stream(after=5, account="FUND") as narrow:
        assert described(resumed.next("snapshot", "changes")["changes"]) == ["7 insert p 1"]
        while not (changes := narrow.next("snapshot", "changes")["changes"]):
            pass
        assert described(changes) == ["7 insert p 1"]
        server.process.terminate()
        assert resumed.next("end")["reason"]
    assert server.process.wait() == 0


def test_listening_to_the_other_tables(server):
    server.post("trades", DAY)
    server.post("statements", STATEMENT)
    with server.stream(table="breaks") as events:
        assert events.next("rows")["rows"] == server.rows("breaks")
    version = server.post("trades", SALE)["version"]
    with server.stream(table="daily", after=version - 1) as events:
        assert described(events.next("changes")["changes"]) == [f"{version} insert s 10"]


def test_the_hash_tree(desk):
    rows = desk.rows()
    tree = desk.get("tree")
    assert tree["hash"] == root_hash(rows)
    (root,) = tree["nodes"]
    assert [child["node"] for child in root["children"]] == list("0123456789abcdef")
    assert cells(root["children"][:2], "hash count") == [f"{tree['hash']} 2", f"{0:064x} 0"]

    leaves = desk.get("tree", node="0002,0004", version=5)["nodes"]
    found = [cells(leaf["rows"], "seq hash") for leaf in leaves]
    assert found == [[f"{row['seq']} {row_hash(row):064x}"] for row in rows]
    assert desk.get("tree", account="FUND")["hash"] == root_hash(rows[1:])
    assert desk.get("tree", version=3)["hash"] == root_hash(desk.rows(version=3))
    assert desk.get("tree", table="breaks")["hash"] == root_hash(desk.rows("breaks"), "breaks")


def test_follow_prints_the_snapshot_and_then_each_change(server):
    server.post("trades", DAY)
    with following(server.url, "--format", "json") as lines:
        assert described(map(json.loads, lines(2))) == ["5 insert t2 30", "5 insert t4 40"]
        server.post("trades", SALE)
        assert described([json.loads(lines(3)[2])]) == ["6 update t2 20"]

    server.post("trades", PURCHASE)
    with following(server.url, "--after", 5, "--account", "DESK", "--format", "csv") as lines:
        (row,) = csv_rows("\n".join(lines(2)))
        assert cells([row], "version op id quantity") == ["6 update t2 20"]
        assert json.loads(row["attributes"])["venue"] == "Y"
    with following(server.url, "--after", 6, "--format", "table") as lines:
        assert lines(2)[1].split()[:4] == ["7", "insert", "7", "p"]
