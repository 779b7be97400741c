"""A file that no profile knows is read right, or the message says what to add."""

import pytest
from running import run, saved, table


def test_rival_columns_are_ambiguous_only_where_they_differ(tmp_path):
    header = "id,date,symbol,side,quantity,Price,_price,_orderId,Order ID\n"
    assert table("unmatched", "price", saved(tmp_path, header + "a,2026-03-02,X,buy,1,5,5,7,8")) == ["5"]
    file = saved(tmp_path, header + "a,2026-03-02,X,buy,1,5,6,7,8")
    done = run("replay", file)
    assert done.returncode == 2
    assert all(part in done.stderr for part in ('"Price"', '"_price"', "--column 'price=#6'"))
    assert table("unmatched", "price", file, "--column", "price=#7") == ["6"]
    assert table("unmatched", "price", file, "--column", "price=_price") == ["6"]


def test_rivals_that_differ_late_cost_that_row(tmp_path):
    rows = "".join(f"{n},2026-03-02T15:00:00Z,X,buy,1,5.5,5.5\n" for n in range(500))
    file = saved(tmp_path, f"id,time,symbol,side,quantity,price,Price\n{rows}z,2026-03-02T15:00:00Z,X,buy,1,5.5,6")
    assert table("rejects", "line", file, status=1) == ["502"]


@pytest.mark.parametrize(
    ("header", "time"),
    [("Time (UTC)", "15:00"), ("Date(UTC+8)", "07:00"), ("Time (ET)", "19:00"), ("Time [Europe/Zurich]", "13:00")],
)
def test_a_header_gives_its_zone(tmp_path, header, time):
    file = saved(tmp_path, f"id,{header},symbol,side,quantity,Price (CHF)\na,2026-07-01 15:00:00,X,buy,1,5")
    assert table("unmatched", "time,currency", file, "--timezone", "Asia/Tokyo") == [f"2026-07-01T{time}:00Z,CHF"]


@pytest.mark.parametrize(
    ("prices", "currencies"),
    [
        (["USD 52.07", "52.07 EUR"], ["USD", "EUR"]),
        (["$5.00", "$6.00"], ["", ""]),
        (["£5.00", "$6.00"], ["GBP", "USD"]),
        (["€5.00", "6.00"], ["EUR", "EUR"]),
        (["5.00", "€6.00"], ["", ""]),
        (["¥500", "¥600"], ["", ""]),
    ],
)
def test_a_cell_gives_its_currency(tmp_path, prices, currencies):
    rows = "".join(f"{n},2026-03-02,X,buy,1,{price}\n" for n, price in enumerate(prices))
    file = saved(tmp_path, "id,date,symbol,side,quantity,price\n" + rows)
    assert sorted(table("unmatched", "id,currency", file)) == [f"{n},{code}" for n, code in enumerate(currencies)]
    assert table("unmatched", "currency", file, "--currency", "SEK") == ["SEK", "SEK"]


def test_rarer_names_are_tried_for_a_file_that_needs_them(tmp_path):
    file = saved(
        tmp_path,
        """
        Activity Date,Stock Code,Kind,Volume,Share Price,Brokerage,Net Amount
        2026-03-02,BHP,Purchase,10,40.00,9.50,409.50
        2026-03-03,BHP,Sale,4,45.00,9.50,170.50
        """,
    )
    assert table("matches", "quantity,pnl", file) == ["4,6.7"]
    assert table("warnings", "kind", file) == []


def test_an_exchanges_amount_is_the_quantity_if_its_cost_agrees(tmp_path):
    file = saved(tmp_path, "id,date,symbol,side,amount,price,cost\na,2026-03-02,BTC,buy,0.5,100.00,50.00")
    assert table("unmatched", "quantity", file) == ["0.5"]


def test_an_order_history(tmp_path):
    file = saved(
        tmp_path,
        """
        id,date,symbol,side,status,quantity,filled qty,price,avg price
        a,2026-03-02,X,Buy,Cancelled,10,3/10,MKT,4.40
        b,,X,Buy,Working,10,,4,
        """,
    )
    assert table("unmatched", "id,quantity,price", file) == ["a,3,4.4"]
    file = saved(
        tmp_path,
        """
        id,time,symbol,side,status,quantity,price
        a,2026-03-02T15:00:00Z,X,Buy,Filled,10,4
        b,2026-03-02T15:00:00Z,X,Buy,Cancelled,10,4
        """,
    )
    assert table("unmatched", "id", file) == ["a"]
    assert "--column filled=" in table("warnings", "message", file)[0]


def test_a_fill_keeps_its_own_figures_beside_its_orders(tmp_path):
    file = saved(tmp_path, "id,date,symbol,side,status,last qty,last px,filled,avg px\na,2026-03-02,X,buy,F,2,5,9,6")
    assert table("unmatched", "quantity,price", file) == ["2,5"]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("02.03.2026", "2026-03-02T00:00:00Z"),
        ("03.13.2026", "2026-03-13T00:00:00Z"),
        ("46083", "2026-03-02T00:00:00Z"),
        ("46083.604166667", "2026-03-02T14:30:00Z"),
        ("46083,5", "2026-03-02T12:00:00Z"),
    ],
)
def test_dates(tmp_path, written, time):
    file = saved(tmp_path, f"id;date;symbol;side;quantity;price\na;{written};X;buy;1;5")
    assert table("unmatched", "time", file) == [time]


def test_each_column_may_have_its_own_decimal_mark(tmp_path):
    header = "id;date;symbol;side;quantity;price\n"
    file = saved(tmp_path, header + "a;2026-03-02;X;buy;10.5;3,10\nb;2026-03-02;X;buy;1.250;3,10")
    assert table("unmatched", "quantity,price", file, status=1) == ["10.5,3.1"]


def test_option_terms_form_a_symbol(tmp_path):
    file = saved(
        tmp_path,
        """
        id,date,Underlying,Expiration,Strike,Type,side,quantity,price
        a,2026-03-02,XYZ,,,Stock,buy,100,40
        b,2026-03-02,XYZ,2026-03-20,52.5,Put,sell,1,2
        c,2026-03-02,XYZ,2026-03-20,52.5,,sell,1,2
        d,2026-03-02,ESH6,2026-03-20,5000,Call,sell,1,2
        e,2026-03-02,BRK/B,2026-03-20,500,Call,sell,1,2
        """,
    )
    assert table("unmatched", "symbol,multiplier", file, status=1) == ["XYZ,1", "XYZ   260320P00052500,100"]
    assert table("rejects", "line,column", file, status=1) == ["4,right", "5,multiplier", "6,multiplier"]


@pytest.mark.parametrize(
    "symbols",
    [("BRK.B", "brk.b"), ("BP", "BP."), ("A B", "A  B", "AB"), ("É", "E\u0301"), ("AB", "A\u200bB"), ("A", "Ａ")],
)
def test_symbols_that_look_alike_get_one_warning(tmp_path, symbols):
    rows = "".join(f"{n},2026-03-02,{symbol},buy,1,5\n" for n, symbol in enumerate(symbols * 2))
    file = saved(tmp_path, "id,date,symbol,side,quantity,price\n" + rows)
    assert table("warnings", "kind,id", file) == ["look_alike,1"]
    assert len(table("positions", "symbol", file)) == len(symbols)


def test_pounds_and_pence_look_alike(tmp_path):
    file = saved(
        tmp_path,
        "id,date,symbol,currency,side,quantity,price\na,2026-03-02,V,GBP,buy,1,5\nb,2026-03-02,V,GBp,sell,1,500",
    )
    assert table("warnings", "kind,id", file) == ["look_alike,b"]


def test_a_future_with_no_multiplier_is_doubted(tmp_path):
    symbols = ["ESH6", "/ZZZ", "MNQ 03-26", "SYM1", "ESTC"]
    file = saved(
        tmp_path, "id,date,symbol,side,quantity,price\n" + "".join(f"{s},2026-03-02,{s},buy,1,5\n" for s in symbols)
    )
    assert table("warnings", "id", file) == symbols[:3]
    instruments = saved(tmp_path, "symbol,multiplier\nESH6,50", "instruments.csv")
    assert table("warnings", "id", file, "--instruments", instruments) == symbols[1:3]


def test_a_lots_name_opens_it_and_then_closes_it(tmp_path):
    store = tmp_path / "store"
    header = "Lot ID,date,symbol,side,quantity,price\n"
    first = saved(tmp_path, header + "L1,2025-03-02,X,buy,10,5\nL2,2025-04-02,X,buy,10,6", "first.csv")
    second = saved(tmp_path, header + "L2,2025-05-02,X,sell,4,7", "second.csv")
    run("replay", first, "--store", store)
    run("roll", "--store", store)
    assert table("unmatched", "id,quantity", second, first, second, "--store", store) == ["L1,10", "L2,6"]


def test_a_negative_number_comes_back_as_one(tmp_path):
    file = saved(tmp_path, "id,date,symbol,side,quantity,price,x,y,z\na,2026-03-02,X,buy,1,5,-796.8,-1+2,'-5")
    assert table("unmatched", "x,y,z", file) == ["-796.8,'-1+2,-5"]


def test_rows_but_no_trades_are_never_quiet(tmp_path):
    header = "date,action,symbol,quantity,price\n"
    [warning] = table("warnings", "kind,message", saved(tmp_path, header + "2026-03-02,Dividend,X,,"))
    assert warning.startswith("assumed,") and "no trades" in warning and "1 cash" in warning
    assert table("warnings", "kind", saved(tmp_path, header)) == []


def test_inspect_shows_columns_and_kinds_and_starts_a_profile(tmp_path):
    file = saved(
        tmp_path,
        """
        Date,Action,Ticker,Shares,Price,Note,Total
        2026-03-02,Buy,X,10,5.00,,50.00
        2026-03-02,Buy,Y,10,5.00,,50.00
        2026-03-03,Sweep,X,1,,,
        """,
    )
    profile = tmp_path / "broker.toml"
    shown = run("inspect", file, "--write-profile", profile).stdout
    for line in (
        '3 "Ticker": symbol',
        '6 "Note": an attribute',
        '"Total": amount',
        "2 Action=Buy: buy",
        "1 Action=Sweep: rejected",
    ):
        assert line in shown
    rule = '[[rule]]\n# when = { "Action" = "Sweep" }\n# skip = "cash"'
    assert rule in profile.read_text()
    profile.write_text(profile.read_text().replace("# " + rule, rule.replace("# ", "") + " #"))
    assert table("unmatched", "symbol", file, "--profile", profile) == ["X", "Y"]
    assert run("inspect", file, "--write-profile", profile).returncode == 2
