"""deltamatch.spark on two executors, against one process."""

import os
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from histories import COLUMNS, history
from local_spark import EXECUTORS, executors
from server import ROOT, eventually

import deltamatch
import deltamatch.spark
from deltamatch.spark import groups, tasks

pytestmark = [pytest.mark.filterwarnings("ignore::deltamatch.DataWarning"), pytest.mark.timeout(900)]
TABLES = ("unmatched", "matches", "positions", "pending", "warnings", "rejects", "gains")


def frame_of(rows, columns=COLUMNS):
    return pa.table({name: pa.array([row.get(name) for row in rows], pa.string()) for name in columns})


def in_own_symbols(seed):
    """A random history of events and edits, which shares no symbol and no id with another."""
    prefix = "".join(chr(ord("A") + int(digit)) for digit in f"{seed:02}")
    for row in history(seed).rows:
        names = {name: f"{prefix}{row[name]}" for name in ("id", "ref", "lot", "symbol", "to_symbol") if name in row}
        yield row | names


def numbered(spark, table):
    """Shuffled, with the order of arrival in a column."""
    return spark.createDataFrame(table.append_column("seq", pa.array(range(len(table))))).repartition(5)


def assert_same(found, expected, tables=TABLES):
    for name in tables:
        got = getattr(found, name).toArrow()
        wanted = getattr(expected, name).to_arrow().drop_columns(tasks.LOCAL_COLUMNS.get(name, []))
        assert sorted(got.column_names) == sorted(wanted.column_names), name
        rows = [Counter(tuple(sorted(row.items())) for row in table.to_pylist()) for table in (got, wanted)]
        assert rows[0] == rows[1], name


def test_histories_of_events_and_edits_give_what_one_process_does(spark):
    table = frame_of([row for seed in range(60) for row in in_own_symbols(seed)])
    options = {"methods": {"B": "lifo", "C": "hifo"}, "rejects": "collect"}
    found = deltamatch.spark.match(numbered(spark, table), order_by="seq", partitions=6, gains=True, **options)
    expected = deltamatch.match(table.append_column("seq", pa.array(range(len(table)))), **options)
    assert len(expected.matches) > 500
    assert_same(found, expected)


def linked_pairs(number):
    """Each kind of link on its own, so that no other can hide the loss of one."""
    tag = "".join(chr(ord("A") + int(digit)) for digit in f"{number:02}")

    def row(action, name, hour, symbol=None, **cells):
        given = {"time": f"2026-03-02T{hour}:00:00Z"} if hour else {}
        return {"action": action, "id": name + tag, "symbol": symbol and symbol.replace("#", tag), **given, **cells}

    def trade(name, hour, symbol, side, **cells):
        return row(
            "new", name, hour, symbol, **{"account": "A", "side": side, "quantity": "2", "price": str(hour)} | cells
        )

    for kind, event in {
        "CV": {"action": "convert"},
        "SP": {"action": "spinoff", "ratio": "1:1", "cost_share": "0.5"},
    }.items():
        yield trade(kind + "1", 10, kind + "#", "buy")
        yield row("", kind + "2", 11, kind + "#", to_symbol=f"{kind}2{tag}") | event
        yield trade(kind + "3", 12, kind + "2#", "sell")
    yield trade("t1", 10, "TR#", "buy")
    yield row("transfer", "t2", 11, "TR#", account="A", to_account="B")
    yield row("split", "t3", 12, "TR#", ratio="2:1")
    yield trade("t4", 13, "TR#", "sell", account="B")
    yield trade("o1", 10, "OP#  260320C00020000", "buy")
    yield row("exercise", "o2", 11, "OP#260320C00020000", account="A")
    yield trade("o3", 12, "OP#", "sell")
    # Edits with no symbol, one before its trade, in a chain whose last moves the trade.
    yield row("amend", "m3", None, ref="m2" + tag, price="7")
    yield trade("m1", 10, "MV#", "buy")
    yield row("amend", "m2", None, ref="m1" + tag, quantity="3")
    yield row("amend", "m4", None, "MW#", ref="m3" + tag)
    yield trade("m5", 12, "MW#", "sell")
    yield trade("c1", 10, "CA#", "buy")
    yield row("cancel", "c1", None)
    yield row("cancel", "p1", None, ref="nobody" + tag)
    yield trade("r1", 10, "RE#", "sideways")


def test_each_kind_of_link_keeps_its_books_together(spark):
    table = frame_of([row for number in range(12) for row in linked_pairs(number)])
    with pytest.warns(deltamatch.DataWarning, match="edits that fit no trade, in the pending table: 12"):
        found = deltamatch.spark.match(spark.createDataFrame(table), partitions=7, rejects="collect")
    expected = deltamatch.match(table, rejects="collect")
    assert (len(expected.matches), len(expected.rejects)) == (5 * 12, 12)
    assert_same(found, expected, TABLES[:-1])
    # No partition had it all: there are pieces of positions from several.
    assert found._pieces.where("table = 'positions' and size > 0").count() > 3
    with pytest.raises(deltamatch.InputError, match="gains=True"):
        found.gains.count()


def test_an_executor_that_is_killed_while_it_matches_changes_nothing(spark, tmp_path, monkeypatch):
    table = frame_of([row for seed in range(30) for row in in_own_symbols(seed)])
    marker, match = tmp_path / "held", tasks.Job.match

    def match_and_hold_one(job, batches):
        """The third partition's first attempt stops after a piece, and names its worker."""
        from pyspark import TaskContext

        for piece in match(job, batches):
            yield piece
            if TaskContext.get().partitionId() == 2 and not marker.exists():
                marker.write_text(f"{os.getpid()}\n")
                time.sleep(60)

    class HeldJob(tasks.Job):
        def match(self, batches):
            return match_and_hold_one(self, batches)

    monkeypatch.setattr(deltamatch.spark.matching, "Job", HeldJob)
    eventually(lambda: len(executors()) == EXECUTORS)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(
            deltamatch.spark.match, numbered(spark, table), order_by="seq", partitions=6, gains=True, rejects="collect"
        )
        while not (marker.exists() and marker.read_text().endswith("\n")):
            assert not job.done(), job.result()
            time.sleep(0.05)
        worker = int(marker.read_text())
        [victim] = [one for one in executors() if worker in [child.pid for child in one.children(recursive=True)]]
        os.kill(victim.pid, signal.SIGKILL)
        found = job.result()
    assert victim.pid not in [one.pid for one in executors()]
    assert_same(found, deltamatch.match(table.append_column("seq", pa.array(range(len(table)))), rejects="collect"))


def test_what_cannot_be_matched_is_refused_on_the_driver(spark, monkeypatch):
    trades = spark.createDataFrame(frame_of(list(linked_pairs(0))))
    with pytest.raises(deltamatch.InputError, match="shuffled"):
        deltamatch.spark.match(trades.repartition(3))
    with pytest.raises(deltamatch.InputError, match="order_by must name"):
        deltamatch.spark.match(trades, order_by="arrival")
    with pytest.raises(deltamatch.InputError, match="no column for symbol"):
        deltamatch.spark.match(trades.drop("action", "ref", "symbol"))
    with pytest.raises(deltamatch.RejectedRows, match="side 'sideways': is not buy or sell") as raised:
        deltamatch.spark.match(trades)
    assert raised.value.rejects.count() == 1
    monkeypatch.setattr(groups, "MOST_LINKS", 1)
    with pytest.raises(deltamatch.InputError, match="over 1 "):
        deltamatch.spark.match(trades)


def test_the_manual_runs(spark, tmp_path, monkeypatch):
    [code] = re.findall(r"^```py\n(.*?)^```$", (ROOT / "docs/spark.md").read_text(), re.M | re.S)
    rows = [row for row in linked_pairs(0) if row.get("side") != "sideways"]
    typed = {"time": "timestamp", "price": "decimal(18,4)", "quantity": "double"}
    trades = numbered(spark, frame_of(rows)).withColumnRenamed("seq", "arrival")
    trades.withColumns({name: trades[name].cast(kind) for name, kind in typed.items()}).write.parquet(
        f"{tmp_path}/trades"
    )
    exec(code.replace("/data/", f"{tmp_path}/"), {})
    pnl = sorted(row.pnl for row in spark.read.parquet(f"{tmp_path}/matches").collect())
    assert pnl == sorted(deltamatch.match(frame_of(rows)).matches.to_arrow()["pnl"].to_pylist())
