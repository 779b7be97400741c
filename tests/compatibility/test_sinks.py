"""`deltamatch-sink`, into Delta Lake and into PostgreSQL."""

import subprocess
import sys
import tomllib
from contextlib import contextmanager
from decimal import Decimal

import psycopg
import pytest
from days import DAY, STATEMENT, batch, trade
from deltalake import DeltaTable
from program import HERE, PATIENCE, ROOT, environment, eventually, write
from services import postgres
from serving import CERTIFICATE, KEY

TOKEN = "writer-0123456789"
# It shrinks t2, and brings a new attribute.
SALE = batch(trade("s", "sell", 10, 190, time="2025-03-04T10:00:00.000000001Z")).replace("venue", "desk note")
SALE = SALE.replace(",\n", ",late\n")


@contextmanager
def running_sink(*arguments):
    """As the installed script would start it, so that the module behind that is free to move."""
    scripts = tomllib.loads((ROOT / "python" / "pyproject.toml").read_text())["project"]["scripts"]
    module, function = scripts["deltamatch-sink"].split(":")
    command = [sys.executable, "-B", "-c", f"import sys, {module} as sink; sys.exit(sink.{function}())"]
    # Where NumPy is installed, its idle threads would spin on the processors that the tests need.
    settings = {"PYTHONPATH": f"{ROOT / 'python'}:{HERE / 'without_pandas'}", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([*command, *map(str, arguments)], env=environment(settings)) as process:
        try:
            yield process
        finally:
            process.kill()


def sink(*arguments):
    """Returns its exit status."""
    with running_sink(*arguments) as process:
        return process.wait(PATIENCE)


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
    gone = serve(store="gone")
    gone.kill()
    # Side by side, since most of a sink's time here goes on starting.
    with running_sink("delta", gone.url, "no-lake", "--once", "--patience", 0) as impatient:
        assert (sink(*command), impatient.wait(PATIENCE)) == (0, 2)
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
    with running_sink(*command, "--interval", 0.01, "--patience", PATIENCE) as running:
        eventually(lambda: running.poll() is not None or version() == [(9,)])
        server.post("trades", SALE)
        eventually(lambda: running.poll() is not None or version() == [(10,)])
        assert running.poll() is None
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
    connection.execute("create database other")
    elsewhere = dsn.removesuffix("postgres") + "other"
    with running_sink("sql", server.url, elsewhere, "--once") as once:
        assert (sink(*command, "--verify"), once.wait(PATIENCE)) == (0, 0)
    with psycopg.connect(elsewhere) as other:
        assert other.execute("select count(*) from public.unmatched").fetchall() == [(2,)]
