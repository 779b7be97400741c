"""`serve`: its flags and settings, access, followed files, metrics, and the commands that are its clients."""

import json
import os
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from days import (
    DAY,
    DAY_LOTS,
    HEADER,
    LOCAL,
    LOCAL_COLUMNS,
    LOCAL_PROFILE,
    LOCAL_ROWS,
    LOT,
    batch,
    local_flags,
    local_toml,
    trade,
)
from program import cells, eventually, following, run, table, write
from serving import CERTIFICATE, KEY, free_port

READER, WRITER = "reader-0123456789", "writer-0123456789"
TOKENS = f"read {READER}\nwrite {WRITER}\n"


def test_the_default_store_keeps_its_rows_through_a_stop(serve):
    server = serve("--method", "lifo", "--threads", 1, store=None)
    server.post("trades", DAY)
    assert server.stop() == 0
    assert cells(table("show", "unmatched", "--store", "deltamatch-data"), LOT) == ["t1 30 187.5", "t4 40 410"]


def test_the_demo_has_trades_and_leaves_no_store_here(serve, tmp_path):
    server = serve("--demo", store=None, env={"TMPDIR": str(tmp_path)})
    assert eventually(lambda: server.rows(limit=1))
    assert server.stop() == 0 and not Path("deltamatch-data").exists()


def test_input_flags_and_settings_for_statements(serve):
    profile = write("desk.toml", LOCAL_PROFILE)
    server = serve("--profile", profile, *local_flags(), settings='statements = { timezone = "Asia/Tokyo" }')
    server.post("trades", LOCAL)
    assert cells(server.rows(), LOCAL_COLUMNS) == LOCAL_ROWS
    server.post("statements", "id,time,symbol,side,quantity,price\nm,2025-04-03 10:00,ACME,buy,1,1\n")
    assert cells(server.rows("statements"), "time") == ["2025-04-03T01:00:00Z"]


def test_a_roll_that_fell_due_happens_at_the_start(serve):
    run("replay", write("day.csv", DAY), "--store", "store")
    # The first whole second after the day began, as a clock in Tokyo shows it.
    due = datetime.now(timezone(timedelta(hours=9))).replace(microsecond=0) + timedelta(seconds=1)
    time.sleep(max(0, due.timestamp() - time.time()))
    port = free_port()
    settings = f'store = "store"\nlisten = "127.0.0.1:{port}"\nroll_at = "{due:%T}"\nroll_timezone = "Asia/Tokyo"'
    server = serve("--config", write("serve.toml", f"[serve]\n{settings}"), port=port, bare=True)
    assert eventually(lambda: server.get("status")["sealed_version"]) == 6


def test_with_no_token_only_loopback_is_served(desk):
    assert desk.ask("/v1/status", headers={"Host": "desk.example"}).status == 403
    assert desk.ask("/v1/status", headers={"Origin": "http://desk.example"}).status == 403
    assert desk.ask("/v1/status", headers={"Origin": desk.url}).status == 200


def assert_guarded(server):
    assert [server.ask(path).status for path in ("/", "/healthz", "/openapi.json")] == [200] * 3
    assert [server.ask(path).status for path in ("/v1/unmatched", "/metrics")] == [401] * 2
    server.token = READER
    assert (server.ask("/v1/trades", DAY).status, server.rows()) == (403, [])
    server.token = WRITER
    assert (server.post("trades", DAY)["accepted"], server.ids()) == (5, ["t2", "t4"])


def test_tokens_from_the_environment(serve):
    server = serve(env={"DELTAMATCH_READ_TOKEN": READER, "DELTAMATCH_WRITE_TOKEN": WRITER})
    assert_guarded(server)
    run("show", "unmatched", "--url", server.url, status=2)
    assert cells(table("show", "unmatched", "--url", server.url, env={"DELTAMATCH_TOKEN": READER}), LOT) == DAY_LOTS


def test_a_short_token_is_refused():
    command = ("serve", "--listen", f"127.0.0.1:{free_port()}", "--tokens", write("tokens", "write short\n"))
    assert run(*command, status=2).stderr != ""


def test_tokens_and_tls_by_flags_with_the_commands_as_clients(serve):
    server = serve("--tokens", write("tokens", TOKENS), "--tls-cert", CERTIFICATE, "--tls-key", KEY, tls=True)
    assert_guarded(server)
    access = ("--token-file", write("token", WRITER + "\n"), "--tls-ca", CERTIFICATE)
    assert cells(table("replay", "-", "--to", server.url, *access, stdin=batch(trade("a"))), "id") == ["t2", "a", "t4"]
    assert cells(table("show", "unmatched", "--url", server.url, "--account", "FUND", *access), "id") == ["t4"]
    assert cells(table("explain", "a", "--url", server.url, *access), "event") == ["new", "unmatched"]
    with following(server.url, "--after", 5, "--format", "json", *access) as lines:
        assert json.loads(lines(1)[0])["row"]["id"] == "a"


def test_settings_are_relative_to_their_file(serve):
    for name, content in {"tokens": TOKENS, "own.crt": CERTIFICATE.read_text(), "own.key": KEY.read_text()}.items():
        write(f"settings/{name}", content)
    port = free_port()
    settings = (
        f'[serve]\nstore = "book"\nlisten = "127.0.0.1:{port}"\ntokens = "tokens"\n'
        'tls_cert = "own.crt"\ntls_key = "own.key"\nroll_at = "never"\n'
    )
    assert_guarded(serve("--config", write("settings/serve.toml", settings), port=port, bare=True, tls=True))
    assert cells(table("show", "unmatched", "--store", "settings/book"), LOT) == DAY_LOTS


def test_replay_to_a_server_and_show_from_it(server):
    began = time.monotonic()
    assert cells(table("replay", write("day.csv", DAY), "--to", server.url, "--speed", 10_000), LOT) == DAY_LOTS
    # The day lasts 1,920 seconds. Only a lower bound is safe on a busy machine.
    assert time.monotonic() - began > 0.15
    rows = batch(trade("a"), trade("bad", price="cheap"))
    assert cells(table("replay", "-", "--to", server.url, "--print", "rejects", stdin=rows, status=1), "line") == ["3"]
    assert cells(table("show", "unmatched", "--url", server.url, "--version", 3), LOT) == ["t2 30 188"]
    run("explain", "absent", "--url", server.url, status=1)


def test_a_followed_file_goes_on_after_a_restart_and_a_rotation(serve):
    fills = Path(write("fills.csv", DAY + trade("bad", price="cheap")))
    server = serve("--follow", fills)
    eventually(lambda: server.rows("rejects") and server.get("status")["version"] == 5)
    with fills.open("a") as file:
        file.write(trade("a"))
    eventually(lambda: "a" in server.ids())
    assert server.stop() == 0

    with fills.open("a") as file:
        file.write(trade("b"))
    fills.rename("fills.csv.1")
    write(fills, batch(trade("c")))
    server = serve("--follow", fills)
    eventually(lambda: "c" in server.ids())
    assert server.ids() == ["t2", "a", "b", "c", "t4"]
    (reject,) = server.rows("rejects")
    assert cells([reject], "line column value") == ["8 price cheap"] and reject["time"] and reject["version"] <= 5


def test_a_followed_folder_with_its_own_input_settings(serve):
    write("desk.toml", LOCAL_PROFILE)
    write("drop/early.csv.part", LOCAL.replace(b"n1", b"n0"))
    write("drop/local.csv", LOCAL)
    for path in Path("drop").iterdir():
        os.utime(path, (time.time() - 60,) * 2)
    feed = f'[[follow]]\npath = "drop/"\nname = "desk"\ninput = {{ profile = "desk.toml", {local_toml(", ")} }}'
    server = serve(config=feed)
    assert cells(eventually(server.rows), LOCAL_COLUMNS) == LOCAL_ROWS
    eventually(lambda: server.state_of("desk") == "up")


def metrics(server):
    """Each sample as its name, its labels and its value."""
    for line in server.ask("/metrics").text.splitlines():
        if line.startswith("deltamatch_"):
            series, value = line.removeprefix("deltamatch_").rsplit(" ", 1)
            name, _, labels = series.rstrip("}").partition("{")
            yield name, set(labels.split(",")), float(value)


@pytest.fixture
def measured(serve):
    """Gives the sum of the samples that have a name and some labels, or `None` if there is none."""
    server = serve(config=f'[[follow]]\npath = "{write("fills.csv", DAY + trade("bad", price="x"))}"\nname = "desk"')
    eventually(lambda: server.rows("rejects") and server.get("status")["version"] == 5)
    server.post("trades", HEADER + "cancel,c,absent,,,,,,,,\namend,e,t1,,,,,,187,,\n")
    server.post("accounts/DESK/reload")
    server.ask("/v1/no-such-route")

    def total(name, *labels):
        values = [value for one, has, value in metrics(server) if one == name and has.issuperset(labels)]
        return sum(values) if values else None

    with server.stream() as events:
        events.next("ready")
        yield total


def test_metrics(measured):
    exact = {
        ("version",): 7,
        ("daily_rows",): 7,
        ("unmatched_rows",): 2,
        ("unmatched_closes",): 0,
        ("pending_edits",): 1,
        ("rejects",): 1,
        ("breaks",): 0,
        ("consumers",): 1,
        ("consumer_lag_versions",): 0,
        ("rows_total", 'source="desk"', 'outcome="accepted"'): 5,
        ("rows_total", 'source="desk"', 'outcome="duplicate"'): 1,
        ("rows_total", 'source="desk"', 'outcome="rejected"'): 1,
        ("rows_total", 'source="http"', 'outcome="accepted"'): 2,
        ("http_replies_total", 'status="404"'): 1,
        ("source_up", 'source="desk"'): 1,
        ("source_closed", 'source="desk"'): 0,
    }
    # A counter may be moved just after the reply that it counts.
    for series, value in exact.items():
        eventually(lambda series=series, value=value: measured(*series) == value)
    for name in ("reloads_total", "commit_seconds_count", "commit_seconds_sum"):
        eventually(lambda name=name: measured(name))
    assert measured("commit_seconds_bucket", 'le="+Inf"') > 0
    assert measured("source_last_message_seconds", 'source="desk"') is not None
