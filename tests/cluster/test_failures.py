import json
import signal
import subprocess
from contextlib import contextmanager

from consumer import apply, keyed
from counterparty import Counterparty
from desk import IN_0, IN_1, day_with_edits, partition_of, standing, without_seq
from server import PROGRAM, eventually, replayed, run
from test_fix import fill
from trades import batch, trade

from deltamatch import Client, Mirror


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([PROGRAM, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def copies_from(lines):
    """Fails at a gap or a repeat."""
    copies = [{}, {}]
    for change in map(json.loads, lines):
        apply(copies[change["partition"]], [change])
    return copies


def test_a_worker_the_leader_and_the_publisher_are_killed_and_nothing_is_lost_or_doubled(desk, nodes, tmp_path):
    day, followed = tmp_path / "day.csv", tmp_path / "followed"
    day.write_text(batch(*day_with_edits(1, 6000)))
    desk.init()
    first, other = desk.worker(0), desk.worker(1)
    publish = ["replay", day, "--to", nodes.url, "--stream", desk.stream]
    standby, _ = desk.worker(0), desk.worker(1)
    # With its standby away, the consumers can only start on the worker that is to be killed.
    standby.kill()
    with (
        open(followed, "w") as out,
        started("follow", *desk.urls, "--format", "json", stdout=out),
        Mirror(desk.urls) as mirror,
    ):
        # The day then takes 90 seconds, which outlasts any election.
        with started(*publish, "--speed", 4000) as publisher:
            eventually(lambda: first.get("status")["version"] > 100 and '"partition":0' in followed.read_text())
            standby.start()
            first.kill()
            version = other.get("status")["version"]
            eventually(lambda: other.get("status")["version"] > version + 100)
            first.start()
            nodes.kill(nodes.leader(desk.stream))
            version = other.get("status")["version"]
            eventually(lambda: other.get("status")["version"] > version + 100)
            nodes.start()
        assert publisher.returncode == -signal.SIGKILL
        assert run(*publish).returncode == 0
        assert run("cluster", "roll", *desk.flags).returncode == 0

        assert without_seq(desk.show("unmatched")) == without_seq(replayed(day.read_text()))
        for table in ("matches", "positions", "daily", "pending"):
            rows = desk.show(table)
            expected = without_seq(replayed(day.read_text(), "--print", table))
            assert without_seq(row for row in rows if row["account"] or row["partition"] == 0) == expected
            assert all(row["partition"] == partition_of(row["account"]) for row in rows if row["account"])
        assert desk.show("rejects") == []
        desk.worker(0)
        desk.settle()
        for worker in desk.workers:
            assert standing(worker) == standing(desk.workers[worker.partition])

        tables = [keyed(first.rows()), keyed(other.rows())]
        eventually(lambda: copies_from(followed.read_text().rpartition("\n")[0].splitlines()) == tables)
        mirror.wait([standing(worker)["version"] for worker in (first, other)])
        assert [keyed(row.text for row in mirror.rows().values() if row.partition == k) for k in (0, 1)] == tables
        eventually(lambda: mirror.stale is None)
        assert mirror.repaired == 0


def test_consumers_say_that_a_partition_is_missing_and_leave_a_worker_that_hangs(desk, tmp_path):
    desk.init()
    first, other, followed, said = desk.worker(0), desk.worker(1), tmp_path / "followed", tmp_path / "said"
    standby = desk.worker(0)
    desk.publish(batch(trade("a", account=IN_0), trade("b", account=IN_1)))
    desk.settle()
    other.kill()
    standby.kill()
    shown = run("show", "unmatched", "--url", ",".join(desk.urls))
    assert (shown.returncode, shown.stdout.count("\n")) == (1, 2)
    assert "partition 1 is missing" in shown.stderr
    with (
        open(followed, "w") as out,
        open(said, "w") as errors,
        started("follow", *desk.urls, "--format", "csv", stdout=out, stderr=errors),
        Mirror(desk.urls) as mirror,
    ):
        eventually(lambda: "partition 1 is missing" in said.read_text() and ",a," in followed.read_text())
        eventually(lambda: "partition 1: it is missing" in (mirror.stale or "") and mirror.rows())
        other.start()
        standby.start()
        first.process.send_signal(signal.SIGSTOP)
        try:
            with Client(standby.url) as client:
                assert client.publish(batch(trade("c", account=IN_0)).encode()) == 1
            mirror.wait([2, 1])
            eventually(lambda: ",c," in followed.read_text())
        finally:
            first.kill()
    lines = [line.split(",")[:5] for line in followed.read_text().splitlines()]
    assert lines[0] == ["partition", "version", "op", "seq", "id"]
    assert sorted(line[0] + line[4] for line in lines[1:]) == ["0a", "0c", "1b"]


def test_feeds_publish_and_go_on_from_where_the_stream_has_them(desk, nodes, tmp_path):
    desk.init()
    rows, fills = day_with_edits(2, 600), tmp_path / "fills.csv"
    fills.write_text(batch(*rows[:300]))
    with Counterparty("FIX.4.4") as broker:
        feeder, _ = desk.worker(0, "--follow", fills, config=broker.config()), desk.worker(1)
        eventually(lambda: broker.logged_on)
        broker.send("8", fill("FIX.4.4", "E1"))
        eventually(lambda: len(desk.show("daily")) == 301 + 1)
        nodes.kill()
        with open(fills, "a") as file:
            file.write("".join(rows[300:]) + trade("bad", price="?"))
        broker.send("8", fill("FIX.4.4", "E2"))
        eventually(lambda: feeder.source("nats")["state"] == "down" and "trying again" in feeder.log())
        assert "may be behind" in run("show", "unmatched", "--url", ",".join(desk.urls)).stderr
        assert feeder.stop() == 0
        nodes.start()
        feeder.start()
        eventually(lambda: all(worker.source("nats")["state"] == "up" for worker in desk.workers))
        eventually(lambda: len(desk.show("daily")) == 602 + 2 and desk.show("rejects"))
    assert [row["id"] for row in desk.show("unmatched", "--account", "A")] == ["E1", "E2"]
    assert without_seq(row for row in desk.show("unmatched") if row["account"] != "A") == without_seq(
        replayed(batch(*rows))
    )
    assert [(row["line"], row["column"]) for row in desk.show("rejects")] == [(602, "price")]


def test_a_worker_that_the_stream_has_left_behind_says_so(desk, nodes):
    desk.init()
    behind, quiet = desk.worker(0), desk.worker(1)
    desk.settle()
    behind.stop()
    for name in "abc":
        desk.publish(batch(trade(name, account=IN_0)))
    eventually(lambda: quiet.get("status")["stream_seq"] == 5)
    config = nodes.request(f"$JS.API.STREAM.INFO.{desk.stream}")["config"] | {"max_msgs": 1, "discard": "old"}
    nodes.request(f"$JS.API.STREAM.UPDATE.{desk.stream}", json.dumps(config).encode())
    for store in (behind.store, behind.folder / "empty"):
        done = run("serve", *desk.flags, "--partition", 0, "--store", store, "--listen", "127.0.0.1:0")
        assert (done.returncode, "no longer reaches back far enough" in done.stderr) == (2, True)
    quiet.stop()
    quiet.start()
    desk.publish(batch(trade("d", account=IN_1)))
    eventually(lambda: quiet.column("id") == ["d"])
