"""Made-up rows in the layouts that brokers and databases write."""

import base64
import json

import pytest
from server import run

PLAIN = "id,time,symbol,side,quantity,price\n"


@pytest.fixture
def read(tmp_path):
    def table(text, columns, name="daily", *flags):
        (tmp_path / "f").write_text(text)
        done = run("replay", "f", "--print", name, "--format", "json", *flags, cwd=tmp_path)
        assert done.returncode < 2, done.stderr
        rows = sorted(json.loads(done.stdout), key=lambda row: row.get("seq", 0))
        return [" ".join(str(row[column] or "-") for column in columns.split()) for row in rows]

    return table


def test_a_file_that_runs_newest_first_is_taken_bottom_up_and_a_stream_is_not(read, server):
    rows = PLAIN + "".join(f"n{n},{1_778_000_000 - n // 2},K,buy,1,2\n" for n in range(20_000))
    assert read(rows, "id") == [f"n{n}" for n in reversed(range(20_000))]
    assert json.loads(run("replay", "-", "--format", "json", input=rows).stdout)[0]["id"] == "n19998"
    server.post(rows)
    assert server.column("id", version=1) == ["n0"]
    assert read("seq," + rows.replace("\nn", "\n1,n"), "id")[0] == "n0"


def test_conventions_come_from_all_the_rows(read):
    rows = "id;date;symbol;side;quantity;price\n" + "".join(f"n{n};03/04/2026;K;buy;1;1,250\n" for n in range(50_000))
    assert read(rows + "z;25/04/2026;K;buy;1;2,5\n", "trade_date price")[0] == "2026-04-03 1.25"


def test_totals_and_disclaimers_are_skipped_but_a_row_cut_short_is_not(read):
    rows = PLAIN + 'a,2026-05-11,K,buy,1,2\nTotal,,,,1,2\n\n"For your use, only."\nb,2026-05-11,K\nc d e f,,K,buy,1,2\n'
    assert read(rows, "line", "rejects") == ["6", "7"]


@pytest.mark.parametrize(
    ("text", "expected", "rejected"),
    [
        (
            "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
            "03/09/2026 as of 03/06/2026,Expired,Q 03/06/2026 5.00 P,PUT,1,,,\n03/05/2026,Journal,Q,Q,-3,,,\n"
            "03/04/2026,Cash Dividend,Q,Q,,,,$1\n"
            "03/03/2026,Sell to Open,Q 03/06/2026 5.00 P,PUT,1,$2.00,$0.50,$199.50\n",
            ["expire - 1 - - 100 2026-03-07T04:59:59.999999999Z", "new sell 1 2 0.5 100 2026-03-03T05:00:00Z"],
            ["3"],
        ),
        (
            "Run Date,Account,Action,Symbol,Description,Price ($),Quantity,Commission ($),Fees ($),Settlement Date\n"
            "3/3/2026,X, YOU SOLD OPENING TRANSACTION,-Q260306P5,PUT,2,-1,0.5,0.25,\n3/3/2026,X,MERGER,Q,Q,,4,,,\n",
            ["new sell 1 2 0.75 100 2026-03-03T05:00:00Z"],
            ["3"],
        ),
        (
            "Action,Time,Ticker,No. of shares,Price / share,Currency (Price / share),Transaction fee (GBP)\n"
            "Limit buy,2026-03-03 10:00:00,Q,1,2,GBP,0.5\nDividend (Ordinary),2026-03-04 10:00:00,Q,1,0.1,GBP,\n",
            ["new buy 1 2 0.5 1 2026-03-03T10:00:00Z"],
            [],
        ),
        (
            "Datum;Konto;Typ av transaktion;Antal;Kurs;Courtage (SEK);Instrumentvaluta;ISIN\n"
            "2026-03-03;X;Sälj;-1;2,500;1;SEK;Q\n",
            ["new sell 1 2.5 1 1 2026-03-02T23:00:00Z"],
            [],
        ),
    ],
    ids=["schwab", "fidelity", "trading212", "avanza"],
)
def test_an_export_is_known_by_its_header(read, text, expected, rejected):
    assert read(text, "action side quantity price fee multiplier time") == expected
    assert read(text, "line", "rejects") == rejected


FLEX_COLUMNS = [
    "assetCategory",
    "symbol",
    "tradeID",
    "transactionID",
    "origTradeID",
    "dateTime",
    "buySell",
    "quantity",
    "tradePrice",
    "ibCommission",
]
FLEX_ROWS = [
    ["STK", "K", "7", "70", "", "20260303;100000", "BUY", "5", "2", "-1"],
    ["STK", "K", "8", "80", "", "20260303;100100", "SELL", "-3", "4", "-1"],
    ["STK", "K", "", "90", "8", "20260303;100100", "SELL (Ca.)", "3", "4", "1"],
]


def test_flex_is_the_same_as_xml_or_in_sections(read):
    trades = "".join(
        "<Trade " + " ".join(f'{name}="{cell}"' for name, cell in zip(FLEX_COLUMNS, row, strict=True)) + "/>\n"
        for row in FLEX_ROWS
    )
    xml = (
        f'<FlexQueryResponse><FlexStatements><FlexStatement accountId="U1"><Trades>\n{trades}</Trades>\n'
        '<Transfers><Transfer symbol="K" quantity="1"/></Transfers>'
        "</FlexStatement></FlexStatements></FlexQueryResponse>"
    )
    lines = [["BOF", "U1"], ["HEADER", "TRNT", *FLEX_COLUMNS], *(["DATA", "TRNT", *row] for row in FLEX_ROWS)]
    sections = "".join(",".join(line) + "\n" for line in lines) + "BOS,TRFR,Transfers\nSymbol,Quantity\nK,1\nEOF\n"
    for text, transfer in [(xml, "6"), (sections, "8")]:
        assert read(text, "id quantity fee time", "unmatched") == ["70 5 1 2026-03-03T15:00:00Z"]
        assert (read(text, "line", "rejects"), read(text, "id", "pending")) == ([transfer], [])


def test_an_activity_statement_counts_each_execution_once(read):
    text = """Statement,Header,Field Name,Field Value
Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U1
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Comm/Fee,Code
Trades,Data,Order,Stocks,USD,K,"2026-03-03, 10:00:00","1,500",2,-2,O;P
Trades,Data,Trade,Stocks,USD,K,"2026-03-03, 10:00:00","1,000",2,-1,O;P
Trades,Data,Trade,Stocks,USD,K,"2026-03-03, 10:00:00",500,2,-1,O;P
Trades,Data,Order,Stocks,USD,K,"2026-03-03, 11:00:00",7,3,-1,O
Trades,Data,Order,Stocks,USD,K,"2026-03-03, 11:00:00",-7,3,1,Ca
Trades,SubTotal,,Stocks,USD,K,,"1,500",,-2,
Trades,Data,Order,Equity and Index Options,USD,K 06MAR26 5 P,"2026-03-03, 10:00:00",-2,1,-1,O
Trades,Data,Order,Equity and Index Options,USD,K 06MAR26 5 P,"2026-03-06, 16:20:00",1,0,0,C;Ep
Financial Instrument Information,Header,Asset Category,Symbol,Description,Multiplier
Financial Instrument Information,Data,Equity and Index Options,K     260306P00005000,K 06MAR26 5 P,100
"""
    assert read(text, "account side quantity multiplier", "unmatched") == [
        "U1 buy 1000 1",
        "U1 buy 500 1",
        "U1 sell 1 100",
    ]
    assert read(text, "line", "rejects") == read(text, "id", "pending") == []


def test_a_database_s_changes_end_where_the_database_did(read, server):
    steps = [("c", 2, "a", 1), ("u", 4, "a", 2), ("u", 4, "a", 1), ("u", 4, "a", 2), ("c", 2, "b", 5), ("d", 1, "b", 5)]
    steps += [("c", 2, "b", 6), ("c", 2, "gone", 7), ("d", 1, "gone", 7)]
    words = {"c": "insert", "u": "update", "d": "delete"}
    schema = {
        "fields": [
            {
                "field": "after",
                "fields": [
                    {"field": "price", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "1"}}
                ],
            }
        ]
    }

    def envelope(op, name, price):
        row = {
            "id": name,
            "time": 1778490000000000,
            "symbol": "K",
            "side": "buy",
            "quantity": 1,
            "price": base64.b64encode(bytes([10 * price])).decode(),
        }
        return json.dumps({"schema": schema, "payload": {"before" if op == "d" else "after": row, "op": op}}) + "\n"

    for text in [
        "op," + PLAIN + "".join(f"{words[op]},{name},2026-05-11,K,buy,1,{price}\n" for op, _, name, price in steps),
        "__$start_lsn,__$operation,"
        + PLAIN
        + "0x1,3,a,2026-05-11,K,buy,1,9\n"
        + "".join(f"0x1,{number},{name},2026-05-11,K,buy,1,{price}\n" for _, number, name, price in steps),
        "".join(envelope(op, name, price) for op, _, name, price in steps) + "null\n",
    ]:
        assert (read(text, "id price", "unmatched"), read(text, "reason", "rejects")) == (["a 2", "b 6"], [])
    server.post(text)
    assert server.column("price") == ["2", "6"]


SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"


def test_one_day_of_an_export_that_runs_newest_first_is_taken_bottom_up(read):
    text = SCHWAB + "03/02/2026,Sell,A,x,10,$12,,$120\n03/02/2026,Buy,A,x,10,$10,,-$100\n"
    assert read(text, "quantity realized_pnl", "positions") == ["0 20"]


@pytest.mark.parametrize(
    "text",
    [
        SCHWAB + "03/04/2026,Cash Dividend,Q,Q,,,,$1\n03/03/2026,Sell to Open,Q 03/06/2026 5.00 P,PUT,1,$2,$0.50,$1\n",
        "time,symbol,side,quantity,price,currency,Fee (GBP)\n2026-05-11,K,buy,3,2,USD,1\n",
    ],
)
def test_the_profile_that_inspect_prints_reads_the_file_the_same(tmp_path, text):
    (tmp_path / "f").write_text(text)
    (tmp_path / "p").write_text(run("inspect", "f", cwd=tmp_path).stdout)
    plain, profiled = (run("replay", "f", *flags, cwd=tmp_path) for flags in ([], ["--profile", "p"]))
    assert (profiled.returncode, profiled.stdout, "lacks" in profiled.stderr) == (0, plain.stdout, False)


def test_inspect_prints_a_profile_to_start_from(read, tmp_path):
    text = "Wann,Symbol,Side,Stück,Price\n2026-05-11,K,buy,3,2\n"
    (tmp_path / "f").write_text(text)
    starter = run("inspect", "f", cwd=tmp_path).stdout
    filled = starter.replace('# time = ""   (not found)', 'time = "Wann"').replace(
        '# quantity = ""   (not found)', 'quantity = "Stück"'
    )
    (tmp_path / "p").write_text(filled)
    assert read(text, "quantity trade_date", "daily", "--profile", "p") == ["3 2026-05-11"]
    assert "line 2: new buy 3 K at 2" in run("inspect", "f", "--profile", "p", cwd=tmp_path).stdout
