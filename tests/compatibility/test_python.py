"""The Python package's `Client` and `Mirror`."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from days import DAY, LOCAL_INPUT, LOCAL_WITH_ID, STATEMENT, batch, trade
from program import PATIENCE, eventually
from released import COLUMNS
from serving import CERTIFICATE, KEY

from deltamatch import (
    Change,
    Client,
    Error,
    Forgotten,
    Mirror,
    OtherStore,
    Receipt,
    Refused,
    Rejected,
    Row,
    Unavailable,
)

TRADE = {
    "id": "p1",
    "time": "2025-03-04T10:00:00.000000001Z",
    "symbol": "ACME",
    "side": "buy",
    "quantity": 10,
    "price": Decimal("250.000000000000000001"),
}


@pytest.fixture
def client(server):
    with Client(server.url, timeout=PATIENCE) as opened:
        yield opened


def test_posting_rows_tables_and_bytes(client):
    receipt = client.post([TRADE])
    assert isinstance(receipt, Receipt)
    assert (receipt.version, receipt.accepted, receipt.duplicates, receipt.skipped, receipt.pending) == (1, 1, 0, 0, 0)
    assert receipt.rejects == receipt.late_rejects == []
    assert client.post(pa.Table.from_pylist([TRADE])).duplicates == 1
    assert client.post(LOCAL_WITH_ID, source="alps.csv", **LOCAL_INPUT).accepted == 1
    client.post([TRADE | {"id": 7.0, "symbol": "BOLT"}])
    assert client.table("daily", symbol="BOLT")["id"].to_pylist() == ["7"]
    with pytest.raises(ValueError):
        client.post([TRADE | {"id": 2.0**53}])

    lots = client.table("unmatched", account="default", symbol="ACME", version=receipt.version)
    assert lots["price"].to_pylist() == [TRADE["price"]]
    assert lots["time"].type == pa.timestamp("ns", "UTC") and lots["time"][0].value % 1000 == 1
    assert lots["trade_date"].to_pylist() == [date(2025, 3, 4)]
    assert lots.schema.metadata[b"version"] == b"1"
    assert lots.schema.metadata[b"store"].decode() == client.status()["store"]


def test_statements_the_past_and_a_roll(client):
    client.post(DAY.encode())
    before = datetime.now(UTC)
    client.post(batch("cancel,c,t1,,,,,,,,\n").encode())
    assert client.table(as_of=before)["id"].to_pylist() == ["t2", "t4"]
    assert client.table(until="2025-03-03 09:40", timezone="America/New_York")["id"].to_pylist() == ["t2"]
    assert client.roll() == client.status()["sealed_version"] == 7
    assert client.post_statement(STATEMENT.encode(), partial=True, source="broker").accepted == 4
    assert sorted(client.table("breaks")["kind"].to_pylist()) == ["mismatch", "only_theirs"]


def test_every_table_is_arrow(desk):
    client = Client(desk.url)
    for name, columns in COLUMNS.items():
        found = client.table(name)
        assert set(columns.split()) <= set(found.column_names) and len(found) == len(desk.rows(name))
    assert client.table("positions")["realized_pnl"].to_pylist() == [Decimal("199.6"), 0]
    client.close()


def test_errors(serve):
    assert all(issubclass(kind, Refused) for kind in (Rejected, Forgotten, OtherStore))
    assert issubclass(Refused, Error) and issubclass(Unavailable, Error)
    server = serve(config="[store]\nretention_days = 0")
    with Client(server.url) as client:
        rows = [TRADE, TRADE | {"id": "bad", "price": "cheap"}]
        with pytest.raises(Rejected) as rejected:
            client.post(rows)
        assert (rejected.value.status, [one["line"] for one in rejected.value.rejects]) == (422, [2])
        assert [one["column"] for one in client.post(rows, partial=True).rejects] == ["price"]
        with pytest.raises(OtherStore):
            client.post([TRADE], store="other")
        with pytest.raises(Refused) as refused:
            client.table(version=99)
        assert refused.value.status == 400
        client.roll()
        server.post("vacuum")
        with pytest.raises(Forgotten) as forgotten:
            client.table(version=1)
        assert forgotten.value.oldest_version == 2
        assert server.stop() == 0
        with pytest.raises(Unavailable):
            client.status()


def test_tokens_and_tls(serve, monkeypatch):
    token = "writer-0123456789"
    server = serve("--tls-cert", CERTIFICATE, "--tls-key", KEY, env={"DELTAMATCH_WRITE_TOKEN": token}, tls=True)
    with Client(server.url, tls_ca=str(CERTIFICATE)) as stranger, pytest.raises(Refused) as refused:
        stranger.status()
    assert refused.value.status == 401
    with Client(server.url, token=token, tls_ca=str(CERTIFICATE)) as client:
        client.post([TRADE])
    with Mirror(server.url, token=token, tls_ca=str(CERTIFICATE)) as mirror:
        mirror.wait(1)
        assert list(mirror.rows()) == [(0, 1)]
    monkeypatch.setenv("DELTAMATCH_TOKEN", token)
    with Client(server.url, tls_ca=str(CERTIFICATE)) as client:
        assert client.status()["version"] == 1


def test_a_mirror_follows_through_a_restart(serve):
    server = serve()
    server.post("trades", DAY)
    heard = []
    with Mirror(server.url, account="DESK", on_change=heard.extend) as mirror:
        mirror.wait()
        ((key, row),) = mirror.rows().items()
        assert isinstance(row, Row) and (key, row.key, row.partition) == ((0, 2), (0, 2), 0)
        assert (row["price"], row.text["price"], row["currency"], row["venue"]) == (
            Decimal("187.9"),
            "187.9",
            None,
            "Y",
        )
        assert (row["time"], row["trade_date"]) == (datetime(2025, 3, 3, 14, 31, tzinfo=UTC), date(2025, 3, 3))
        eventually(lambda: mirror.stale is None)
        with pytest.raises(TimeoutError):
            mirror.wait(version=99, timeout=0.01)

        assert server.stop() == 0
        assert isinstance(eventually(lambda: mirror.stale), str)
        server = serve(port=server.port)
        mirror.wait(server.post("trades", batch(trade("s", "sell", 10, 190)))["version"])
        assert (mirror.versions, mirror.repaired) == ([6], 0)
        assert mirror.to_arrow()["quantity"].to_pylist() == [20]
        eventually(lambda: len(heard) == 2)
    assert heard == [Change(before=None, after=row), Change(row, mirror.rows()[key])]


def test_a_mirror_of_the_breaks(desk):
    mirror = Mirror(desk.url, table="breaks")
    try:
        mirror.wait(timeout=PATIENCE)
        assert [(row["kind"], row["theirs_price"]) for row in mirror.rows().values()] == [
            ("mismatch", Decimal("410.1"))
        ]
    finally:
        mirror.close()
