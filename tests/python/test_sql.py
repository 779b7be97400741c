from datetime import datetime

import psycopg
import pytest
import servers
from server import eventually
from sinks import AWKWARD_NAMES, Running, awkward_rows, cells, kill_at_random_through_a_day, sink, sorted_cells
from trades import batch, busy_day, lots, statement_after_lots, trade

from deltamatch import Client

TABLES = ("daily", "unmatched", "breaks")


@pytest.fixture(scope="module")
def postgres():
    with servers.postgres("-c fsync=off -c timezone=Asia/Tokyo") as database:
        yield database


@pytest.fixture
def dsn(postgres):
    execute(postgres.address, "drop schema public cascade; create schema public")
    return postgres.address


def execute(dsn, statement):
    with psycopg.connect(dsn) as database:
        rows = database.execute(statement.encode())
        return rows.fetchall() if rows.description else None


def held(dsn, name):
    rows = execute(dsn, f"select * from {name}")
    return sorted_cells([cell for cell in row if not isinstance(cell, datetime)] for row in rows)


def assert_equal(dsn, client, tables=TABLES):
    for name in tables:
        assert held(dsn, name) == cells(client.table(name))


def test_killed_at_random_it_ends_equal(server, client, dsn, tmp_path):
    kill_at_random_through_a_day(server, tmp_path, "sql", server.url, dsn)
    ((version,),) = execute(dsn, "select version from deltamatch_cursor")
    for name in TABLES:
        assert held(dsn, name) == cells(client.table(name, version=version)) != []
    sink("sql", server.url, dsn, "--once")
    assert_equal(dsn, client)
    assert sink("sql", server.url, dsn, "--verify").stdout.count("equal") == 3


def test_names_and_text_stay_text(server, client, dsn):
    schema = 'my "desk" 100%'
    for rows in (batch(trade("a")).encode(), awkward_rows(), [{**awkward_rows()[0], "id": "nul", "note": "a\0b"}]):
        client.post(rows)
        sink("sql", server.url, dsn, "--once", "--schema", schema)
    table = '"my ""desk"" 100%".unmatched'
    assert execute(dsn, f"select note from {table} where id = 'nul'") == [("a\N{REPLACEMENT CHARACTER}b",)]
    assert [row for row in held(dsn, table) if "nul" not in row] == [r for r in cells(client.table()) if "nul" not in r]
    columns = execute(dsn, "select column_name from information_schema.columns where table_name = 'daily'")
    assert {(name,) for name in AWKWARD_NAMES[:2]} <= set(columns)
    exact = f"select count(*) from {table} where time = '2026-05-11 09:00:00.999999Z' and quantity = 1e-18"
    assert execute(dsn, exact) == [(3,)]
    assert sink("sql", server.url, dsn, "--verify", "--schema", schema).stdout.count("equal") == 3


def test_rows_touched_behind_its_back_are_found_and_only_they_are_mended(server, client, dsn):
    client.post(batch(*lots(2000, note="n")).encode())
    client.post_statement(batch(*statement_after_lots()).encode())
    sink("sql", server.url, dsn, "--once")
    client.post(batch(*busy_day(1, 50)).encode())
    for name in TABLES:
        execute(dsn, f"delete from {name} where seq = 20; insert into {name} (seq) values (-1), (65536 + 9)")
        execute(dsn, f"update {name} set currency = '' where seq = 3")
    execute(dsn, "update unmatched set time = time + '1 microsecond' where seq = 4")
    execute(dsn, "update daily set price = price + 1e-19 where seq = 4; update breaks set age = null where seq = 4")
    untouched = "select seq, xmin::text from {} where seq between 21 and 3000 order by seq"
    before = [execute(dsn, untouched.format(name)) for name in TABLES]
    found = "at version 2097: 2 changed (seq 3, 4), 1 missing (seq 20), 2 extra (seq -1, 65545)"
    for _ in range(2):
        assert sink("sql", server.url, dsn, "--verify", status=1).stdout == "".join(f"{n} {found}\n" for n in TABLES)
    assert sink("sql", server.url, dsn, "--repair").stdout.count(found + ": mended") == 3
    assert [execute(dsn, untouched.format(name)) for name in TABLES] == before
    assert sink("sql", server.url, dsn, "--verify").stdout.count("equal") == 3
    sink("sql", server.url, dsn, "--once")
    assert_equal(dsn, client)


def test_away_past_retention_it_recovers_and_says_so(serve, dsn):
    server = serve(config="[store]\nretention_days = 0\n")
    client = Client(server.url)
    client.post(batch(trade("a"), trade("x", symbol="X")).encode())
    sink("sql", server.url, dsn, "--once")
    client.post(batch(trade("lost", "sell", symbol="X", second=1)).encode())
    client.roll()
    server.do("vacuum")
    client.post(batch(trade("c", "sell", 1, second=86_400)).encode())
    assert "run the sink first" in sink("sql", server.url, dsn, "--verify", status=2).stderr
    assert "recovering from a snapshot" in sink("sql", server.url, dsn, "--once").stderr
    assert_equal(dsn, client, ["unmatched"])
    assert execute(dsn, "select id from daily order by seq") == [("a",), ("x",), ("c",)]
    assert sink("sql", server.url, dsn, "--verify").stdout.count("equal") == 3


def test_either_outage_is_waited_out_beside_a_second_sink(server, client, postgres, dsn, tmp_path):
    (tmp_path / "second").mkdir()
    with Running(tmp_path, "sql", server.url, dsn) as first, Running(tmp_path / "second", "sql", server.url, dsn):
        first.says("caught up")
        postgres.stop("immediate")
        try:
            client.post(batch(*busy_day(1, 100)).encode())
            first.says("PostgreSQL: ")
        finally:
            postgres.start()
        first.says("going on")
        server.kill()
        first.says(f"no answer from {server.url}")
        server.start()
        version = client.post(batch(*busy_day(2, 100, "x")).encode()).version
        eventually(lambda: execute(dsn, "select version from deltamatch_cursor") == [(version,)])
    assert_equal(dsn, client)


def test_what_is_not_its_own_is_refused(serve, dsn):
    server, other = serve(), serve(store="other")
    execute(dsn, "create table breaks (mine int)")
    assert "public.breaks exists" in sink("sql", server.url, dsn, "--once", status=2).stderr
    assert "no tables" in sink("sql", server.url, dsn, "--verify", status=2).stderr
    execute(dsn, "drop table breaks")
    sink("sql", server.url, dsn, "--once")
    assert "are of store" in sink("sql", other.url, dsn, "--once", status=2).stderr
    assert "secret" not in sink("sql", server.url, "secret word", status=2).stderr
    assert "does not exist" in sink("sql", server.url, dsn + " dbname=none", status=2).stderr
