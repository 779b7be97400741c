from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sinks import AWKWARD_NAMES, AWKWARD_TEXTS, awkward_rows
from trades import batch, busy_day, trade

from deltamatch import Client, Forgotten, OtherStore, Refused, Rejected, Unavailable
from deltamatch.columns import FIXED, typed

TINY, PRECISE = Decimal("1E-18"), Decimal("99999999999.123456789012345678")
ROWS = [
    {"id": "a", "time": datetime(2026, 3, 2, 9, tzinfo=UTC), "symbol": "K", "side": "buy", "note": 'x\n"\\y'},
    {"id": "b", "time": datetime(2026, 3, 2, 10, 0, 0, 1, tzinfo=UTC), "symbol": "K", "side": "buy", "note": None},
]
ROWS[0] |= {"quantity": TINY, "price": PRECISE, "fee": 0.1}
ROWS[1] |= {"quantity": Decimal(1000), "price": Decimal("1.234"), "fee": float("nan")}
FORMS = {
    "rows": list,
    "generator": iter,
    "arrow": pa.Table.from_pylist,
    "polars": lambda rows: pl.from_arrow(pa.Table.from_pylist(rows)).cast({"side": pl.Categorical}),
    "pandas": lambda rows: pd.DataFrame(rows, index=[7, 3]),
    "pandas records": lambda rows: pd.DataFrame(rows).to_dict("records"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_books_the_same_digits(client, form):
    assert client.post(FORMS[form](ROWS)).accepted == 2
    table = client.table()
    assert table.column_names[len(FIXED["unmatched"]) :] == ["note"]
    assert table.select(["time", "quantity", "price", "fee", "note"]).to_pydict() == {
        "time": [row["time"] for row in ROWS],
        "quantity": [TINY, 1000],
        "price": [PRECISE, Decimal("1.234")],
        "fee": [Decimal("0.1"), None],
        "note": ['x\n"\\y', None],
    }
    assert client.post(ROWS).duplicates == 2


@pytest.mark.parametrize("as_rows", [False, True])
def test_pandas_changes_no_id(client, as_rows):
    def post(frame):
        return client.post(frame.to_dict("records") if as_rows else frame)

    frame = pd.DataFrame([ROWS[0]] * 3).assign(id=[1, 2, 3], account=[123456789012, 123456789012, None])
    assert post(frame.assign(flag=pd.array([True, None, False]))).accepted == 3
    assert client.post(frame.set_index("id")).duplicates == 3
    assert client.table()["account"].to_pylist() == ["123456789012", "123456789012", "default"]
    with pytest.raises(ValueError, match="'id'.*lost digits"):
        post(frame.assign(id=[2**63 - 2, 2**63 - 1, None]))
    assert client.post([ROWS[0] | {"fee": pd.NA, "flag": frame["id"].any()}]).accepted == 1


def test_only_another_store_is_other_store(client):
    with pytest.raises(OtherStore):
        client.post(ROWS, store="another")
    with pytest.raises(Refused, match="no cluster's worker") as refusal:
        client.publish(ROWS)
    assert type(refusal.value) is Refused


def test_text_and_nanoseconds_come_back_as_they_went(client):
    client.post(awkward_rows())
    rows = client.table("daily").sort_by("seq")
    assert [rows[name][n].as_py() for n, name in enumerate(AWKWARD_NAMES)] == AWKWARD_TEXTS
    assert rows["time"][0].value % 10**9 == 999_999_999
    assert client.post(rows).duplicates == len(rows)


def test_every_table_is_read_at_any_version(server, client):
    first = client.post(batch(*busy_day(1, 200)).encode()).version
    client.post_statement(batch(trade("theirs", second=10**6)).encode())
    client.post(batch(*busy_day(2, 50, "x")).encode())
    for name, fixed in FIXED.items():
        for version in (0, first, None):
            table = client.table(name, version=version)
            reply = server.get(name, **({} if version is None else {"version": version}))
            assert (table.column_names, len(table)) == (reply["columns"], len(reply["rows"]))
            assert table.schema.metadata[b"version"] == str(reply["version"]).encode()
            for column in fixed.keys() & table.column_names:
                assert table[column].type == fixed[column]
                assert table[column].combine_chunks() == pa.array(row[column] for row in reply["rows"]).cast(
                    fixed[column]
                )
    assert set(client.table(account="A", symbol="K")["account"].to_pylist()) <= {"A"}
    assert len(client.table("daily", as_of=datetime(2001, 1, 1, tzinfo=timezone(timedelta(hours=2))))) == 0
    assert 0 < len(client.table("matches", until=date(2026, 5, 11))) < len(client.table("matches"))


def test_a_total_past_128_bits_stays_exact():
    total = "1" + "0" * 24 + ".000000000000000001"
    assert typed("positions", pa.table({"cost": [total]}))["cost"][0].as_py() == Decimal(total)


def test_refusals_say_why_and_book_nothing(client):
    bad = [ROWS[0], ROWS[1] | {"quantity": "many"}]
    with pytest.raises(Rejected, match="line 2: .*quantity.*many") as refusal:
        client.post(bad)
    assert (refusal.value.rejects[0]["column"], len(client.table())) == ("quantity", 0)
    receipt = client.post(bad, partial=True)
    assert (receipt.accepted, len(receipt.rejects)) == (1, 1)
    for trades, words in [([{"id": [1]}], "row 1, column 'id'"), (pa.table({"id": [[1]]}), "'id'"), ("a.csv", "row 1")]:
        with pytest.raises(TypeError, match=words):
            client.post(trades)
    with pytest.raises(ValueError, match="in parts"):
        client.post(bytes(65 << 20))
    with pytest.raises(ValueError, match="there are unmatched"):
        client.table("../roll")
    with pytest.raises(Refused, match="99"):
        client.table(version=99)
    assert client.post([]).accepted == client.post(pl.DataFrame()).accepted == 0


def test_retention_and_an_outage_have_errors_of_their_own(serve):
    server = serve(config="[store]\nretention_days = 0\n")
    client = Client(server.url)
    client.post(ROWS)
    rolled = client.roll()
    server.do("vacuum")
    with pytest.raises(Forgotten) as refusal:
        client.table(version=1)
    assert refusal.value.oldest_version == rolled
    server.kill()
    with pytest.raises(Unavailable, match=server.url):
        client.status()
    server.start()
    assert len(client.table()) == 2


def test_a_token_and_a_private_authority(serve, certificate):
    pem, token = str(certificate()), "t" * 16
    server = serve("--tls-cert", pem, "--tls-key", pem, env={"DELTAMATCH_WRITE_TOKEN": token})
    url = f"https://localhost:{server.port}"
    assert Client(url, token=token, tls_ca=pem).post(ROWS).accepted == 2
    with pytest.raises(Refused, match="token"):
        Client(url, tls_ca=pem).status()
    with pytest.raises(Unavailable, match="certificate"):
        Client(url, token=token).status()
