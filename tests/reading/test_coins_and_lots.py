"""Fees in a coin, coin-for-coin trades, and reports of open lots."""

import pytest
from running import run, saved, table

COINS = "id,date,symbol,currency,side,quantity,price,fee,fee_currency,Value (USD)\n"


@pytest.mark.parametrize("symbol", ["BTC,USD", "BTC-USD,", "BTCUSDT,"])
def test_a_fee_in_the_coin(tmp_path, symbol):
    buy = f"{COINS}a,2026-03-02,{symbol},buy,1,100,0.2,BTC,\n"
    assert table("positions", "quantity,cost", saved(tmp_path, buy)) == ["0.8,100"]
    file = saved(tmp_path, buy + f"b,2026-03-03,{symbol},sell,0.7,200,0.1,BTC,")
    assert table("matches", "close_id,quantity,pnl", file) == ["b,0.7,52.5", "b/fee,0.1,-12.5"]
    assert table("unmatched", "id", file, file) == []


def test_a_coin_for_a_coin_moves_both(tmp_path):
    file = saved(
        tmp_path,
        COINS
        + """a,2026-03-02,BTC,USD,buy,1,100,,,
        b,2026-03-03,ETH-BTC,,buy,10,0.05,0.01,BTC,60
        c,2026-03-04,ETH,BTC,sell,5,0.06,,,45
        """,
    )
    # 0.5 BTC that cost 50 went for 60, and 0.01 that cost 1 for nothing. 5 ETH that cost 30 went for 45.
    assert table("positions", "symbol,currency,quantity,cost,realized_pnl", file) == [
        "BTC,USD,0.79,94,9",
        "ETH,USD,5,30,15",
    ]
    assert table("warnings", "kind", file) == []


def test_a_pair_with_no_value_is_booked_alone_with_a_warning(tmp_path):
    file = saved(tmp_path, COINS + "b,2026-03-03,ETH-BTC,,buy,10,0.05,0.3,BNB,\nc,2026-03-03,SOL,ETH,buy,1,0.1,,,")
    assert table("unmatched", "symbol,fee,foreign_fee", file) == ["ETH-BTC,,0.3 BNB", "SOL,,"]
    assert table("warnings", "kind,id", file) == ["assumed,b", "assumed,c"]


@pytest.mark.parametrize(
    "symbol", ["XBTUSD", "BTCUSD_PERP", "ETHUSD_260327", "BTC-PERPETUAL", "PI_XBTUSD", "BTC-USD-SWAP"]
)
def test_an_inverse_contract_is_refused(tmp_path, symbol):
    rows = "".join(
        f"{s},2026-03-03,{s},,buy,1,5,,,\n" for s in (symbol, "BTCUSDT_260327", "PF_XBTUSD", "BTC-USDT-SWAP")
    )
    [reject] = table("rejects", "value,reason", saved(tmp_path, COINS + rows), status=1)
    assert reject.startswith(f"{symbol},is an inverse contract")


@pytest.mark.parametrize(
    "report",
    [
        (
            "Symbol,Date Acquired,Quantity,Price,Cost/Share,Term\n"
            "X,2025-03-14,3,99.00,33.50,Short\nY,2025-04-01,-2,1,7,Short"
        ),
        "Symbol,Open Date,Quantity,Price,Cost Basis\nX,2025-03-14,3,99.00,$100.50\nY,2025-04-01,-2,1,-14",
        (
            "As of,Symbol,Position,Side,Avg Cost,Purchase Date\n"
            "2026-01-01,X,3,Long,33.5,2025-03-14\n2026-01-01,Y,2,Short,7,2025-04-01"
        ),
    ],
)
def test_opening_lots_by_unit_or_total_cost(tmp_path, report):
    assert table("unmatched", "trade_date,symbol,side,quantity,price", saved(tmp_path, report)) == [
        "2025-03-14,X,buy,3,33.5",
        "2025-04-01,Y,sell,2,7",
    ]


def test_a_total_cost_is_exact_unless_it_shows_a_missing_multiplier(tmp_path):
    file = saved(
        tmp_path,
        """
        Lot ID,Symbol,Acquired,Quantity,Unit Cost,Total Cost
        a,X,2025-03-14,3,33.33,100.00
        b,X Mar 50 Call,2025-03-14,1,2.00,200.00
        c,X     260320C00050000,2025-03-14,1,,200.00
        """,
    )
    assert table("positions", "cost", file) == ["100", "200", "2"]
    assert table("warnings", "kind,id", file) == ["amount_mismatch,b"]


def test_lots_beside_the_fills_that_made_them(tmp_path):
    lots = saved(tmp_path, "As of,Symbol,Quantity,Average Cost\n2026-01-01,X,10,5", "lots.csv")
    header = "id,date,symbol,side,quantity,price\n"
    later = saved(tmp_path, header + "s,2026-02-02,X,sell,4,6", "later.csv")
    earlier = saved(tmp_path, header + "b,2025-12-01,X,buy,10,5", "earlier.csv")
    assert table("warnings", "kind", lots, later) == []
    for files in ((lots, earlier, later), (earlier, lots)):
        [warning] = table("warnings", "id,message", *files)
        assert warning.startswith("b,") and "counted twice" in warning
    carried = saved(tmp_path, run("replay", earlier).stdout.replace(",b,", ",lot,"), "carried.csv")
    assert table("warnings", "id", carried, earlier) == ["b"]
