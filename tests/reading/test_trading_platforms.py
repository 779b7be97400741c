"""Made-up rows in the layouts of Tradovate, NinjaTrader and MetaTrader 5."""

from exports import Export
from running import saved, table
from workbooks import sheet, workbook

FILLS = (
    "_id,_orderId,_contractId,_timestamp,_tradeDate,_action,_qty,_price,_active,_accountId,Fill ID,Order ID,Timestamp,"
    "Date,Account,B/S,Quantity,Price,_priceFormat,_priceFormatType,_tickSize,Contract,Product,"
    "Product Description,commission"
)
ORDERS = (
    "orderId,Account,Order ID,B/S,Contract,Product,avgPrice,filledQty,Fill Time,Status,Timestamp,Date,Quantity,Type,"
    "Filled Qty,Avg Fill Price,Notional Value,Currency"
)
PERFORMANCE = "symbol,_tickSize,buyFillId,sellFillId,qty,buyPrice,sellPrice,pnl,boughtTimestamp,soldTimestamp,duration"
EXECUTIONS = "Instrument;Action;Quantity;Price;Time;ID;E/X;Position;Order ID;Name;Commission;Rate;Account display name;"
TRADES = (
    "Trade number,Instrument,Account,Market pos.,Qty,Entry price,Exit price,Entry time,Exit time,Profit,Commission,"
    "Exchange Fee,"
)
DEALS = "Time,Deal,Symbol,Type,Direction,Volume,Price,Order,Commission,Fee,Swap,Profit,Balance,Comment"


def test_tradovate_fills_have_utc_times_and_the_session_date(tmp_path):
    rows = """
        1,7,9,2026-03-02 23:30:00.500Z,2026-03-03,0,2,110.5,true,5,1,7,03/02/2026 17:30:00,,A, Buy,2,110'16,,,,ZNM6,,,3
        2,8,9,2026-03-03 14:00:00Z,2026-03-03,1,1,111.0,true,5,2,8,03/03/2026 08:00:00,,A, Sell,1,111'00,,,,ZNM6,,,1.5
    """
    export = Export(tmp_path, FILLS, rows).clean()
    assert export.books() == ["ZNM6,,1,110500,497"]
    assert export.table("unmatched", "id,account,time,trade_date") == ["1,A,2026-03-02T23:30:00.500Z,2026-03-03"]


def test_tradovate_orders_count_what_was_filled_on_the_day_that_it_was(tmp_path):
    rows = """
        1,A,1, Buy,MNQM6,MNQ,20000.25,3,03/03/2026 09:00:00, Filled,,3/2/26,3, Limit,3,"20,000.25","120,001.50",USD
        2,A,2, Sell,MNQM6,MNQ,,,, Canceled,03/03/2026 09:00:00,3/3/26,3, Stop,,,,USD
        3,A,3, Sell,MNQM6,MNQ,20010.25,1,03/03/2026 09:10:00, Canceled,,3/3/26,3, Limit,1,"20,010.25","40,020.50",USD
    """
    export = Export(tmp_path, ORDERS, rows, "--timezone", "America/Chicago").clean()
    assert export.books() == ["MNQM6,USD,2,80001,20"]
    assert export.table("unmatched", "time,trade_date") == ["2026-03-03T15:00:00Z,2026-03-03"]


def test_tradovate_pairs_may_share_a_fill(tmp_path):
    rows = """
        ESM6,0.25,11,12,1,5000.00,5001.00,$50.00,03/02/2026 09:00:00,03/02/2026 09:01:00,1min
        ESM6,0.25,11,13,1,5000.00,5002.00,$100.00,03/02/2026 09:00:00,03/02/2026 09:02:00,2min
        ESM6,0.25,15,14,2,5004.00,5003.00,$(100.00),03/02/2026 09:05:00,03/02/2026 09:04:00,1min
    """
    assert Export(tmp_path, PERFORMANCE, rows).clean().table("matches", "pnl") == ["50", "100", "-100"]


def test_ninjatrader_executions_with_european_settings(tmp_path):
    rows = """
        MES JUN26;Sell;2;5000,75;27.04.2026 16:05:02;a;Entry;2 S;o1;Entry;1,24 $;1;Sim;
        MES JUN26;Buy;2;4998,25;27.04.2026 16:09:00;b;Exit;-;o2;Target1;1,24 $;1;Sim;
        QQZ JUN26;Buy;1;10,5;27.04.2026 16:10:00;c;Entry;1 L;o3;Entry;0,00 $;1;Sim;
        CL;Buy;1;90,5;27.04.2026 16:11:00;d;Entry;1 L;o4;Entry;0,00 $;1;Sim;
    """
    export = Export(tmp_path, EXECUTIONS, rows)
    assert export.table("positions", "account,symbol,realized_pnl") == ["Sim,MES JUN26,22.52"]
    assert ["--instruments" in reject for reject in export.rejects] == [True, True]


def test_ninjatrader_round_trips_pay_their_fees_once(tmp_path):
    rows = """
        1,NQ 06-26,Sim,Long,1,20000.00,20010.00,3/13/2026 9:30:00 AM,3/13/2026 9:40:00 AM,$195.00,$4.00,$1.00,
        2,NQ 06-26,Sim,Short,2,20020.00,20021.00,3/13/2026 1:30:00 PM,3/13/2026 1:40:00 PM,($50.00),$8.00,$2.00,
    """
    assert Export(tmp_path, TRADES, rows).clean().table("matches", "pnl") == ["195", "-50"]


def test_metatrader_knows_the_lot_of_a_currency_pair_and_asks_for_any_other(tmp_path):
    rows = """
        2026.03.01 08:00:00,1,,balance,,,,,0.00,0.00,0.00,1 000.00,1 000.00,Deposit
        2026.03.02 09:00:00,2,EURUSD,buy,in,0.2,1.08000,2,-1.00,0.00,0.00,0.00,999.00,
        2026.03.02 09:30:00,3,EURUSD,sell,in,0.1,1.08100,3,-0.50,0.00,0.00,0.00,998.50,a hedge
        2026.03.03 09:00:00,4,EURUSD,sell,out,0.2,1.08250,4,-1.00,0.00,-0.25,50.00,1 047.25,
        2026.03.03 10:00:00,5,XAUUSD,buy,in,0.1,2000.00,5,0.00,0.00,0.00,0.00,1 047.25,
        ,,,,,,,,-2.50,0.00,-0.25,1 050.00,1 047.25,
    """
    export = Export(tmp_path, f"Deals\n{DEALS}", rows)
    assert export.books() == ["EURUSD,USD,-0.1,-10810,47.75"]
    assert ["XAUUSD" in reject and "--instruments" in reject for reject in export.rejects] == [True]
    sizes = saved(tmp_path, "symbol,multiplier\nXAUUSD,100", "sizes.csv")
    assert Export(tmp_path, DEALS, rows, "--instruments", sizes).clean().books()[1] == "XAUUSD,,0.1,20000,0"


def test_a_metatrader_workbook_is_read_by_its_deals_alone(tmp_path):
    report = sheet(
        "Trade History Report",
        "Positions",
        "Time,Position,Symbol,Type,Volume,Price,S / L,T / P,Time,Price,Commission,Swap,Profit",
        "2026.03.02 09:00:00,2,USDJPY,buy,0.1,150.000,,,2026.03.02 10:00:00,150.250,-0.70,0.00,16.64",
        "Orders",
        "Open Time,Order,Symbol,Type,Volume,Price,S / L,T / P,Time,State,,Comment",
        "2026.03.02 09:00:00,2,USDJPY,buy,0.1 / 0.1,market,,,2026.03.02 09:00:00,filled,,",
        "Deals",
        DEALS,
        "2026.03.02 09:00:00,2,USDJPY,buy,in,0.1,150.000,2,-0.35,0.00,0.00,0.00,999.65,",
        "2026.03.02 10:00:00,3,USDJPY,sell,out,0.1,150.250,3,-0.35,0.00,0.00,16.64,1015.94,",
        ",,,,,,,,-0.70,0.00,0.00,16.64,1015.94,",
        "Balance:,,,1015.94",
        "Results",
        "Total Net Profit:,,,15.94",
    )
    file = saved(tmp_path, workbook(report), "report.xlsx")
    assert table("positions", "symbol,currency,quantity,realized_pnl", file) == ["USDJPY,JPY,0,2500"]
