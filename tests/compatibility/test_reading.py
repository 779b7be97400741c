"""The formats that are read, the built-in profiles, and every key of a profile. All rows are made up."""

import gzip
import json

import pyarrow as pa
import pytest
from counterparty import encode, report
from days import DAY, DAY_LOTS, LOCAL, LOCAL_COLUMNS, LOCAL_PROFILE, LOCAL_ROWS, LOT, local_flags, local_toml
from program import cells, csv_rows, run, table, write

OBJECTS = [{name: cell or None for name, cell in row.items()} for row in csv_rows(DAY)]
PACKINGS = {
    "semicolons": DAY.replace(",", ";"),
    "tabs": DAY.replace(",", "\t"),
    "bars and CRLF": DAY.replace(",", "|").replace("\n", "\r\n"),
    "a title": "Fills of the day\n\n" + DAY,
    "UTF-16": DAY.encode("utf-16"),
    "JSON Lines": "\n".join(map(json.dumps, OBJECTS)),
    "a JSON array": json.dumps(OBJECTS),
    "gzip": gzip.compress(DAY.encode()),
    "zstd": pa.compress(DAY.encode(), "zstd", asbytes=True),
}

# Each is a purchase of 2 ACME at 10.5.
EXPORTS = {
    "ibkr-flex": "ClientAccountID,CurrencyPrimary,AssetClass,Symbol,Multiplier,TradeID,TransactionID,DateTime,"
    "Buy/Sell,Quantity,TradePrice,IBCommission\nU1,USD,STK,ACME,1,11,901,20250303;093000,BUY,2,10.5,-1\n",
    "ibkr-activity": "Statement,Header,Field Name,Field Value\nAccount Information,Header,Field Name,Field Value\n"
    "Account Information,Data,Account,U1\n"
    "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Comm/Fee,Code\n"
    'Trades,Data,Order,Stocks,USD,ACME,"2025-03-03, 10:00:00",2,10.5,-1,O\n',
    "schwab": "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
    "03/03/2025,Buy,ACME,ACME INC,2,$10.50,$1.00,-$22.00\n",
    "fidelity": "Run Date,Account,Action,Symbol,Description,Price ($),Quantity,Commission ($),Fees ($),"
    "Settlement Date\n03/03/2025,X,YOU BOUGHT ACME INC,ACME,ACME INC,10.5,2,1,,03/04/2025\n",
    "vanguard": "Account Number,Trade Date,Settlement Date,Transaction Type,Investment Name,Symbol,Shares,"
    "Share Price\n1,03/03/2025,03/04/2025,Buy,ACME INC,ACME,2,10.5\n",
    "trading212": "Action,Time,Ticker,No. of shares,Price / share,Currency (Price / share)\n"
    "Market buy,2025-03-03 10:00:00,ACME,2,10.5,GBP\n",
    "revolut": "Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency\n"
    "2025-03-03T10:00:00Z,ACME,BUY - MARKET,2,$10.50,$21,USD\n",
    "avanza": "Datum;Konto;Typ av transaktion;Antal;Kurs;Instrumentvaluta;ISIN\n2025-03-03;X;Köp;2;10,50;SEK;ACME\n",
    "swissquote": "Date;Order #;Transaction;Symbol;Quantity;Unit price;Costs;Currency\n"
    "03-03-2025 10:00:00;7;Buy;ACME;2;10.5;1;CHF\n",
    "coinbase": "Timestamp,Transaction Type,Asset,Quantity Transacted,Price Currency,Price at Transaction\n"
    "2025-03-03 10:00:00 UTC,Buy,ACME,2,USD,$10.50\n",
    "hyperliquid": '[{"coin":"ACME","px":"10.5","sz":"2","side":"B","time":1740996000000,"dir":"Open Long",'
    '"oid":7,"tid":8}]',
    "database": "op,id,time,symbol,side,quantity,price\ninsert,a,2025-03-03,ACME,buy,1,1\n"
    "update,a,2025-03-03,ACME,buy,2,10.5\ninsert,b,2025-03-03,ACME,buy,1,1\ndelete,b,2025-03-03,ACME,buy,1,1\n",
    "deltamatch": "seq,id,time,trade_date,symbol,side,quantity,price,fee,multiplier,effect,lot,order\n"
    "1,a,2025-03-03T10:00:00Z,2025-03-03,ACME,buy,2,10.5,,1,open,,\n",
}
PURCHASE = ("trade_date symbol side quantity price", ["2025-03-03 ACME buy 2 10.5"])


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_format_is_told_from_the_content(packing):
    assert cells(table("replay", write("day", PACKINGS[packing])), LOT) == DAY_LOTS


@pytest.mark.parametrize("profile", EXPORTS)
def test_a_built_in_profile_is_chosen_by_its_header_or_its_name(profile):
    columns, expected = PURCHASE
    assert cells(table("replay", write("export", EXPORTS[profile])), columns) == expected
    assert cells(table("replay", "export", "--profile", profile), columns) == expected


def test_flex_xml():
    xml = (
        '<FlexQueryResponse><FlexStatements><FlexStatement accountId="U1"><Trades><Trade assetCategory="STK" '
        'symbol="ACME" tradeID="11" transactionID="901" dateTime="20250303;093000" buySell="BUY" quantity="2" '
        'tradePrice="10.5" ibCommission="-1"/></Trades></FlexStatement></FlexStatements></FlexQueryResponse>'
    )
    assert cells(table("replay", write("flex", xml)), f"{LOT} fee time") == ["901 2 10.5 1 2025-03-03T14:30:00Z"]


def test_debezium_envelopes():
    row = {"id": "a", "time": "2025-03-03T10:00:00Z", "symbol": "ACME", "side": "buy", "quantity": 1, "price": 7}
    changes = [{"op": "c", "before": None, "after": row}, {"op": "u", "before": row, "after": row | {"quantity": 2}}]
    assert cells(table("replay", "-", stdin="\n".join(map(json.dumps, changes))), LOT) == ["a 2 7"]


def test_the_usual_names_and_spellings():
    rows = (
        "Trade ID,Date/Time,Ticker,Buy/Sell,Qty,Price,Fee,Commission\n"
        'a,20250303;104523,ACME,BOT,"1,234.50",@33.10,1,0.5\n'
        "b,1741000000,BOLT,Sell to Open,1E-8,($15.00),--,\n"
    )
    assert cells(table("replay", "-", stdin=rows), "id time side quantity price fee") == [
        "a 2025-03-03T10:45:23Z buy 1234.5 33.1 1.5",
        "b 2025-03-03T11:06:40Z sell 0.00000001 -15 -",
    ]


def test_an_empty_file_is_an_empty_day():
    assert table("replay", write("empty.csv", "")) == []


def fix_log(*messages):
    return b"\n".join(encode("FIX.4.4", message).replace(b"\x01", b"|") for message in messages) + b"\n"


def test_a_fix_log():
    capture = {35: "AE", 571: "d", 487: 0, 55: "BOLT", 32: 3, 31: 4, 60: "20250304-11:00:00", 552: 1, 54: 2, 1: "FUND"}
    log = fix_log(
        {35: "8"} | report("a", {1: "DESK", 15: "USD", 12: "0.1", 13: 1, 75: "20250305", 231: 2, 77: "O"}),
        {35: "0"},
        {35: "8"} | report("a2", {150: "G", 19: "a", 31: 13, 75: "20250305", 60: "20250304-15:00:00"}),
        {35: "8"} | report("b"),
        {35: "8"} | report("b2", {150: "H", 19: "b"}),
        capture,
    )
    assert cells(
        table("replay", write("fix.log", log)), f"{LOT} time trade_date account side fee multiplier order"
    ) == [
        "a 10 13 2025-03-04T10:00:00Z 2025-03-05 DESK buy 1 2 o1",
        "d 3 4 2025-03-04T11:00:00Z 2025-03-04 FUND sell - 1 -",
    ]


def test_a_profiles_fix_keys():
    log = write("fix.log", fix_log({35: "8"} | report("a", {48: "US001", 77: "C"})))
    profile = write("fix.toml", "[fix]\nsymbol_tags = [48]\nignore_effect = true\n")
    assert cells(table("replay", log, "--profile", profile), "symbol effect") == ["US001 open"]


PROFILE = """
timezone = "America/Chicago"
session_start = "17:00"
currency = "USD"
signed_quantity = true
ties = "newest_first"
ignore = ["Balance"]

[columns]
id = "Fill Nr"
price = ["Avg Px", "Px"]
alias = "Trade Nr"
action = "What"
side = "Way"
effect = "Leg"

[[fee]]
column = "Paid"
sign = -1

[[fee]]
column = "Levy"
currency = "Levy Ccy"

[words.side]
buy = ["Kauf"]
sell = ["Verkauf"]
buy_to_open = ["KE"]
buy_to_close = ["KS"]
sell_to_open = ["VE"]
sell_to_close = ["VS"]

[words.effect]
open = ["Eröffnung"]
close = ["Schluss"]
net = ["Netto"]

[words.action]
new = ["Neu"]
amend = ["Korrektur"]
cancel = ["Storno"]
split = ["Teilung"]
expire = ["Verfall"]
insert = ["Einfügen"]
update = ["Ersetzen"]
delete = ["Löschen"]
cash = ["Zins"]

[[rule]]
when = { "Type|Kind" = ["Dividend*", "Deposit"] }
skip = "cash"

[[rule]]
when = { Kind = "Unheard of" }
reject = "book it by hand"

[[rule]]
when = { Kind = "Lapsed" }
set = { action = "expire", quantity = "{Gone}" }
end_of_day = true
stop = true

[[rule]]
when = { Kind = ["FUT", "Lapsed"] }
derivative = true

[aliases.symbols]
"ACME B" = "ACME.B"

[aliases.accounts]
17 = "MAIN"
"""
PROFILED = """Fill Nr,Trade Nr,ref,What,Kind,time,account,symbol,Way,Leg,quantity,Px,Paid,Levy,Levy Ccy,Gone,Balance
1,T1,,Neu,,2025-03-07 16:59,17,ACME B,Kauf,Netto,9,5,-1,0.25,USD,,7
2,,,Neu,,2025-03-07 17:00,17,ACME B,Verkauf,Eröffnung,1,5,-1,3,EUR,,7
3,,,Neu,,2025-03-07 17:01,17,BOLT,,,-4,5,,,,,7
4,,,Neu,,2025-03-07 17:02,17,BOLT,KE,,1,5,,,,,7
5,,,Neu,,2025-03-07 17:03,17,BOLT,KS,,1,5,,,,,7
6,,T1,Korrektur,,,,,,,,6,,,,,7
7,,,Zins,,2025-03-07 17:04,17,,,,,,,,,,7
8,,,Neu,dividend paid,2025-03-07 17:05,17,BOLT,,,,,,,,,7
9,,,Neu,Unheard of,2025-03-07 17:06,17,BOLT,Kauf,,1,5,,,,,7
10,,,Neu,FUT,2025-03-07 17:07,17,COAL,Kauf,,1,5,,,,,7
11,,,Neu,Lapsed,2025-03-11 09:00,17,BOLT,,,,,,,,1,7
"""


def test_every_key_of_a_profile():
    command = ("replay", write("day.csv", PROFILED), "--profile", write("desk.toml", PROFILE))
    lots = table(*command, status=1)
    assert cells(lots, f"{LOT} trade_date account symbol currency side fee foreign_fee") == [
        "1 9 6 2025-03-07 MAIN ACME.B USD buy 1.25 -",
        "2 1 5 2025-03-10 MAIN ACME.B USD sell 1 3 EUR",
        "3 2 5 2025-03-10 MAIN BOLT USD sell - -",
    ]
    assert "Balance" not in lots[0]
    assert cells(table(*command, "--print", "rejects", status=1), "line") == ["10", "11"]
    closes = cells(table(*command, "--print", "matches", status=1), "close_id close_time")
    assert closes[-1] == "11 2025-03-12T04:59:59.999999999Z"


@pytest.mark.parametrize(("ties", "order"), [("newest_first", ["b", "a"]), ("oldest_first", ["a", "b"])])
def test_ties(ties, order):
    rows = write(
        "day.csv", "id,time,symbol,side,quantity,price\na,2025-03-03,ACME,buy,1,1\nb,2025-03-03,ACME,buy,1,1\n"
    )
    assert cells(table("replay", rows, "--profile", write("desk.toml", f'ties = "{ties}"')), "id") == order


def test_a_profile_holds_input_settings():
    profile = write("desk.toml", f"{local_toml()}\n{LOCAL_PROFILE}")
    assert cells(table("replay", write("local.csv", LOCAL), "--profile", profile), LOCAL_COLUMNS) == LOCAL_ROWS


def test_a_profile_is_laid_over_its_base():
    profile = write("desk.toml", 'base = "schwab"\n[[rule]]\nwhen = { Symbol = "BOLT" }\nskip = "not ours"\n')
    export = write("export.csv", EXPORTS["schwab"] + "03/03/2025,Buy,BOLT,BOLT INC,1,$1.00,,-$1.00\n")
    assert cells(table("replay", export, "--profile", profile), "symbol currency fee") == ["ACME USD 1"]


def test_inspect_names_the_columns_that_it_read():
    shown = run("inspect", write("local.csv", LOCAL), "--profile", write("desk.toml", LOCAL_PROFILE), *local_flags())
    assert all(column in shown.stdout for column in ("Nr", "symbol", "price"))
