"""Made-up rows in the layouts of Kraken and Binance."""

from exports import Export

KRAKEN = "txid,ordertxid,pair,time,type,ordertype,price,cost,fee,vol,margin,misc,ledgers"
LEDGER = "txid,refid,time,type,subtype,aclass,asset,wallet,amount,fee,balance"
STATEMENT = "User_ID,UTC_Time,Account,Operation,Coin,Change,Remark"


def test_kraken_trades_share_a_book_however_the_pair_is_spelt(tmp_path):
    rows = """
        T1,O1,XXBTZEUR,2026-03-02 10:00:00.1234,buy,limit,50000.0,1000.0,2.0,0.02,0,,"L1,L2"
        T2,O2,BTC/EUR,2026-03-03 10:00:00.5,sell,market,60000.0,600.0,1.5,0.01,0,,"L3,L4"
        T3,O3,XTZEUR,2026-03-04 10:00:00,buy,market,2.0,20.0,0.1,10,0,,"L5,L6"
    """
    assert Export(tmp_path, KRAKEN, rows).clean().books() == ["BTC,EUR,0.01,500,97.5", "XTZ,EUR,10,20,0"]


def test_kraken_ledger_makes_a_trade_of_two_rows(tmp_path):
    rows = """
        ,D1,2026-03-01 09:00:00,deposit,,currency,ZEUR,spot,5000,0,
        L1,D1,2026-03-01 09:01:00,deposit,,currency,ZEUR,spot,5000,0,5000
        L2,T1,2026-03-02 10:00:00,trade,,currency,ZEUR,spot,-4000,8,992
        L3,T1,2026-03-02 10:00:00,trade,,currency,XETH,spot,2,0,2
        L4,T2,2026-03-03 10:00:00,trade,,currency,XETH,spot,-0.5,0,1.5
        L5,T2,2026-03-03 10:00:00,trade,,currency,ZEUR,spot,1100,3,2089
        L6,T3,2026-03-04 10:00:00,spend,,currency,EUR,spot,-100,0,1989
        L7,T3,2026-03-04 10:00:00,receive,,currency,DOT,spot,20.2,0.2,20
        L8,E1,2026-03-05 10:00:00,earn,allocation,currency,DOT,spot,-20,0,0
        L9,E1,2026-03-05 10:00:00,earn,allocation,currency,DOT,earn,20,0,20
        LA,W1,2026-03-06 10:00:00,withdrawal,,currency,XETH,spot,-1,0.01,0.49
        LB,S1,2026-03-07 10:00:00,staking,,currency,DOT.S,earn,0.1,0,20.1
    """
    export = Export(tmp_path, LEDGER, rows)
    # 1100 - 3 for coins that cost 1000 + 2, and a withdrawal's fee of coins that cost 20 + 0.04.
    assert export.books() == ["DOT,EUR,20,100,0", "ETH,EUR,0.49,980,74.96"]
    assert export.warnings == []
    assert ["no stated price" in reject for reject in export.rejects] == [True]


def test_kraken_ledger_values_a_swap_and_a_reward_in_dollars(tmp_path):
    rows = """
        L1,T1,2026-03-02 10:00:00,trade,,currency,USD,spot,-5000,0,0,-5000
        L2,T1,2026-03-02 10:00:00,trade,,currency,BTC,spot,0.1,0,0.1,5000
        L3,T2,2026-03-03 10:00:00,trade,,currency,BTC,spot,-0.05,0,0.05,-3000
        L4,T2,2026-03-03 10:00:00,trade,,currency,ETH,spot,2,0,2,3000
        L5,S1,2026-03-04 10:00:00,earn,reward,currency,ETH,earn,0.01,0,2.01,16
    """
    export = Export(tmp_path, f"{LEDGER},amountusd", rows)
    assert export.books() == ["BTC,USD,0.05,2500,500", "ETH,USD,2.01,3016,0"]
    assert ["in USD" in warning for warning in export.warnings] == [True, True]


def test_binance_takes_a_fee_in_the_coin_from_the_lot(tmp_path):
    rows = """
        26-03-04 10:00:00,1INCHTRY,BUY,10,1011INCH,"1,010TRY",11INCH
        26-03-03 10:00:00,ETHUSDT,SELL,2100,1.998ETH,"4,195.8USDT",4.2USDT
        26-03-02 10:00:00,ETHUSDT,BUY,2000,2ETH,"4,000USDT",0.002ETH
    """
    export = Export(tmp_path, "Time,Pair,Side,Price,Executed,Amount,Fee", rows).clean()
    assert export.books() == ["1INCH,TRY,100,1010,0", "ETH,USDT,0,0,191.6"]
    assert export.table("unmatched", "time") == ["2026-03-04T10:00:00Z"]


def test_binance_with_a_column_for_the_coin_of_the_fee(tmp_path):
    rows = "2026-03-02 10:00:00,SOLEUR,BUY,100,3,300,0.001,BNB"
    export = Export(tmp_path, "Date(UTC+2),Market,Type,Price,Amount,Total,Fee,Fee Coin", rows)
    assert export.table("unmatched", "symbol,quantity,time,foreign_fee") == ["SOL,3,2026-03-02T08:00:00Z,0.001 BNB"]


def test_binance_futures_stay_apart_from_the_coin_and_inverse_ones_are_refused(tmp_path):
    rows = """
        2026-03-02 12:00:00,BTCUSD_PERP,BUY,50000,1,0.002,0.000001 BTC,0
        2026-03-02 11:00:00,BTCUSDT,BUY,49000,0.1,4900,2 USDT,100
        2026-03-02 10:00:00,BTCUSDT,SELL,50000,0.1,5000,-0.5 USDT,0
    """
    export = Export(tmp_path, "Date(UTC),Symbol,Side,Price,Quantity,Amount,Fee,Realized Profit", rows)
    assert export.books() == ["BTCUSDT,USDT,0,0,98.5"]
    assert ["inverse" in reject for reject in export.rejects] == [True]


def test_binance_conversions(tmp_path):
    rows = """
        2026-03-04 10:00:00,SPOT,ETHEUR,Instant,1 ETH,1 EUR,,,2026-03-04 10:00:01,Failed
        2026-03-03 10:00:00,SPOT,ETHEUR,Instant,0.25 ETH,550 EUR,,,2026-03-03 10:00:01,Successful
        2026-03-02 10:00:00,SPOT,ETHEUR,Instant,1000 EUR,0.5 ETH,,,2026-03-02 10:00:01,Successful
    """
    header = "Date,Wallet,Pair,Type,Sell,Buy,Price,Inverse Price,Date Updated,Status"
    assert Export(tmp_path, header, rows).clean().books() == ["ETH,EUR,0.25,500,50"]


def test_binance_statement_joins_one_fill_and_never_guesses_among_several(tmp_path):
    rows = """
        1,2026-03-01 10:00:00,Spot,Deposit,EUR,5000,
        1,2026-03-02 10:00:00,Spot,Transaction Fee,ETH,-0.002,
        1,2026-03-02 10:00:00,Spot,Transaction Spend,EUR,-4000,
        1,2026-03-02 10:00:00,Spot,Transaction Buy,ETH,2.002,
        1,2026-03-03 10:00:00,Spot,Transaction Sold,ETH,-1,
        1,2026-03-03 10:00:00,Spot,Transaction Revenue,EUR,2200,
        1,2026-03-03 10:00:00,Spot,Transaction Fee,EUR,-2.2,
        1,2026-03-04 10:00:00,Spot,Simple Earn Flexible Subscription,ETH,-1,
        1,2026-03-05 10:00:00,Spot,Transaction Buy,SOL,1,
        1,2026-03-05 10:00:00,Spot,Transaction Buy,SOL,5,
        1,2026-03-05 10:00:00,Spot,Transaction Spend,EUR,-500,
        1,2026-03-05 10:00:00,Spot,Transaction Spend,EUR,-100,
    """
    export = Export(tmp_path, STATEMENT, rows)
    assert export.books() == ["ETH,EUR,1,2000,197.8"]
    assert ["spot trade history" in reject for reject in export.rejects] == [True] * 4
