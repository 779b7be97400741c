"""`deltamatch-sink`, into Delta Lake and into PostgreSQL."""

import subprocess
import sys
import tomllib
from decimal import Decimal

import psycopg
import pytest
from days import DAY, STATEMENT, batch, trade
from deltalake import DeltaTable
from program import PATIENCE, ROOT, environment, eventually, write
from services import postgres
from serving import CERTIFICATE, KEY

TOKEN = "writer-0123456789"
# It shrinks t2, and brings a new attribute.
SALE = batch(trade("s", "sell", 10, 190, time="2025-03-04T10:00:00.000000001Z")).replace("venue", "desk note")
SALE = SALE.replace(",\n", ",late\n")


def start_sink(*arguments):
    """As the installed script would, so that the module behind it is free to move."""
    scripts = tomllib.loads((ROOT / "python" / "pyproject.toml").read_text())["project"]["scripts"]
    module, function = scripts["deltamatch-sink"].split(":")
    command = [sys.executable, "-B", "-c", f"import sys, {module} as sink; sys.exit(sink.{function}())"]
    # The sinks do not need pandas, but Arrow loads it wherever it is installed, which doubles their time to start.
    write("hidden/pandas.py", "raise ImportError")
    search = {"PYTHONPATH": f"{ROOT / 'python'}:hidden"}
    return subprocess.Popen([*command, *map(str, arguments)], env=environment(search))


def sink(*arguments):
    """Returns its exit status."""
    with start_sink(*arguments) as process:
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()


def lake(name, *columns):
    # Arrow's scanning threads can abort the interpreter as it exits.
    rows = DeltaTable(f"lake/{name}").to_pyarrow_dataset().to_table(columns=list(columns), use_threads=False)
    return sorted(tuple(row.values()) for row in rows.to_pylist())


def test_delta_lake(serve):
    server = serve("--tls-cert", CERTIFICATE, "--tls-key", KEY, env={"DELTAMATCH_WRITE_TOKEN": TOKEN}, tls=True)
    server.token = TOKEN
    command = ("delta", server.url, "lake", "--once", "--token-file", write("token", TOKEN), "--tls-ca", CERTIFICATE)
    command += ("--log-retention-days", 20, "--file-retention-days", 8)
    store = server.post("trades", DAY)["store"]
    assert sink(*command) == 0
    assert lake("unmatched", "seq", "id", "quantity") == [(2, "t2", 30), (4, "t4", 40)]

    server.post("trades", SALE)
    server.post("roll")
    assert sink(*command) == 0
    assert lake("unmatched", "id", "quantity", "price") == [("t2", 20, Decimal("187.9")), ("t4", 40, 410)]
    assert lake("daily", "seq") == [(seq,) for seq in range(1, 7)]
    assert lake("daily", "seq", "time_ns", "desk_note")[-1] == (6, 1_741_082_400_000_000_001, "late")
    assert lake("matches", "close_id", "pnl") == [("s", Decimal("20.9")), ("t3", Decimal("26.6")), ("t3", 173)]

    unmatched, daily = DeltaTable("lake/unmatched"), DeltaTable("lake/daily")
    assert daily.metadata().partition_columns == ["trade_date"]
    assert unmatched.transaction_version(f"deltamatch:{store}") == 7
    assert "7" in {str(commit.get("deltamatch.version")) for commit in unmatched.history()}
    settings = unmatched.metadata().configuration
    assert settings["delta.enableChangeDataFeed"] == "true"
    assert settings["delta.logRetentionDuration"] == "interval 20 days"
    assert settings["delta.deletedFileRetentionDuration"] == "interval 8 days"


def test_patience_runs_out_with_status_2(server):
    server.kill()
    assert sink("delta", server.url, "lake", "--once", "--patience", 0) == 2


@pytest.fixture
def database():
    with postgres() as dsn, psycopg.connect(dsn, autocommit=True) as connection:
        yield dsn, connection


def test_postgresql(server, database):
    dsn, connection = database

    def query(text):
        return connection.execute(text).fetchall()

    def version():
        exists = query("select to_regclass('desk.deltamatch_cursor')") != [(None,)]
        return exists and query("select version from desk.deltamatch_cursor")

    command = ("sql", server.url, dsn, "--schema", "desk")
    server.post("trades", DAY)
    server.post("statements", STATEMENT)
    with start_sink(*command, "--interval", 0.01, "--patience", PATIENCE) as running:
        try:
            eventually(lambda: running.poll() is not None or version() == [(9,)])
            server.post("trades", SALE)
            eventually(lambda: running.poll() is not None or version() == [(10,)])
            assert running.poll() is None
        finally:
            running.kill()
    assert query("select id, quantity from desk.unmatched order by seq") == [("t2", 20), ("t4", 40)]
    assert query("select count(*), max(time_ns) from desk.daily") == [(6, 1_741_082_400_000_000_001)]
    assert query("select kind, theirs_price from desk.breaks") == [("mismatch", Decimal("410.1"))]

    # The killed sink's lock lasts until the database sees that it has gone.
    others = "select 1 from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()"
    eventually(lambda: not query(others))
    connection.execute("update desk.unmatched set price = 1 where id = 't4'")
    assert sink(*command, "--verify") == 1
    eventually(lambda: not query(others))
    assert sink(*command, "--repair") == 0
    assert query("select price from desk.unmatched where id = 't4'") == [(410,)]
    eventually(lambda: not query(others))
    assert sink(*command, "--verify") == 0

    assert sink("sql", server.url, dsn, "--once") == 0
    assert query("select count(*) from public.unmatched") == [(2,)]
