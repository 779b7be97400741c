import os
import time
from datetime import date
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
from deltalake import DeltaTable
from sinks import AWKWARD_TEXTS, Running, awkward_rows, cells, kill_at_random_through_a_day, sink
from trades import amend, batch, busy_day, cancel, in_batches, trade

from deltamatch import Client

DAY = 86_400


def read(lake, name, version=None):
    return DeltaTable(lake / name, version=version).to_pyarrow_table()


def matches(lake):
    return cells(read(lake, "matches").drop_columns("trade_date"))


def assert_equal(lake, client):
    for name in ("daily", "unmatched"):
        assert cells(read(lake, name)) == cells(client.table(name))


def test_killed_at_random_it_ends_equal_with_its_history(server, client, tmp_path):
    lake = tmp_path / "lake"
    kill_at_random_through_a_day(server, tmp_path, "delta", server.url, lake)
    client.roll()
    sink("delta", server.url, lake, "--once")
    assert_equal(lake, client)
    assert matches(lake) == cells(client.table("matches")) != []

    table, copy = DeltaTable(lake / "unmatched"), {}
    feed = pa.table(table.load_cdf(starting_version=0).read_all()).to_pylist()
    for change in sorted(feed, key=lambda row: (row["_commit_version"], row["_change_type"] != "update_preimage")):
        row = {name: value for name, value in change.items() if name[0] != "_"}
        if change["_change_type"] in ("delete", "update_preimage"):
            assert copy.pop(row["seq"]) == row
        else:
            assert copy.setdefault(row["seq"], row) is row
    assert copy == {row["seq"]: row for row in read(lake, "unmatched").to_pylist()}

    assert table.version() > 10
    for version in range(1, table.version(), 3):
        ours = DeltaTable(lake / "unmatched", version=version).transaction_version(
            f"deltamatch:{client.status()['store']}"
        )
        assert cells(read(lake, "unmatched", version)) == ([] if ours is None else cells(client.table(version=ours)))


def test_polars_and_duckdb_find_a_row_by_an_18_place_decimal(server, client, tmp_path):
    lake, price = tmp_path / "lake", Decimal("12345678.123456789012345678")
    for rows in ([trade("a", price=price)], [trade("b", price=price + Decimal("1E-18")), amend("c", "b", quantity=3)]):
        client.post(batch(*rows).encode())
        sink("delta", server.url, lake, "--once")
    for name, count in (("daily", 3), ("unmatched", 2)):
        frame = pl.scan_delta(lake / name)
        wanted = pl.lit(price, pl.Decimal(38, 18))
        assert (len(frame.collect()), frame.filter(pl.col("price") == wanted).collect()["id"].to_list()) == (
            count,
            ["a"],
        )
        rows = duckdb.from_arrow(DeltaTable(lake / name).to_pyarrow_dataset())
        assert rows.filter(f"price = {price}").select("id, trade_date").fetchall() == [("a", date(2026, 5, 11))]
        assert DeltaTable(lake / name).to_pyarrow_table(filters=[("price", "=", price)])["id"].to_pylist() == ["a"]


def test_attributes_of_any_name_extend_the_tables(server, client, tmp_path):
    lake = tmp_path / "lake"
    for rows in ([{**awkward_rows()[0], "id": "first"}], awkward_rows()):
        client.post(rows)
        sink("delta", server.url, lake, "--once")
    client.post([{"action": "amend", "id": "e", "ref": "w1", "price": 1, "Order Type": "limit", "order.type": "x"}])
    sink("delta", server.url, lake, "--once")
    assert_equal(lake, client)
    rows = pl.read_delta(lake / "unmatched").sort("seq")
    assert rows["account"].to_list()[1:] == AWKWARD_TEXTS
    assert (rows["time"][0].microsecond, rows["time_ns"][0] % 10**9) == (999_999, 999_999_999)


def test_matches_come_with_the_roll_and_follow_later_edits(server, client, tmp_path):
    lake = tmp_path / "lake"

    def after(*rows):
        client.post(batch(*rows).encode()) if rows else client.roll()
        sink("delta", server.url, lake, "--once")
        return [(row["close_id"], row["pnl"]) for row in read(lake, "matches").sort_by("close_id").to_pylist()]

    assert after(trade("a"), trade("b", "sell", 4, 6, second=1), trade("c", "sell", 1, 7, second=DAY)) == []
    assert after() == [("b", 4), ("c", 2)]
    assert after(trade("d", "sell", 1, 8, second=2 * DAY), amend("e", "a", price=4)) == [("b", 8), ("c", 3)]
    assert after(cancel("f", "b")) == [("c", 3)]
    assert after() == [("c", 3), ("d", 4)]


def test_away_past_retention_it_recovers_and_says_so(serve, tmp_path):
    server, lake = serve(config="[store]\nretention_days = 0\n"), tmp_path / "lake"
    client = Client(server.url)
    client.post(batch(trade("a"), trade("b", "sell", 4, 6, second=1), trade("x", symbol="X")).encode())
    client.roll()
    sink("delta", server.url, lake, "--once")
    client.post(batch(trade("lost", "sell", symbol="X", second=DAY)).encode())
    client.roll()
    server.do("vacuum")
    client.post(batch(trade("c", "sell", 1, 7, second=2 * DAY)).encode())
    client.roll()
    said = sink("delta", server.url, lake, "--once").stderr
    assert "recovering from a snapshot" in said and "daily lacks the rows" in said
    assert cells(read(lake, "unmatched")) == cells(client.table())
    assert sorted(read(lake, "daily")["id"].to_pylist()) == ["a", "b", "c", "x"]
    assert sorted(read(lake, "matches")["close_id"].to_pylist()) == ["b", "c"]
    assert "recovering" not in sink("delta", server.url, tmp_path / "new", "--once").stderr
    assert cells(read(tmp_path / "new", "daily")) == cells(client.table("daily"))


def test_an_outage_is_waited_out_and_small_files_are_compacted(server, client, tmp_path):
    lake = tmp_path / "lake"
    with Running(tmp_path, "delta", server.url, lake, "--file-retention-days", 0) as running:
        running.says("caught up")
        assert "another sink" in sink("delta", server.url, lake, "--once", status=2).stderr
        server.kill()
        running.says(f"no answer from {server.url}")
        server.start()
        running.says("going on")
        for rows in in_batches([trade(f"t{n}") for n in range(5000)], 1, 3):
            client.post(rows.encode())
            if "daily: compacted" in running.path.read_text():
                break
            time.sleep(0.02)
        running.says("daily: compacted")
    sink("delta", server.url, lake, "--once", "--file-retention-days", 0)
    assert_equal(lake, client)
    daily = DeltaTable(lake / "daily")
    assert len(daily.file_uris()) == len(list((lake / "daily").glob("trade_date=*/*.parquet"))) < 10


def test_an_old_file_is_kept_for_a_week_after_it_leaves_the_table(server, client, tmp_path):
    lake = tmp_path / "lake"
    for rows in (trade("a"), trade("b", "sell", 4)):
        client.post(batch(rows).encode())
        sink("delta", server.url, lake, "--once")
    stray = lake / "unmatched/left-by-a-kill.parquet"
    stray.touch()
    for path in (lake / "unmatched").glob("*.parquet"):
        os.utime(path, (time.time() - 8 * DAY,) * 2)
    sink("delta", server.url, lake, "--once")
    before = read(lake, "unmatched", DeltaTable(lake / "unmatched").version() - 1)
    assert (before["quantity"].to_pylist(), stray.exists()) == ([10], False)


def test_settings_and_the_store_are_the_tables_own(serve, tmp_path):
    server, other, lake = serve(), serve(store="other"), tmp_path / "lake"
    server.post(batch(*busy_day(1, 20)))
    for flags, log, files in [([], 30, 7), (["--log-retention-days", 90, "--file-retention-days", 14], 90, 14)]:
        sink("delta", server.url, lake, "--once", *flags)
        for name in ("daily", "unmatched", "matches"):
            settings = DeltaTable(lake / name).metadata().configuration
            assert settings["delta.logRetentionDuration"] == f"interval {log} days"
            assert settings["delta.deletedFileRetentionDuration"] == f"interval {files} days"
    daily = DeltaTable(lake / "daily").metadata()
    assert (daily.partition_columns, daily.configuration["delta.appendOnly"]) == (["trade_date"], "true")
    assert "is not of the server's store" in sink("delta", other.url, lake, "--once", status=2).stderr
    other.kill()
    assert "no answer" in sink("delta", other.url, lake, "--once", "--patience", 0.2, status=2).stderr
    assert "is a URL" in sink("delta", server.url, "s3://bucket/lake", status=2).stderr
