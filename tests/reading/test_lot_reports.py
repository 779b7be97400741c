"""Made-up rows in the layouts of brokers' reports of open lots."""

from exports import Export

FIDELITY = "Date acquired,Quantity,Cost basis,Cost basis/share,Value,Gain/loss,Grant date,Share source,Holding period"


def test_interactive_brokers_lots_are_not_added_to_their_summary(tmp_path):
    header = (
        "accountId,currency,symbol,multiplier,levelOfDetail,position,side,openDateTime,costBasisPrice,costBasisMoney"
    )
    rows = """
        U1,USD,K,1,SUMMARY,30,Long,,11,330
        U1,USD,K,1,LOT,10,Long,2025-06-02;10:00:00,9,90
        U1,USD,K,1,LOT,20,Long,2025-07-01;10:00:00,12,240
        U1,USD,K     260320C00030000,100,LOT,-2,Short,2025-12-01;10:00:00,1.5,-300
    """
    export = Export(tmp_path, header, rows).clean()
    assert export.books() == ["K     260320C00030000,USD,-2,-300,0", "K,USD,30,330,0"]
    assert min(export.table("unmatched", "time")) == "2025-06-02T14:00:00Z"


def test_open_lots_below_the_trades_that_made_them_are_left_out(tmp_path):
    rows = """
        U1,K,BUY,10,9,-1,2025-06-02;10:00:00
        accountId,symbol,levelOfDetail,position,openDateTime,costBasisPrice
        U1,K,LOT,10,2025-06-02;10:00:00,9.1
    """
    export = Export(tmp_path, "accountId,symbol,buySell,quantity,tradePrice,ibCommission,dateTime", rows)
    assert export.books() == ["K,,10,90,0"]
    assert "tables that were not read" in export.summary


def test_schwab_lots_have_their_cost_and_not_the_market_price(tmp_path):
    header = '"KAY Lot Details for ...123 as of 08:00 AM ET, 03/02/2026"\n\n'
    header += "Open Date,Quantity,Price,Cost/Share,Market Value,Cost Basis,Holding Period,"
    rows = """
        01/02/2025 00:00:00,8,$50.00,$12.63,$400.00,$101.00,Long Term,
        Total,8,--,--,$400.00,$101.00,--,
    """
    export = Export(tmp_path, header, rows).clean()
    assert export.table("unmatched", "symbol,quantity,price,trade_date") == ["KAY,8,12.625,2025-01-02"]


def test_fidelity_lots_are_read_once_they_have_a_symbol(tmp_path):
    row, footer = "Mar-31-2025,4.0000,101.00,25.25,200.00,99.00,-,DO,Short", "\n,\nThe values are displayed in USD"
    assert Export(tmp_path, f"{FIDELITY},Symbol", f"{row},K{footer}").clean().books() == ["K,,4,101,0"]


def test_etrade_lots_are_the_shares_that_are_left(tmp_path):
    header = "Record Type,Symbol,Plan Type,Date Acquired,Sellable Qty.,Purchased Qty.,Est. Cost Basis (per share):"
    rows = """
        Purchase,K,ESPP,14-AUG-2025,6,10,$20.50
        Overall Total,,,,6,,
    """
    assert Export(tmp_path, header, rows).clean().books() == ["K,USD,6,123,0"]
