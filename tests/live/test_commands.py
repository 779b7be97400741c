import csv
import json
import subprocess
import time

from consumer import Background
from server import PROGRAM, eventually, run
from trades import batch, busy_day, cancel, lots, trade


def test_replay_to_a_server_is_replay(server, tmp_path):
    twins = [trade("", price=7, note="'\tguarded")] * 2
    (tmp_path / "day.csv").write_text(
        batch(*twins, *busy_day(4, 6000), *twins, trade("bad", price="?"), trade("L0"), trade("L0", quantity=1))
    )
    fill = "35=8|1=F|55=K|54=1|32=3|60=20260511-10:00:01|10=000|\n"
    (tmp_path / "day.fix").write_text(f"8=FIX.4.4|9=1|17=f|150=F|31=2|{fill}8=FIX.4.4|9=1|17=g|19=f|150=G|31=3|{fill}")
    files = ["day.csv", "day.fix", "--timezone", "Asia/Tokyo"]
    here = run("replay", *files, cwd=tmp_path)
    there = run("replay", *files, "--to", server.url, cwd=tmp_path)

    def without_pending(text):
        return [line for line in text.splitlines() if "pending: " not in line and "see --print pending" not in line]

    assert (there.returncode, there.stdout) == (1, here.stdout)
    assert without_pending(there.stderr) == without_pending(here.stderr)
    assert [(row["file"], row["line"]) for row in server.rows("explain", id="g")[:2]] == [
        ("day.fix", 1),
        ("day.fix", 2),
    ]
    assert " 0 accepted" in run("replay", *files, "--to", server.url, cwd=tmp_path).stderr


def test_a_paced_replay_sends_no_row_early_and_outlasts_a_restart(server):
    rows = batch(*(trade(f"t{n}", second=30 * n) for n in range(5)), cancel("c", "nobody"))
    results = []
    began = time.monotonic()
    sender = Background(lambda: results.append(run("replay", "-", "--to", server.url, "--speed", 60, input=rows)))
    eventually(lambda: server.get("status")["version"] >= 2)
    assert time.monotonic() - began >= 0.5
    server.kill()
    server.start()
    sender.finish()
    assert time.monotonic() - began >= 2
    assert (results[0].returncode, "nobody" in results[0].stderr, len(server.rows())) == (1, True, 5)


def test_show_and_explain_print_the_same_from_a_server_as_from_its_store(server):
    server.post(batch(*busy_day(5, 200)))
    for arguments in [
        "show unmatched --account B",
        "show positions --format table --version 90",
        "show matches --format json --until 2026-05-12 --timezone Asia/Tokyo",
        "show rejects",
        "explain t20",
    ]:
        here, there = (run(*arguments.split(), *place) for place in (["--store", server.store], ["--url", server.url]))
        assert (there.returncode, there.stdout, there.stderr) == (0, here.stdout, here.stderr)
    assert run("explain", "nobody", "--url", server.url).returncode == 1
    server.stop()
    for command in (["show", "unmatched", "--url"], ["follow"], ["replay", "-", "--to"]):
        done = run(*command, server.url, input="")
        assert (done.returncode, "cannot connect" in done.stderr) == (2, True)


def test_follow_prints_changes_as_they_come(server):
    server.post(batch(*lots(2), trade("=a", price=-5, note="n")))
    command = [PROGRAM, "follow", server.url, "--account", "A"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
        try:
            lines = csv.DictReader(follower.stdout)
            row = next(lines)
            assert [row[name] for name in ("version", "op", "id", "price")] == ["3", "insert", "'=a", "-5"]
            assert json.loads(row["attributes"]) == {"note": "n"}
            server.post(batch(trade("b", "sell", 4, second=1)))
            row = next(lines)
            assert [row[name] for name in ("version", "op", "quantity")] == ["4", "update", "6"]
        finally:
            follower.terminate()
    assert follower.returncode == 0
    refused = run("follow", server.url, "--after", "another:3")
    assert (refused.returncode, "409" in refused.stderr) == (2, True)


def test_the_demo_leaves_nothing_behind(serve, tmp_path):
    (tmp_path / "temporary").mkdir()
    server = serve("--demo", env={"TMPDIR": str(tmp_path / "temporary")})
    eventually(lambda: server.rows("matches"))
    assert list((tmp_path / "temporary").iterdir())
    assert (server.stop(), list((tmp_path / "temporary").iterdir())) == (0, [])
