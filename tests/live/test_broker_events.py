"""Made-up events in the layouts that brokers write, and stores that hold them as an older reader booked them."""

import json
import re

import pytest
from server import run

SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
FIDELITY = (
    "Run Date,Account,Action,Symbol,Description,Price ($),Quantity,Commission ($),Fees ($),Amount ($),Settlement Date\n"
)
PUT = "K     260320P00020000"


class Books:
    """A store in the test's folder."""

    def __init__(self, folder):
        self.folder = folder

    def load(self, text, *flags):
        (self.folder / "f").write_text(text)
        done = run(
            "replay",
            "f",
            "--store",
            "store",
            "--out",
            "out",
            "--print",
            "warnings",
            "--format",
            "json",
            *flags,
            cwd=self.folder,
        )
        assert done.returncode < 2, done.stderr
        self.accepted = int(re.search(r"(\d+) accepted", done.stderr)[1])
        self.warnings = [row["message"] for row in json.loads(done.stdout)]
        self.rejects = (self.folder / "out/rejects.csv").read_text().splitlines()[1:]
        return self

    def show(self, table, columns):
        rows = json.loads(run("show", table, "--store", "store", "--format", "json", cwd=self.folder).stdout)
        return sorted(" ".join(str(row[column]) for column in columns.split()) for row in rows)

    def held(self):
        """Symbol, quantity, cost and realised P&L of each book that has any."""
        rows = self.show("positions", "symbol quantity cost realized_pnl")
        return [row for row in rows if not row.endswith(" 0 0 0")]

    def follow(self, message, **blanks):
        """Sends the rows that a message spells out."""
        for row in re.findall(r"action=[^;)]*?(?= and |[;)\"]|$)", message):
            cells = dict(pair.split("=") for pair in row.split(", ")) | blanks
            assert self.load(",".join(cells) + "\n" + ",".join(cells.values()) + "\n").accepted == 1


@pytest.fixture
def books(tmp_path):
    return Books(tmp_path)


def trade(symbol, quantity, price, day="20260105", **more):
    side = "BUY" if quantity > 0 else "SELL"
    usual = {"assetCategory": "STK", "currency": "USD", "symbol": symbol, "multiplier": 1, "dateTime": f"{day};162000"}
    figures = {"buySell": side, "quantity": quantity, "tradePrice": price, "ibCommission": 0, "notes": ""}
    return "Trade", usual | figures | {"transactionID": f"{symbol[0]}{len(symbol)}-{day}{quantity}"} | more


def option(quantity, price, day="20260105", symbol=PUT, **more):
    return trade(symbol, quantity, price, day, **{"assetCategory": "OPT", "multiplier": 100} | more)


def action(what, symbol, quantity, proceeds=0, isin="US1"):
    description = f"K(US1) {what} ({symbol}, SOME (HOLDING) CO, {isin})"
    when = {"dateTime": "20260210;202500", "reportDate": "20260211"}
    figures = {"quantity": quantity, "proceeds": proceeds, "code": ""}
    return "CorporateAction", {
        "assetCategory": "STK",
        "currency": "USD",
        "symbol": symbol,
        "description": description,
    } | when | figures


def as_xml(*rows, account="U1"):
    lines = "".join(
        f"<All><{name} " + " ".join(f'{key}="{cell}"' for key, cell in cells.items()) + "/></All>\n"
        for name, cells in rows
    )
    return (
        f'<FlexQueryResponse><FlexStatements><FlexStatement accountId="{account}">\n{lines}'
        "</FlexStatement></FlexStatements></FlexQueryResponse>"
    )


def quoted(*cells):
    return ",".join(f'"{cell}"' for cell in cells) + "\n"


def as_sections(*rows):
    codes = {"Trade": "TRNT", "CorporateAction": "CORP"}
    return "BOF,U1\n" + "".join(
        quoted("HEADER", codes[name], "ClientAccountID", *cells) + quoted("DATA", codes[name], "U1", *cells.values())
        for name, cells in rows
    )


def as_plain_csv(*rows):
    return quoted("accountId", *rows[0][1]) + "".join(quoted("U1", *cells.values()) for _, cells in rows)


def as_activity(*rows):
    names = {
        "currency": "Currency",
        "description": "Description",
        "quantity": "Quantity",
        "proceeds": "Proceeds",
        "tradePrice": "T. Price",
        "ibCommission": "Comm/Fee",
        "notes": "Code",
        "code": "Code",
    }
    text = "Statement,Header,Field Name,Field Value\nAccount Information,Header,Field Name,Field Value\n"
    text += "Account Information,Data,Account,U1\n"
    for name, cells in rows:
        own = {names[key]: cell for key, cell in cells.items() if key in names}
        own["Asset Category"] = "Stocks" if cells["assetCategory"] == "STK" else "Equity and Index Options"
        own["Date/Time"] = re.sub(r"(....)(..)(..);(..)(..)(..)", r"\1-\2-\3, \4:\5:\6", cells["dateTime"])
        if name == "Trade":
            own |= {"DataDiscriminator": "Order", "Symbol": cells["symbol"].replace(PUT, "K 20MAR26 20 P")}
        section = "Trades" if name == "Trade" else "Corporate Actions"
        text += quoted(section, "Header", *own) + quoted(section, "Data", *own.values())
    return text + (
        "Financial Instrument Information,Header,Symbol,Description,Multiplier\n"
        f"Financial Instrument Information,Data,{PUT},K 20MAR26 20 P,100\n"
    )


ASSIGNMENT = [option(-2, 1.5), option(2, 0, "20260320", notes="A"), trade("K", 200, 20, "20260320", notes="A")]
MERGED = "Merged(Acquisition) WITH US2 1 for 2"


@pytest.mark.parametrize("form", [as_xml, as_sections, as_activity])
@pytest.mark.parametrize(
    ("held", "rows", "expected"),
    [
        (100, [action("Split 4 for 1", "K", 300)], ["K 400 1000 0"]),
        (-100, [action("Split 4 for 1", "K", -300)], ["K -400 -1000 0"]),
        (100, [action("Split 5 for 4", "K", 25)], ["K 125 1000 0"]),
        (100, [action("Split 1 for 4", "K", -75)], ["K 25 1000 0"]),
        (100, [action("Stock Dividend US1 1 for 4", "K", 25)], ["K 125 1000 0"]),
        (
            100,
            [action("Split 1 for 8", "K", 12.5, isin="US2"), action("Split 1 for 8", "K.OLD", -100)],
            ["K 12.5 1000 0"],
        ),
        (100, [action("ISIN Change", "K", 100, isin="US2"), action("ISIN Change", "K.OLD", -100)], ["K 100 1000 0"]),
        (100, [action(MERGED, "N", 50, isin="US2"), action(MERGED, "K", -100)], ["N 50 1000 0"]),
        (-100, [action(MERGED, "N", -50, isin="US2"), action(MERGED, "K", 100)], ["N -50 -1000 0"]),
        (100, [action("Merged(Acquisition) FOR USD 12 PER SHARE", "K", -100, 1200)], ["K 0 0 200"]),
        (100, [action("Delisted", "K", -100)], ["K 0 0 -1000"]),
        (100.5, [action("Cash in Lieu", "K", -0.5, 6)], ["K 100 1000 1"]),
    ],
)
def test_ibkr_corporate_actions(books, form, held, rows, expected):
    text = form(trade("K", held, 10), *rows)
    assert (books.load(text).held(), books.rejects, books.warnings) == (expected, [], [])
    assert (books.load(text).accepted, books.rejects, books.warnings) == (0, [], [])


def test_a_merger_for_cash_and_stock_says_that_it_keeps_the_cost(books):
    what = "Cash and Stock Merger (Acquisition) US2 1 for 2 and USD 3"
    books.load(as_xml(trade("K", 100, 10), action(what, "K", -100, 300), action(what, "N", 50, isin="US2")))
    assert (books.held(), len(books.warnings)) == (["K 0 0 300", "N 50 1000 0"], 1)


@pytest.mark.parametrize("form", [as_xml, as_activity])
def test_the_sale_of_a_fraction_follows_its_split(books, form):
    sale = trade("K", -0.5, 90, dateTime="20260210;202500")
    split = [action("Split 1 for 8", "K", 12.5, isin="US2"), action("Split 1 for 8", "K.OLD", -100)]
    assert (books.load(form(trade("K", 100, 10), sale, *split)).held(), books.warnings) == (["K 12 960 5"], [])


def test_half_of_a_split_is_rejected(books):
    assert len(books.load(as_xml(trade("K", 100, 10), action("Split 1 for 8", "K.OLD", -100))).rejects) == 1


def test_a_cancelled_action_is_not_booked(books):
    name, cancel = action("Split 4 for 1", "K", -300)
    books.load(as_xml(trade("K", 100, 10), action("Split 4 for 1", "K", 300), (name, cancel | {"code": "Ca"})))
    assert (books.held(), books.rejects) == (["K 100 1000 0"], [])


@pytest.mark.parametrize("form", [as_xml, as_sections, as_activity])
def test_a_spinoff_names_the_row_to_add(books, form):
    (reject,) = books.load(form(trade("K", 100, 10), action("Spinoff  1 for 4", "KID", 25, isin="US2"))).rejects
    books.follow(reject, cost_share="0.2")
    assert books.held() == ["K 100 800 0", "KID 25 200 0"]


def transfer(direction, quantity, kind, other):
    cells = {"assetCategory": "STK", "currency": "USD", "symbol": "K", "date": "20260210", "type": kind}
    return "Transfer", cells | {"direction": direction, "account": other, "quantity": quantity, "transactionID": other}


def test_a_transfer_in_both_accounts_statements_is_booked_once(books):
    books.load(as_xml(trade("K", 100, 10), transfer("OUT", -40, "INTERNAL", "U2"), transfer("OUT", -10, "ACATS", "9")))
    assert books.load(as_xml(transfer("IN", 40, "INTERNAL", "U1"), account="U2")).accepted == 0
    assert books.show("positions", "account quantity cost") == ["U1 50 500", "U2 40 400"]
    (reject,) = books.load(as_xml(transfer("IN", 5, "ACATS", "9"))).rejects
    assert "symbol=K, side=buy, quantity=5" in reject


@pytest.mark.parametrize("form", [as_xml, as_sections, as_plain_csv, as_activity])
def test_an_ibkr_assignment_is_one_event(books, form):
    assert (books.load(form(*ASSIGNMENT)).held(), books.accepted, books.warnings) == (["K 200 3700 0"], 2, [])
    assert (books.load(form(*ASSIGNMENT)).accepted, books.rejects, books.warnings) == (0, [], [])


OUR_TRADES = (
    "id,time,account,symbol,currency,side,quantity,price,multiplier\n"
    f"o1,2026-01-05T21:20:00Z,U1,{PUT},USD,sell,2,1.5,100\no2,2026-03-20T20:20:00Z,U1,K,USD,buy,200,20,1\n"
    f"o3,2026-03-20T20:20:00Z,U1,{PUT},USD,buy,2,0,100\n"
)


def test_a_brokers_assignment_reconciles_with_our_close_and_our_trade_at_the_strike(tmp_path):
    (tmp_path / "ours").write_text(OUR_TRADES)
    (tmp_path / "theirs").write_text(as_xml(*ASSIGNMENT))
    for sides in [("ours", "theirs"), ("theirs", "ours"), ("theirs", "theirs")]:
        done = run("reconcile", *sides, "--print", "pairs", "--format", "json", cwd=tmp_path)
        assert (done.returncode, len(json.loads(done.stdout))) == (0, 2), done.stderr


def test_a_server_reconciles_an_assignment_likewise(server):
    server.get("statements", as_xml(*ASSIGNMENT))
    assert len(server.get("breaks")["rows"]) == 2
    server.post(OUR_TRADES)
    assert server.get("breaks")["rows"] == []
    server.post("action,ref\ncancel,o2\n")
    assert [row["kind"] for row in server.get("breaks")["rows"]] == ["mismatch"]


def test_a_delivery_has_the_stock_rows_id_and_both_fees_and_may_come_in_parts(books):
    parts = [trade("K", 100, 20, "20260320", notes="A", transactionID=name, ibCommission=-1) for name in "ab"]
    books.load(as_xml(option(-2, 1.5), *parts, option(2, 0, "20260320", notes="A", ibCommission=-2)))
    assert books.show("unmatched", "id quantity price fee") == ["a 100 18.5 3", "b 100 18.5 1"]


def test_an_option_on_a_future_delivers_the_future(books):
    size = {"multiplier": 50, "transactionType": "BookTrade"}
    call = {"symbol": "EW3 C5000", "assetCategory": "FOP", "description": "ES 20MAR26 5000 C"}
    future = trade("ESM6", 1, 5000, "20260320", assetCategory="FUT", **size)
    books.load(as_xml(option(1, 10, **call, multiplier=50), option(-1, 0, "20260320", **call, **size), future))
    assert books.held() == ["ESM6 1 250500 0"]


INDEX = "SPXW  260320C05000000"


def cash_settlement(**proceeds):
    notice = {"symbol": INDEX, "date": "20260320", "transactionType": "Cash Settlement", "quantity": 0} | proceeds
    return as_xml(option(2, 3, symbol=INDEX), option(-2, 0, "20260320", INDEX, notes="Ex"), ("OptionEAE", notice))


def test_a_cash_settlement_is_an_expiry_with_a_price(books):
    assert books.load(cash_settlement(proceeds=1000)).held() == [f"{INDEX} 0 0 400"]


def test_a_cash_settlement_with_no_proceeds_names_the_row_to_add(books):
    (reject,) = books.load(cash_settlement()).rejects
    books.follow(reject, price="5")
    assert books.held() == [f"{INDEX} 0 0 400"]


def test_an_assignment_with_no_delivery_is_rejected(books):
    (reject,) = books.load(as_xml(*ASSIGNMENT[:2])).rejects
    assert "action=assign" in reject


BOUGHT = "01/05/2026,Buy,K,K CORP,100,$10.00,,-$1000.00\n"
RENAMED = "02/10/2026,Name Change,N,N INC,100,,,\n02/10/2026,Name Change,123456789,K CORP XXX,-100,,,\n"
SCHWAB_ASSIGNMENT = (
    "03/23/2026 as of 03/20/2026,Buy,K,K CORP,100,$20.00,,-$2000.00\n"
    "03/23/2026 as of 03/20/2026,Assigned,K 03/20/2026 20.00 P,PUT,1,,,\n"
    "01/06/2026,Sell to Open,K 03/20/2026 20.00 P,PUT,1,$1.50,,$150.00\n"
)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "02/09/2026 as of 02/06/2026,Stock Split,K,K CORP,330,$2.50,,\n02/06/2026,Buy,K,K,10,$10,,\n",
            ["K 440 1100 0"],
        ),
        (
            "02/10/2026,Reverse Split,K,K CORP,10,,,\n02/10/2026,Reverse Split,123456789,K XXX,-100,,,\n",
            ["K 10 1000 0"],
        ),
        ("02/10/2026,Stock Merger,N,N INC,50,,,\n02/10/2026,Stock Merger,K,K CORP,-100,,,\n", ["N 50 1000 0"]),
        ("02/10/2026,Cash Merger,K,K CORP,,,,$1200.00\n02/10/2026,Cash Merger Adj,K,K CORP,-100,,,\n", ["K 0 0 200"]),
        ("02/10/2026,Cash In Lieu,K,K CORP,,,,$6.00\n02/02/2026,Buy,K,K CORP,0.5,$10,,\n", ["K 100 1000 1"]),
        ("02/03/2026,Cancel Buy,K,K CORP,5,$9.00,,$45.00\n02/02/2026,Buy,K,K CORP,5,$9.00,,\n", ["K 100 1000 0"]),
        (
            "02/03/2026,Sell,K,K,105,$11,,\n02/03/2026,Buy,K,K,5,$10,,\n"
            "02/03/2026,Cancel Sell,K,K,-5,$9,,\n02/02/2026,Sell,K,K,5,$9,,\n",
            ["K 0 0 105"],
        ),
        (
            "06/02/2026,Full Redemption,912000AA1,BILL,-1000,,,\n"
            "06/02/2026,Full Redemption Adj,912000AA1,BILL,,,,$1000\n"
            "02/02/2026,Buy,912000AA1,US TREASURY BILL,1000,$99,,\n",
            ["912000AA1 0 0 10", "K 100 1000 0"],
        ),
        (SCHWAB_ASSIGNMENT, ["K 200 2850 0"]),
        (SCHWAB_ASSIGNMENT + "03/20/2026,Buy,K,K CORP,100,$20.00,,\n", ["K 300 4850 0"]),
    ],
)
def test_schwab_events(books, rows, expected):
    assert (books.load(SCHWAB + rows + BOUGHT).held(), books.rejects, books.warnings) == (expected, [], [])
    assert (books.load(SCHWAB + rows + BOUGHT).accepted, books.rejects, books.warnings) == (0, [], [])


def test_rows_of_one_event_may_be_far_apart(books):
    stock, *rest = SCHWAB_ASSIGNMENT.splitlines(keepends=True)
    assert books.load(SCHWAB + stock + "03/23/2026,Bank Interest,,A,,,,$1\n" * 40_000 + "".join(rest)).held() == [
        "K 100 1850 0"
    ]


def test_a_cusip_needs_a_row_or_an_alias(books):
    (reject,) = books.load(SCHWAB + RENAMED + BOUGHT).rejects
    assert "symbol=?, action=convert, quantity=100, to_symbol=N, to_quantity=100" in reject
    (books.folder / "names.csv").write_text("symbol,alias\nK,123456789\n")
    assert books.load(SCHWAB + RENAMED + BOUGHT, "--instruments", "names.csv").held() == ["N 100 1000 0"]


def test_a_users_own_rule_comes_first(books):
    (books.folder / "own.toml").write_text('base = "schwab"\n[[rule]]\nwhen = { Action = "Name*" }\nskip = "known"\n')
    assert books.load(SCHWAB + RENAMED + BOUGHT, "--profile", "own.toml").rejects == []


def test_a_fidelity_assignment_comes_before_the_trades_of_the_day_it_is_posted(books):
    books.load(
        FIDELITY + "03/23/2026,X,YOU SOLD K CORP,K,K CORP,21,-100,,,2100,\n"
        "03/23/2026,X,YOU BOUGHT ASSIGNED PUTS AS OF 03-20-26 K CORP,K,K CORP,20,100,,,-2000,\n"
        "03/23/2026,X,ASSIGNED as of Mar-20-2026 PUT (K), -K260320P20,PUT,,1,,,0,\n"
        "01/06/2026,X,YOU SOLD OPENING TRANSACTION PUT (K), -K260320P20,PUT,1.5,-1,,,150,\n"
    )
    assert (books.show("matches", "open_price close_price pnl"), books.warnings) == (["18.5 21 250"], [])


@pytest.mark.parametrize("price", ["100", "1", ""])
def test_a_fidelity_redemption_pays_its_amount(books, price):
    books.load(
        FIDELITY + f"06/02/2026,X,REDEMPTION PAYOUT,912000AA1,TREAS BILLS,{price},-1000,,,1000,\n"
        "01/06/2026,X,YOU BOUGHT,912000AA1,TREAS BILLS,99,1000,,,-990,\n"
    )
    assert books.held() == ["912000AA1 0 0 10"]


OLD = "action,id,time,account,symbol,currency,side,quantity,price,multiplier\n"


@pytest.fixture(params=["open", "sealed"])
def old_books(request, books):
    def fill(rows):
        books.load(OLD + rows, "--timezone", "America/New_York")
        if request.param == "sealed":
            assert run("roll", "--store", "store", cwd=books.folder).returncode == 0
        return books

    return fill


def bring_up_to_date(books, text, *flags):
    before = books.held()
    assert (books.load(text, *flags).accepted, books.rejects, books.held()) == (0, [], before)
    assert books.warnings
    for warning in books.warnings:
        books.follow(warning)
    assert (books.load(text, *flags).rejects, books.warnings) == ([], [])
    assert (books.load(text, *flags).accepted, books.warnings) == (0, [])
    return books.held()


def test_an_assignment_that_is_booked_as_two_rows(old_books):
    books = old_books(
        f"new,K21-20260105-2,2026-01-05T21:20:00Z,U1,{PUT},USD,sell,2,1.5,100\n"
        f"expire,K21-202603202,2026-03-20T23:00:00Z,U1,{PUT},USD,,2,0,100\n"
        "new,K1-20260320200,2026-03-20T20:20:00Z,U1,K,USD,buy,200,20,1\n"
    )
    text = as_xml(*((name, {key: cells[key] for key in cells if key != "ibCommission"}) for name, cells in ASSIGNMENT))
    assert bring_up_to_date(books, text) == ["K 200 3700 0"]


def test_an_assignment_that_is_booked_as_two_rows_with_no_ids(old_books):
    books = old_books(
        "new,,2026-01-06T05:00:00Z,default,K 03/20/2026 20.00 P,USD,sell_to_open,1,1.5,100\n"
        "expire,,2026-03-21T03:59:59.999999999Z,,K 03/20/2026 20.00 P,,,1,,100\n"
        "new,,2026-03-20T04:00:00Z,default,K,USD,buy,100,20,\n"
    )
    assert bring_up_to_date(books, SCHWAB + SCHWAB_ASSIGNMENT) == ["K 100 1850 0"]


@pytest.mark.parametrize("close", ["expire,{},,2,0,100", "new,{},sell,2,0,100"])
def test_a_cash_settlement_that_is_booked_at_zero(old_books, close):
    books = old_books(
        f"new,S21-202601052,2026-01-05T21:20:00Z,U1,{INDEX},USD,buy,2,3,100\n"
        + close.format(f"S21-20260320-2,2026-03-20T20:20:00Z,U1,{INDEX},USD")
    )
    text = cash_settlement(proceeds=1000).replace(' ibCommission="0"', "")
    assert bring_up_to_date(books, text) == [f"{INDEX} 0 0 400"]


def test_an_option_that_is_booked_with_a_multiplier_of_one(old_books):
    row = f"new,a,2026-01-05T15:00:00Z,A,{PUT},USD,buy,2,3,"
    assert bring_up_to_date(old_books(row + "1\n"), OLD + row + "\n") == [f"{PUT} 2 600 0"]


def test_an_option_in_one_padding_is_a_duplicate_in_another(old_books):
    row = "new,a,2026-01-05T15:00:00Z,A,{},USD,buy,2,3,100\n"
    books = old_books(row.format(PUT)).load(OLD + row.format(PUT.replace(" ", "")))
    assert (books.accepted, books.rejects, books.warnings) == (0, [], [])
