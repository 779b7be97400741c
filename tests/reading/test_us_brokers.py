"""Made-up rows in the layouts of tastytrade, Robinhood, Webull and E*Trade."""

from exports import Export

TASTYTRADE = (
    "Date,Type,Sub Type,Action,Symbol,Instrument Type,Description,Value,Quantity,Average Price,Commissions,Fees,"
    "Multiplier,Root Symbol,Underlying Symbol,Expiration Date,Strike Price,Call or Put,Order #,Currency"
)
TASTYWORKS = (
    "Date/Time,Transaction Code,Transaction Subcode,Symbol,Buy/Sell,Open/Close,Quantity,Expiration Date,Strike,"
    "Call/Put,Price,Fees,Amount,Description,Account Reference"
)
ROBINHOOD = "Activity Date,Process Date,Settle Date,Instrument,Description,Trans Code,Quantity,Price,Amount"
WEBULL = "Name,Symbol,Side,Status,Filled,Total Qty,Price,Avg Price,Time-in-Force,Placed Time,Filled Time"
ETRADE = (
    "Activity/Trade Date,Transaction Date,Settlement Date,Activity Type,Description,Symbol,Cusip,Quantity #,"
    "Price $,Amount $,Commission,Category,Note"
)
OLD_ETRADE = "TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,Description"
PUT, CALL = "K     260320P00020000", "K     260320C00030000"
SPX = "SPXW  260320P05000000"


def tasty(*rows):
    """Each row is its day in March 2026, its cells from Type to Fees, and an option's terms."""
    lines = []
    for day, cells, *terms in rows:
        lines.append(f"2026-03-{day}T22:00:00+0100,{cells},{terms[0] if terms else ',,,,,'},,USD")
    return "\n".join(lines)


def test_tastytrade_prices_an_option_by_the_share_and_a_future_by_its_description(tmp_path):
    terms, on_future = "100,K,K,3/20/26,30,CALL", "1,./ESM6,/ESM6,6/19/26,5000,PUT"
    rows = tasty(
        (
            20,
            f"Receive Deliver,Expiration,,{CALL},Equity Option,Removal of 1 K due to expiration.,0.00,1,0.00,--,0.00",
            terms,
        ),
        (
            19,
            "Trade,Buy to Close,BUY_TO_CLOSE,./ESM6 P5000,Future Option,Bought 1 @ 1.0,-50.00,1,-50.00,0.00,0.00",
            on_future,
        ),
        (
            18,
            "Trade,Sell to Open,SELL_TO_OPEN,./ESM6 P5000,Future Option,Sold 1 @ 3.0,150.00,1,150.00,0.00,0.00",
            on_future,
        ),
        (17, "Trade,Sell,SELL,/MESM6,Future,Sold 2 /MESM6 @ 5010.0,40.00,2,20.00,-1.00,-0.50"),
        (16, "Money Movement,Mark to Market,,/MESM6,Future,/MESM6 mark to market at 5006.0,60.00,2,30.00,--,0.00"),
        (16, "Trade,Buy,BUY,/MESM6,Future,Bought 2 /MESM6 @ 5000.0,0.00,2,0.00,-1.00,-0.50"),
        (
            13,
            f"Trade,Sell to Close,SELL_TO_CLOSE,{CALL},Equity Option,Sold 1 K @ 4.00,400.00,1,400.00,0.00,-0.25",
            terms,
        ),
        (
            12,
            f"Trade,Buy to Open,BUY_TO_OPEN,{CALL},Equity Option,Bought 2 K @ 1.50,-300.00,2,-150.00,-2.00,-0.50",
            terms,
        ),
    )
    books = Export(tmp_path, TASTYTRADE, rows).clean().books()
    assert books == ["./ESM6 P5000,USD,0,0,100", "/MESM6,USD,0,0,97", f"{CALL},USD,0,0,97.25"]


def test_tastytrade_gives_each_assignment_its_own_shares_and_fee(tmp_path):
    put, other = "100,K,K,3/20/26,20.0,PUT", "100,L,L,3/20/26,7.5,CALL"
    call = "L     260320C00007500"
    rows = tasty(
        (23, 'Trade,Sell to Close,SELL_TO_CLOSE,K,Equity,Sold 200 K @ 21.00,"4,200.00",200,21.00,0.00,0.00'),
        (
            20,
            f"Receive Deliver,Assignment,,{PUT},Equity Option,Removal of option due to assignment,0.00,2,0.00,--,0.00",
            put,
        ),
        (20, "Receive Deliver,Buy to Open,BUY_TO_OPEN,L,Equity,Buy to Open 100 L @ 7.50,-750.00,100,-7.50,--,-3.00"),
        (
            20,
            "Receive Deliver,Buy to Open,BUY_TO_OPEN,K,Equity,Buy to Open 200 K @ 20.00,-4000.00,200,-20.00,--,-5.00",
        ),
        (
            20,
            f"Receive Deliver,Exercise,,{call},Equity Option,Removal of option due to exercise,0.00,1,0.00,--,0.00",
            other,
        ),
        (13, f"Trade,Buy to Open,BUY_TO_OPEN,{call},Equity Option,Bought 1 L @ 0.50,-50.00,1,-50.00,0.00,0.00", other),
        (12, f"Trade,Sell to Open,SELL_TO_OPEN,{PUT},Equity Option,Sold 2 K @ 1.00,200.00,2,100.00,-2.00,0.00", put),
    )
    books = Export(tmp_path, TASTYTRADE, rows).clean().books()
    assert books == [f"{PUT},USD,0,0,0", "K,USD,0,0,393", f"{call},USD,0,0,0", "L,USD,100,800,0"]


def test_tastytrade_settles_an_index_option_once(tmp_path):
    terms = "100,SPXW,SPX,3/20/26,5000,PUT"
    rows = tasty(
        (
            20,
            f"Receive Deliver,Assignment,,{SPX},Equity Option,Removal of option due to assignment,0.00,2,0.00,--,0.00",
            terms,
        ),
        (
            20,
            f"Receive Deliver,Cash Settled Assignment,,{SPX},Equity Option,Cash settlement of SPXW,-700.00,2,,--,-5.00",
            terms,
        ),
        (
            12,
            f"Trade,Sell to Open,SELL_TO_OPEN,{SPX},Equity Option,Sold 2 SPXW @ 2.00,400.00,2,200.00,0.00,0.00",
            terms,
        ),
    )
    assert Export(tmp_path, TASTYTRADE, rows).clean().books() == [f"{SPX},USD,0,0,-305"]


def test_tastytrade_keeps_the_cost_through_a_split_and_a_rename_and_reports_a_transfer(tmp_path):
    rows = tasty(
        (19, "Receive Deliver,ACAT,BUY_TO_OPEN,Z,Equity,Received 5 Long Z via ACAT,0.00,5,0.00,--,0.00"),
        (18, "Receive Deliver,Symbol Change,BUY_TO_OPEN,N,Equity,Symbol change:  Open 3.0 N,-60.00,3,-20.00,--,0.00"),
        (18, "Receive Deliver,Symbol Change,SELL_TO_CLOSE,K,Equity,Symbol change:  Close 3.0 K,60.00,3,20.00,--,0.00"),
        (17, "Receive Deliver,Reverse Split,BUY_TO_OPEN,K,Equity,Reverse split: Open 3.0 K,-60.00,3,-20.00,--,0.00"),
        (17, "Receive Deliver,Reverse Split,SELL_TO_CLOSE,K,Equity,Reverse split: Close 30.0 K,60.00,30,2.00,--,0.00"),
        (12, "Trade,Buy to Open,BUY_TO_OPEN,K,Equity,Bought 30 K @ 2.00,-60.00,30,-2.00,0.00,0.00"),
    )
    export = Export(tmp_path, TASTYTRADE, rows)
    assert export.books() == ["K,USD,0,0,0", "N,USD,3,60,0"]
    assert export.warnings == []
    assert ["moves a position" in reject for reject in export.rejects] == [True]


def test_tastyworks_names_an_option_by_its_columns(tmp_path):
    rows = """
        03/24/2026 6:00 PM,Receive Deliver,Forward Split,K,Buy,Open,200,,,,,0.00,-2000,Forward split,A
        03/24/2026 6:00 PM,Receive Deliver,Forward Split,K,Sell,Close,100,,,,,0.00,2000,Forward split,A
        03/20/2026 6:00 PM,Receive Deliver,Expiration,K,,,1,03/20/2026,30,C,,0.00,0,Removal,A
        03/20/2026 6:00 PM,Receive Deliver,Buy to Open,K,Buy,Open,100,,,,20,5.00,-2000,Buy to Open 100 K @ 20.00,A
        03/20/2026 6:00 PM,Receive Deliver,Assignment,K,,,1,03/20/2026,20,P,,0.00,0,Removal,A
        03/02/2026 9:45 AM,Trade,Sell to Open,K,Sell,Open,1,03/20/2026,30,C,0.5,1.00,50,Sold,A
        03/02/2026 9:45 AM,Trade,Sell to Open,K,Sell,Open,1,03/20/2026,20,P,1.25,1.00,125,Sold,A
        03/01/2026 9:00 AM,Money Movement,Deposit,,,,0,,,,,0.00,5000,ACH DEPOSIT,A
    """
    books = Export(tmp_path, TASTYWORKS, rows).clean().books()
    assert books == [f"{CALL},USD,0,0,49", f"{PUT},USD,0,0,0", "K,USD,200,1875,0"]


def test_robinhood_takes_its_fees_from_the_amount(tmp_path):
    rows = """
        3/20/2026,3/20/2026,3/23/2026,K,Option Expiration for K 3/20/2026 Call $30.00,OEXP,1S,,
        3/5/2026,3/5/2026,3/6/2026,K,Cash Div: 10 shares at 0.5,CDIV,,,$5.00
        3/4/2026,3/4/2026,3/5/2026,K,K 3/20/2026 Call $30.00,STC,1,$2.00,$199.94
        3/3/2026,3/3/2026,3/4/2026,K,K 3/20/2026 Call $30.00,BTO,2,$1.50,($300.08)
        3/2/2026,3/2/2026,3/3/2026,K,"Kay
        CUSIP: 123456789",Sell,100,$26.00,"$2,599.90"
        3/2/2026,3/2/2026,3/3/2026,K,"Kay
        CUSIP: 123456789",Buy,100,$25.00,"($2,500.00)"
        ,,,,,,,,
        ,,,,,,,,,The data provided is for informational purposes only.
    """
    export = Export(tmp_path, ROBINHOOD, rows).clean()
    assert export.books() == [f"{CALL},USD,0,0,-100.14", "K,USD,0,0,99.9"]
    assert export.table("matches", "open_price")[0] == "25"


def test_robinhood_books_a_delivery_and_a_cash_settlement_once(tmp_path):
    rows = """
        3/20/2026,3/20/2026,3/23/2026,SPXW,Option Maturity: Cash Component,OCC,,,$900.00
        3/20/2026,3/20/2026,3/23/2026,SPXW,"SPXW 3/20/2026 Put $5,000.00",OEXCS,2S,,
        3/20/2026,3/20/2026,3/23/2026,K,K 3/20/2026 Call $30.00,OASGN,1,,
        3/20/2026,3/20/2026,3/23/2026,K,Kay 1 K Option Assigned,Sell,100,$30.00,"$2,999.50"
        3/4/2026,3/4/2026,3/5/2026,SPXW,"SPXW 3/20/2026 Put $5,000.00",BTO,2,$1.00,($200.00)
        3/3/2026,3/3/2026,3/4/2026,K,K 3/20/2026 Call $30.00,STO,1,$1.00,$100.00
        3/2/2026,3/2/2026,3/3/2026,K,Kay,Buy,100,$25.00,"($2,500.00)"
    """
    books = Export(tmp_path, ROBINHOOD, rows).clean().books()
    assert books == [f"{CALL},USD,0,0,0", "K,USD,0,0,599.5", f"{SPX},USD,0,0,700"]


def test_robinhood_splits_and_reports_what_it_cannot_book(tmp_path):
    rows = """
        3/20/2026,3/20/2026,3/23/2026,K,K 3/20/2026 Put $20.00,OASGN,1,,
        3/9/2026,3/9/2026,3/9/2026,Z,Zed,SOFF,4,,
        3/6/2026,3/6/2026,3/6/2026,L,Ell,SPR,2,,
        3/6/2026,3/6/2026,3/6/2026,L,Ell,SPR,20S,,
        3/5/2026,3/5/2026,3/5/2026,K,Kay,SPL,30,,
        3/2/2026,3/2/2026,3/3/2026,K,K 3/20/2026 Put $20.00,STO,1,$1.00,$100.00
        3/2/2026,3/2/2026,3/3/2026,L,Ell,Buy,20,$1.00,($20.00)
        3/2/2026,3/2/2026,3/3/2026,K,Kay,Buy,10,$80.00,($800.00)
    """
    export = Export(tmp_path, ROBINHOOD, rows)
    assert export.books() == [f"{PUT},USD,0,0,100", "K,USD,40,800,0", "L,USD,2,20,0"]
    assert ["no delivery" in warning for warning in export.warnings] == [True]
    assert ["SOFF" in reject for reject in export.rejects] == [True]


def test_webull_books_what_was_filled_and_only_the_legs_of_a_spread(tmp_path):
    rows = """
        K Vertical,,Buy,Filled,1,1,@1.00,1.00,DAY,03/02/2026 11:00:00 EST,03/02/2026 11:00:00 EST
        ,K260320C00030000,Buy,Filled,1,1,@3.00,3.00,DAY,03/02/2026 11:00:00 EST,03/02/2026 11:00:00 EST
        ,K260320C00035000,Sell,Filled,1,1,@2.00,2.00,DAY,03/02/2026 11:00:00 EST,03/02/2026 11:00:00 EST
        Kay,K,Buy,Cancelled,0,9,@1.00,,GTC,03/02/2026 10:30:00 EST,
        Kay,K,Buy,Cancelled,4,10,@25.00,24.50,DAY,03/02/2026 10:00:00 EST,03/02/2026 10:20:00 EST
        Kay,K,Short,Filled,10,10,MARKET,26.00,DAY,03/02/2026 09:40:00 EST,03/02/2026 09:40:01 EST
    """
    export = Export(tmp_path, WEBULL, rows).clean()
    assert export.books() == ["K,USD,-6,-156,6", "K260320C00030000,USD,1,300,0", "K260320C00035000,USD,-1,-200,0"]
    assert export.table("matches", "close_time") == ["2026-03-02T15:20:00Z"]


def test_etrade_finds_the_delivery_among_the_trades_of_its_day(tmp_path):
    rows = """
        03/25/26,03/25/26,03/25/26,Exchange Received In,ZED,Z,--,3.0,,0.0,0.0,--,--
        03/24/26,03/24/26,03/24/26,Stock Split,KAY SPLIT RATIO  2:1,K,--,100.0,,0.0,0.0,--,--
        03/23/26,03/23/26,03/23/26,Qualified Dividend,KAY,K,--,,,5.0,0.0,--,--
        03/23/26,03/23/26,03/20/26,Option Expired,CALL K      03/20/26    30.000,K,--,-1.0,,0.0,0.0,--,--
        03/20/26,03/20/26,03/20/26,Option Assigned,PUT  K      03/20/26    20.000,K,--,2.0,,0.0,0.0,--,--
        03/20/26,03/20/26,03/23/26,Sold,KAY UNSOLICITED TRADE,K,--,-100.0,18.0,1799.5,0.5,--,--
        03/20/26,03/20/26,03/23/26,Bought,KAY,K,--,200.0,20.0,-4000.0,0.0,--,--
        03/02/26,03/02/26,03/03/26,Bought,CALL K      03/20/26    30.000,K,--,1.0,0.4,-40.5,0.5,--,--
        03/02/26,03/02/26,03/03/26,Sold Short,PUT  K      03/20/26    20.000,K,--,-2.0,1.0,199.0,1.0,--,--
    """
    export = Export(tmp_path, f"All Transactions Activity Types\n\nTotal:,-1.00\n\n{ETRADE}", rows)
    assert export.books() == [f"{CALL},USD,0,0,-40.5", f"{PUT},USD,0,0,0", "K,USD,200,1900,-101"]
    assert export.warnings == []
    assert ["Exchange Received In" in reject for reject in export.rejects] == [True]


def test_etrade_reads_its_older_layout(tmp_path):
    rows = """
        03/06/26,Dividend,MF,FUND,2.5,-30,0,0,A FUND REINVEST PRICE $ 12.00
        03/06/26,Dividend,MF,FUND,0,30,0,0,A FUND
        03/05/26,0,MMF,MSBNK,-0.1,0.1,0,0,A BANK
        03/04/26,0, ,K Mar 20 '26 $20 Put,1,-50.5,0.5,0.5,PUT  K      03/20/26    20.000
        03/02/26,Sold Short,OPTN,K Mar 20 '26 $20 Put,-1,199.5,2,0.5,1 K PUT
    """
    books = Export(tmp_path, f"For Account:,####1234\n\n{OLD_ETRADE}\n", rows).clean().books()
    assert books == ["FUND,USD,2.5,30,0", f"{PUT},USD,0,0,149"]
