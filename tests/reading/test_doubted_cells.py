"""What a file says beside the columns that are read: it is used, or the user is told."""

import csv
import io
import json

import pytest
from running import run, saved, table

HEADER = "time,symbol,side,quantity,price"
WHEN = "2026-03-02T15:00:00Z"


@pytest.fixture(params=["csv", "late in a csv", "json"])
def trades(request, tmp_path):
    """Saves rows with more columns. Late in a file, they follow enough plain ones to meet the short path."""

    def save(columns, *rows):
        empty = "," * len(columns.split(","))
        plain = [f"{WHEN},PLAIN,{side},1,5.5{empty}" for side in ["buy", "sell"] * 200]
        lines = [f"{HEADER},{columns}", *(plain if "late" in request.param else []), *(f"{WHEN},{row}" for row in rows)]
        if request.param == "json":
            lines = [json.dumps(row) for row in csv.DictReader(io.StringIO("\n".join(lines)))]
        return saved(tmp_path, "\n".join(lines))

    return save


@pytest.mark.parametrize(
    ("columns", "cells", "advice"),
    [
        ("Status", "Partially Filled", "--column filled="),
        ("Status", "Pending", "--column filled="),
        ("Status", "Cancelled by user", "--column filled="),
        ("execType", "Funding", "its kind is another"),
        ("Type", "Cash Dividend", "its kind is another"),
        ("Asset Type", "Equity Option", "booked as its stock"),
        ("Put/Call", "P", "booked as its stock"),
        ("Type", "FUT", "is a future"),
        ("Fill Price", "4.9", "--column 'price=Fill Price'"),
        ("Filled Qty", "4", "--column 'quantity=Filled Qty'"),
        ("Brokerage+GST ($)", "9.95", "looks like a fee"),
    ],
)
def test_a_cell_that_speaks_against_a_trade(trades, columns, cells, advice):
    file = trades(columns, f"X,buy,10,5.25,{cells}")
    assert table("unmatched", "quantity,price", file) == ["10,5.25"]
    [message] = table("warnings", "message", file)
    assert advice in message


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("Status", "Executed"),
        ("Type,Order Status", "partial_fill,canceled"),
        ("Exec ID,Status", "e1,Partially Filled"),
        ("Asset Type", "Fixed Interest"),
        ("Fill Price,Filled Qty", "5.250,10"),
        ("Account Name,Brokerage Account", "Joint,12345"),
        ("Account (GBP)", "52.50"),
    ],
)
def test_a_cell_that_does_not(trades, columns, cells):
    file = trades(columns, f"X,buy,10,5.25,{cells}")
    assert table("unmatched", "account,quantity", file) == ["default,10"]
    assert table("warnings", "message", file) == []


@pytest.mark.parametrize(("column", "field"), [("Account Name", "account"), ("Instrument Currency", "currency")])
def test_books_that_an_unread_column_tells_apart(trades, column, field):
    file = trades(column, "X,buy,1,5.5,EUR", "X,sell,1,5.5,USD")
    [message] = table("warnings", "message", file)
    assert f"--column '{field}={column}'" in message
    assert table("unmatched", field, file, "--column", f"{field}={column}") == ["EUR", "USD"]


def test_a_time_that_is_not_read(tmp_path):
    file = saved(tmp_path, "date,Time (IST),symbol,side,quantity,price\n2026-03-02,10:00:00,X,buy,1,5")
    assert "--column 'time=Time (IST)'" in table("warnings", "message", file)[0]


def test_short_may_be_the_position_and_not_the_side(tmp_path):
    rows = "2026-03-02,X,Short,Sell,1,5\n2026-03-03,X,Short,Buy,1,4"
    file = saved(tmp_path, "date,symbol,Direction,Type,quantity,price\n" + rows)
    assert table("rejects", "line,column", file, status=1) == ["3,Type"]
    assert table("matches", "pnl", file, "--column", "side=Type") == ["1"]


def test_a_type_is_the_side_in_json_too(tmp_path):
    file = saved(tmp_path, '{"date": "2026-03-02", "symbol": "X", "type": "sell", "qty": 1, "price": 5}')
    assert table("unmatched", "side", file) == ["sell"]


def test_an_order_is_booked_at_its_fill_price_and_may_state_its_own_total(trades):
    file = trades("Filled,Fill Price,Status,Total", "X,buy,10,5.00,4,4.90,Cancelled,50.00")
    assert table("unmatched", "quantity,price", file) == ["4,4.9"]
    assert table("warnings", "message", file) == []


@pytest.mark.parametrize("symbol", ["BRK B", "BRK-B", "7203", "BANKNIFTY"])
def test_an_option_never_nets_with_a_stock_of_any_name(trades, tmp_path, symbol):
    file = trades("Maturity,Strike,Type", f"{symbol},buy,1,50,,,Stock", f"{symbol},sell,1,2,2026-03-20,50,Call")
    instruments = saved(tmp_path, "symbol,multiplier\n* C 50,100", "instruments.csv")
    assert table("unmatched", "symbol", file, "--instruments", instruments) == [symbol, f"{symbol} 260320 C 50"]


def test_symbols_that_suggest_a_contract(tmp_path):
    doubted = [
        "ESH26.CME",
        "CME_MINI:ESH2026",
        "ESH6 Index",
        "X 03/20/2026 50.00 C",
        ".X260320C50",
        "X20Mar26P5.00",
        "ETHBTC",
    ]
    sound = [
        "NASDAQ:AAPL",
        "46625P100",
        "DE000C123456",
        "GBTC",
        "S&P 500 2030",
        "T 4.25 11/15/2034",
        "NIFTY26MAR21000CE",
    ]
    rows = "".join(f"{symbol},{WHEN},{symbol},buy,1,5\n" for symbol in doubted + sound)
    assert table("warnings", "id", saved(tmp_path, f"id,{HEADER}\n{rows}")) == doubted


def test_an_inverse_contract_by_its_settlement(tmp_path):
    file = saved(tmp_path, f"{HEADER}\n{WHEN},BTC/USD:BTC,buy,1,5\n{WHEN},BTC/USD:USD,buy,1,5")
    assert table("unmatched", "symbol", file, status=1) == ["BTC/USD:USD"]


def test_pounds_and_gbx_look_alike(trades):
    assert table("warnings", "kind", trades("currency", "X,buy,1,5,GBP", "X,sell,1,500,GBX")) == ["look_alike"]


def test_the_amount_shows_the_sign_of_each_fee(trades):
    file = trades("Commission,Fees,Amount", "X,buy,100,2.50,-1.00,0.10,-251.10", "Y,buy,100,2.50,1.00,-0.10,-250.90")
    assert table("unmatched", "fee", file) == ["1.1", "0.9"]


def test_a_fees_sign_and_a_missing_multiplier_are_both_seen(trades):
    file = trades("Commission,Amount", "X,buy,1,2.00,-10.95,-210.95")
    assert table("unmatched", "fee", file) == ["10.95"]
    [message] = table("warnings", "message", file)
    assert "likely an option" in message


def test_dollars_beside_a_fee_in_euros(tmp_path):
    file = saved(tmp_path, f"{HEADER},fee,total\n{WHEN},X,buy,10,$52.07,€1,€480.00")
    assert table("unmatched", "currency,fee,foreign_fee", file) == ["USD,,1 EUR"]
    assert table("warnings", "kind", file) == []


def test_an_amount_that_is_the_quantity_checks_nothing(tmp_path):
    file = saved(tmp_path, f"time,symbol,side,Amount,price\n{WHEN},ETH,buy,0.5,1800")
    assert table("warnings", "kind", file, "--column", "quantity=Amount") == []


@pytest.mark.parametrize(
    "written",
    [
        "Mon Mar 02 2026 16:00:00 GMT+0100 (Central European Standard Time)",
        "Monday, 02 Mar 2026 15:00:00 GMT",
        "02MAR2026 15:00",
        "Mar 2, 2026 10:00:00 ET",
        "2026-03-02 16:00:00 Europe/Zurich",
        "2026-03-02T10:00:00-05:00[America/New_York]",
    ],
)
def test_times(tmp_path, written):
    assert table("unmatched", "time", saved(tmp_path, f'{HEADER}\n"{written}",X,buy,1,5')) == [WHEN]


def test_a_time_with_no_date_names_the_flag(tmp_path):
    file = saved(tmp_path, f"Day,{HEADER}\n2026-03-02,15:00:00,X,buy,1,5")
    assert "--column trade_date=" in run("replay", file).stderr


def test_a_sale_is_never_an_open_lot(tmp_path):
    file = saved(tmp_path, "Date,Symbol,Type,Quantity,Purchase Price\n2026-03-02,X,Buy,10,5\n2026-03-03,X,Sell,4,6")
    assert table("rejects", "line,column", file, status=1) == ["3,Type"]
    assert table("matches", "pnl", file, "--column", "side=Type", "--column", "price=Purchase Price") == ["4"]
    file = saved(tmp_path, "Symbol,Date Acquired,Quantity,Cost Basis,Date Closed\nX,2025-01-15,10,200,2025-02-01")
    assert run("replay", file).returncode == 2


def test_fills_that_name_their_lots_cost_are_fills(trades):
    file = trades("Open Date,Cost Basis", "X,buy,10,15,2026-03-02,150", "X,sell,10,20,2026-03-02,150")
    assert table("matches", "symbol,pnl", file)[-1] == "X,50"


def test_holdings_that_are_read_as_trades(tmp_path):
    file = saved(tmp_path, "Symbol,Date,Quantity,Price,Cost Basis,Unrealized Gain\nX,2026-03-02,-10,20,-150,-50")
    assert "opening_lots = true" in table("warnings", "message", file)[0]


def test_a_profile_gives_an_undated_report_its_day(tmp_path):
    file = saved(tmp_path, "Symbol,Quantity,Average Cost\nX,10,15")
    assert "# set.trade_date" in run("inspect", file).stdout
    profile = saved(tmp_path, '[[rule]]\nset.trade_date = "2026-01-02"', "report.toml")
    assert table("unmatched", "trade_date,quantity,price", file, "--profile", profile) == ["2026-01-02,10,15"]
