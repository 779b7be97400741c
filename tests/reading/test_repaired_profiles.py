"""Made-up rows in the layouts of Interactive Brokers, thinkorswim, European brokers and two coin exchanges."""

import json

import pytest
from running import run, saved, table

HISTORY = """
    Statement,Header,Field Name,Field Value
    Statement,Data,Title,Transaction History
    Summary,Header,Field Name,Field Value
    Summary,Data,Base Currency,EUR
    Transaction History,Header,Date,Account,Description,Transaction Type,Symbol,Quantity,Price,Price Currency,\
Gross Amount ,Commission,Net Amount
"""
ACTIVITY = """
    Statement,Header,Field Name,Field Value
    Account Information,Header,Field Name,Field Value
    Account Information,Data,Account,U1
    Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Code
"""
FLEX = (
    "ClientAccountID,CurrencyPrimary,AssetClass,Symbol,Conid,Multiplier,TradeID,TransactionID,DateTime,Buy/Sell,"
    "Quantity,TradePrice,Proceeds,IBCommission\n"
)
CONFIRMATIONS = """
    ClientAccountID,CurrencyPrimary,AssetClass,Symbol,TradeID,OrderID,Date/Time,TradeDate,Buy/Sell,Quantity,Price,\
Amount,Commission,CommissionCurrency,Tax,Code,LevelOfDetail
    U1,USD,STK,K,,5,20260303;100000,20260303,BUY,10,20,200,-1,USD,0,O,ORDER
    U1,USD,STK,K,11,5,20260303;100000,20260303,BUY,10,20,200,-1,USD,0,O,EXECUTION
"""
THINKORSWIM = """
    Account Statement for 123SCHW (Individual) since 3/1/26 through 3/31/26

    Cash Balance
    DATE,TIME,TYPE,REF #,DESCRIPTION,Misc Fees,Commissions & Fees,AMOUNT,BALANCE
    3/2/26,01:00:00,BAL,,Cash balance at the start of business day,,,,"9,000.00"
    3/2/26,10:00:00,TRD,="1",BOT +100 K @50.00,,,"-5,000.00","4,000.00"
    3/3/26,11:00:01,TRD,="2",SOLD -2 VERTICAL K 100 20 MAR 26 55/57.5 CALL @1.00,-0.04,-2.60,200.00,"4,197.36"
    3/20/26,23:00:00,RAD,="3",Removed due to Expiration CALL K INC $57.5 EXP 03/20/26: EXP: -2.0 .K260320C57.5,,,,1
    ,,,,TOTAL,($0.04),($2.60),,

    Futures Statements
    Trade Date,Exec Date,Exec Time,Type,Ref #,Description,Misc Fees,Commissions & Fees,Amount,Balance
    3/16/26,3/16/26,09:00:00,TRD,="4",BOT +1 /MESM26:XCME @6000.00,-0.37,-2.25,--,1

    Account Order History
    Notes,,Time Placed,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,PRICE,,TIF,Status
    ,,3/2/26 09:59:00,STOCK,BUY,+100,TO OPEN,K,,,STOCK,50.00,LMT,DAY,FILLED

    Account Trade History
    ,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type
    ,3/17/26 09:00:00,SINGLE,BUY,+1,AUTO,/ESM26 1/50 APR 26 (Wk1),/EW1J26,6100,CALL,12.25,12.25,LMT
    ,3/16/26 09:00:00,FUTURE,BUY,+1,TO OPEN,/MESM26,JUN 26,,FUTURE,6000.00,6000.00,LMT
    ,3/3/26 11:00:00,VERTICAL,SELL,-2,TO OPEN,K,20 MAR 26,55,CALL,1.50,1.00,LMT
    ,,,BUY,+2,TO OPEN,K,20 MAR 26,57.5,CALL,.50,CREDIT,
    ,3/2/26 10:00:00,STOCK,BUY,+100,TO OPEN,K,,,STOCK,50.00,50.00,LMT

    Equities
    Symbol,Description,Qty,Trade Price,Mark,Mark Value
    K,K INC,+100,50.00,51.00,"$5,100.00"
"""
TRADING212 = (
    "Action,Time (UTC),Ticker,ID,No. of shares,Price / share,Currency (Price / share),Exchange rate,Total,"
    "Currency (Total),Stamp duty reserve tax,Currency (Stamp duty reserve tax),French transaction tax,"
    "Currency (French transaction tax),Currency conversion fee,Currency (Currency conversion fee)\n"
)
REVOLUT = "Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate\n"
AVANZA = (
    "Datum;Konto;Typ av transaktion;Antal;Kurs;Belopp;Transaktionsvaluta;Courtage;Valutakurs;Instrumentvaluta;ISIN\n"
)
COINBASE = (
    "ID,Timestamp,Transaction Type,Asset,Quantity Transacted,Price Currency,Price at Transaction,Subtotal,"
    "Total (inclusive of fees and/or spread),Fees and/or Spread,Notes\n"
)
SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
FIDELITY = "Run Date,Action,Symbol,Description,Price ($),Quantity,Fees ($),Amount ($),Settlement Date\n"
VANGUARD = "Trade Date,Transaction Type,Investment Name,Symbol,Shares,Share Price,Principal Amount,Commission Fees\n"
SWISSQUOTE = "Date;Order #;Transaction;Symbol;ISIN;Quantity;Unit price;Costs;Net Amount;Currency\n"


def history(*rows):
    return HISTORY + "".join(f"Transaction History,Data,{row}\n" for row in rows)


def flex_xml(*elements):
    body = "\n".join(elements)
    return f'<FlexQueryResponse><FlexStatements><FlexStatement accountId="U1"><All>\n{body}\n</All>' + (
        "</FlexStatement></FlexStatements></FlexQueryResponse>"
    )


@pytest.fixture
def clean(tmp_path):
    """A table of files that give no warning and no reject."""

    def read(name, columns, *texts):
        paths = [saved(tmp_path, text, f"{at}.csv") for at, text in enumerate(texts)]
        assert table("warnings", "message", *paths) == []
        return sorted(table(name, columns, *paths))

    return read


def test_a_transaction_history_runs_newest_first_and_its_fees_are_in_the_base_currency(clean):
    text = history(
        "2026-03-04,U***1,K 20MAR26 5 P,Sell,K     260320P00005000,-2.0,1.5,USD,240.0,-1.6,238.4",
        "2026-03-03,U***1,K INC,Sell,K,-10.0,110.0,USD,880.0,0.4,880.4",
        "2026-03-03,U***1,K INC,Buy,K,10.0,100.0,USD,-800.0,-0.8,-800.8",
        "2026-03-02,U***1,DBR 1 08/15/30,Buy,DBR 1 08/15/30,1000.0,95.0,EUR,-950.0,-2.0,-952.0",
        "2026-03-02,U***1,Net Amount in Base,Forex Trade Component,EUR.USD,8.0,1.25,USD,0.1,-,0.1",
        "2026-03-01,U***1,Electronic Fund Transfer,Deposit,-,-,-,-,5000.0,-,5000.0",
    )
    assert clean("matches", "symbol,open_price,pnl", text) == ["K,100,99.5"]
    assert clean("unmatched", "currency,side,fee,multiplier", text) == ["EUR,buy,2,0.01", "USD,sell,2,100"]


def test_a_transaction_history_books_an_assignment_or_says_what_it_lacks(tmp_path, clean):
    delivery = "2026-03-20,U***1,Buy 100 K INC (Assignment),Assignment,K,100.0,5.0,EUR,-500.0,-,-500.0"
    option = "2026-03-20,U***1,Buy 1 K 20MAR26 5 P (Assignment),Assignment,K     260320P00005000,1.0,-,EUR,-,-,-"
    sale = "2026-03-04,U***1,K 20MAR26 5 P,Sell,K     260320P00005000,-1.0,1.0,EUR,100.0,-,100.0"
    assert clean("unmatched", "symbol,quantity,price", history(delivery, option, sale)) == ["K,100,4"]
    (message,) = table("warnings", "message", saved(tmp_path, history(delivery, sale)))
    assert "no row ends its option" in message


BOND_IN_FLEX = (
    FLEX + "U1,USD,BOND,T 4 09/15/30,7,1,1,10,20260303;100000,BUY,10000,98,-9800,0\n"
    "U1,USD,BOND,T 4 09/15/30,7,1,2,20,20260304;100000,SELL,-10000,99,9900,0\n"
)
BOND_IN_ACTIVITY = (
    ACTIVITY + 'Trades,Data,Order,Bonds,USD,T 4 09/15/30 4.5%,"2026-03-03, 10:00:00","10,000",98,-9800,0,O\n'
    'Trades,Data,Order,Bonds,USD,T 4 09/15/30 4.25%,"2026-03-04, 10:00:00","-10,000",99,9900,0,C\n'
)


@pytest.mark.parametrize("text", [BOND_IN_FLEX, BOND_IN_ACTIVITY], ids=["flex", "activity"])
def test_a_bond_is_priced_for_100_whatever_its_yield(clean, text):
    assert clean("matches", "symbol,pnl", text) == ["T 4 09/15/30,100"]


def test_an_activity_statement_has_a_cash_settlement_in_a_section_of_its_own(clean):
    text = ACTIVITY + (
        'Trades,Data,Order,Equity and Index Options,USD,XSP 20MAR26 500 C,"2026-03-03, 10:00:00",2,1,-200,0,O\n'
        'Trades,Data,Order,Equity and Index Options,USD,XSP 20MAR26 500 C,"2026-03-20, 16:20:00",-2,0,0,0,C;Ex\n'
        "Option Cash Settlement,Header,Currency,Date,Description,Amount\n"
        "Option Cash Settlement,Data,USD,2026-03-20,Exercise ( XSP 20MAR26 500 C ),700\n"
        "Financial Instrument Information,Header,Asset Category,Symbol,Description,Multiplier\n"
        "Financial Instrument Information,Data,Equity and Index Options,XSP   260320C00500000,XSP 20MAR26 500 C,100\n"
    )
    assert clean("matches", "close_price,pnl", text) == ["3.5,500"]


def test_a_cash_settlement_in_the_statement_of_funds_counts_once(clean):
    option = 'assetCategory="OPT" symbol="XSP   260320C00500000" multiplier="100"'
    paid = f'<StatementOfFundsLine {option} date="20260320" activityDescription='
    paid += '"Option Cash Settlement for: Assignment ( XSP 20MAR26 500 C )"'
    text = flex_xml(
        f'<Trade {option} currency="USD" tradeID="1" dateTime="20260303;100000" buySell="SELL" quantity="-2" '
        'tradePrice="1" notes=""/>',
        f'<Trade {option} currency="USD" tradeID="2" dateTime="20260320;162000" buySell="BUY" quantity="2" '
        'tradePrice="0" notes="A"/>',
        f'<OptionEAE {option} currency="USD" date="20260320" transactionType="Cash Settlement"/>',
        f'{paid} currency="EUR" amount="-600" levelOfDetail="BaseCurrency"/>',
        f'{paid} currency="USD" amount="-700" levelOfDetail="Currency"/>',
    )
    assert clean("matches", "close_price,pnl", text) == ["3.5,-500"]


RENAMED = FLEX + (
    "U1,USD,STK,OLD,7,1,2,20,20260304;100000,BUY,5,12,-60,-1\nU1,USD,STK,NEW,7,1,3,30,20260305;100000,SELL,-12,20,240,0\n"
)


def test_a_conid_keeps_its_lots_under_a_new_symbol_even_those_of_an_earlier_file(clean):
    earlier = FLEX + "U1,USD,STK,OLD,7,1,1,10,20260203;100000,BUY,10,10,-100,0\n"
    assert clean("matches", "symbol,open_id,pnl", earlier, RENAMED, RENAMED) == ["NEW,10,100", "NEW,20,15.6"]


def test_an_activity_statement_lists_both_symbols_of_a_conid(clean):
    text = ACTIVITY + (
        'Trades,Data,Order,Stocks,USD,NEW,"2026-03-05, 10:00:00",-5,12,60,0,C\n'
        'Trades,Data,Order,Stocks,USD,OLD,"2026-03-03, 10:00:00",5,10,-50,0,O\n'
        "Financial Instrument Information,Header,Asset Category,Symbol,Description,Conid,Multiplier\n"
        'Financial Instrument Information,Data,Stocks,"NEW, OLD",K INC,7,1\n'
    )
    assert clean("matches", "symbol,pnl", text) == ["NEW,10"]


def test_a_confirmation_charges_its_commission_and_counts_its_execution_alone(clean):
    assert clean("daily", "id,account,time,fee,effect", CONFIRMATIONS) == ["11,U1,2026-03-03T15:00:00Z,1,open"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_confirmation_and_the_later_statement_are_one_trade(clean, step):
    statement = FLEX + "U1,USD,STK,K,7,1,11,901,20260303;100000,BUY,10,20,-200,-1\n"
    assert clean("positions", "symbol,quantity", *[CONFIRMATIONS, statement][::step]) == ["K,10"]


def test_thinkorswim_keeps_options_from_their_stock_and_times_and_charges_each_leg(clean):
    assert clean("daily", "symbol,action,time,fee,multiplier", THINKORSWIM) == [
        "/EW1J26 6100 CALL,new,2026-03-17T09:00:00Z,,50",
        "/MESM26,new,2026-03-16T09:00:00Z,2.62,5",
        "K     260320C00055000,new,2026-03-03T11:00:00Z,1.32,100",
        "K     260320C00057500,expire,2026-03-20T23:00:00Z,,",
        "K     260320C00057500,new,2026-03-03T11:00:00Z,1.32,100",
        "K,new,2026-03-02T10:00:00Z,,1",
    ]


def test_thinkorswim_says_what_closes_and_names_a_share_class_with_a_slash(tmp_path):
    text = """
        ,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type
        ,3/3/26 11:00:00,COVERED,BUY,+1,TO CLOSE,K/B,6 MAR 26 (Weeklys),55,CALL,1.50,48.50,LMT
        ,,,SELL,-100,TO CLOSE,K/B,,,STOCK,50.00,CREDIT,
    """
    rows = table("daily", "symbol,effect,multiplier", saved(tmp_path, text))
    assert sorted(rows) == ["K/B 260306 C 55,close,100", "K/B,close,1"]


def test_thinkorswim_tells_of_what_only_its_cash_table_has(tmp_path):
    more = (
        '3/21/26,01:00:00,EXP,="5",SOLD -200.0 K UPON K INC,,,11000,1\n3/23/26,10:00:00,TRD,="6",BOT +1 Q @2,,,-2,1\n'
    )
    text = THINKORSWIM.replace(",,,,TOTAL", more + ",,,,TOTAL")
    delivery, trade = table("warnings", "message", saved(tmp_path, text))
    assert "may move a position" in delivery
    assert "Account Trade History lacks" in trade


TAXED = TRADING212 + (
    "Market buy,2026-03-03 10:00:00+00:00,UK,1,100,250,GBX,100,251.25,GBP,1.25,GBP,,,,\n"
    "Market buy,2026-03-03 10:00:00+00:00,FR,2,10,50,EUR,1,502,EUR,,,2,EUR,,\n"
    "Market buy,2026-03-03 10:00:00+00:00,US,3,10,125,USD,1.25,1001.50,GBP,,,,,1.50,GBP\n"
    "Spending cashback,2026-03-03 10:00:00+00:00,,4,,,,,0.10,GBP,,,,,,\n"
)


def test_trading_212_charges_stamp_duty_in_pence_and_the_french_tax(clean):
    assert clean("daily", "symbol,fee,foreign_fee", TAXED) == ["FR,2,", "UK,125,", "US,,1.5 GBP"]


def test_revolut_has_codes_in_its_cells_and_its_fees_in_the_total(clean):
    text = REVOLUT + (
        "2026-03-02T10:00:00Z,,CASH TOP-UP,,,USD 2000,USD,1.3\n"
        "2026-03-03T10:00:00Z,K,BUY - LIMIT,10,USD 50.25,USD 503.75,USD,1.3\n"
        "2026-03-04T10:00:00Z,K,STOCK SPLIT,30,,USD 0,USD,1.3\n"
        "2026-03-05T10:00:00Z,K,TRANSFER FROM REVOLUT A TO REVOLUT B,40,,USD 0,USD,1.3\n"
        "2026-03-06T10:00:00Z,K,STOCK SPLIT,-20,,USD 0,USD,1.3\n"
        "2026-03-09T10:00:00Z,K,SELL - MARKET,20,USD 30.01,USD 600.15,USD,1.3\n"
    )
    assert clean("matches", "quantity,open_price,pnl", text) == ["20,25.125,96.45"]


FOREIGN_COURTAGE = AVANZA + "2026-03-03;X;Köp;10;20,00;-2019,00;SEK;19;10,00;USD;US1\n"


def test_avanza_charges_in_the_currency_of_the_transaction(clean):
    text = FOREIGN_COURTAGE + "2026-03-03;X;Köp;10;20,00;-201,00;SEK;1;;SEK;SE1\n"
    assert clean("daily", "symbol,fee,foreign_fee", text) == ["SE1,1,", "US1,,19 SEK"]


COINS = COINBASE + (
    "a,2026-03-02 10:00:00 UTC,Buy,BTC,0.1,USD,$50000.00,$5025.00,$5035.00,$10.00,Bought 0.1 BTC for 5035 USD\n"
    "b,2026-03-03 10:00:00 UTC,Advanced Trade Sell,BTC,-0.01,USD,$60000.00,-$600.00,-$597.00,-$3.00,"
    "Sold 0.01 BTC for 597 USD on BTC-USD at 60000 USD/BTC\n"
    "c,2026-03-04 10:00:00 UTC,Advanced Trade Buy,ETH,0.5,USD,$2400.00,$1200.00,$1206.00,$6.00,"
    "Bought 0.5 ETH for 0.0201 BTC on ETH-BTC at 0.04 BTC/ETH\n"
)


def test_coinbase_charges_its_fee_and_its_spread_and_moves_both_coins_of_a_pair(clean):
    assert clean("daily", "id,symbol,side,quantity,price,fee", COINS) == [
        "a,BTC,buy,0.1,50000,35",
        "b,BTC,sell,0.01,60000,3",
        "c,ETH,buy,0.5,2400,6",
        "c/2,BTC,sell,0.0201,60000,",
    ]


@pytest.mark.parametrize("second_row", ["", "e,{at},Convert,SOL,1200,USD,$0.495,$594,$594,$0,{note}\n"])
def test_a_coinbase_conversion_is_a_sale_and_a_purchase(clean, second_row):
    text = COINBASE + "d,{at},Convert,BTC,-0.01,USD,$60000,$594,$600,$6,{note}\n" + second_row
    text = text.format(at="2026-03-05 10:00:00 UTC", note='"Converted 0.01 BTC to 1,200 SOL"')
    assert clean("daily", "symbol,side,quantity,price,fee", text) == ["BTC,sell,0.01,60000,", "SOL,buy,1200,0.5,"]


def test_coinbase_staking_keeps_the_lots(clean):
    text = COINBASE + (
        "a,2026-03-02 10:00:00 UTC,Inflation Reward,ETH2,2,USD,$10,$20,$20,$0,\n"
        "b,2026-03-03 10:00:00 UTC,Retail Staking Transfer,ETH2,-2,USD,$11,-$22,-$22,$0,\n"
        "c,2026-03-04 10:00:00 UTC,Retail Eth2 Deprecation,ETH2,-2,USD,$12,-$24,-$24,$0,\n"
        "d,2026-03-04 10:00:00 UTC,Retail Eth2 Deprecation,ETH,2,USD,$12,$24,$24,$0,\n"
    )
    assert clean("unmatched", "symbol,quantity,price", text) == ["ETH,2,10"]


def fills(*rows):
    names = ["coin", "dir", "side", "sz", "px", "fee", "feeToken"]
    return "".join(
        json.dumps({**dict(zip(names, row.split(","), strict=True)), "time": 1772500000000 + at, "oid": at, "tid": at})
        + "\n"
        for at, row in enumerate(rows, 1)
    )


SPOT = fills("@107,Buy,B,10,20,0.01,HYPE", "@107,Sell,A,9.99,30,0.2,USDC")


def test_hyperliquid_takes_a_spot_fee_in_the_coin(clean):
    assert clean("positions", "quantity,realized_pnl", SPOT) == ["0,99.5"]


def test_a_negative_fee_at_hyperliquid_is_a_rebate(clean):
    text = fills("ETH,Open Long,B,1,2000,-0.02,USDC", "ETH,Close Long,A,1,2010,-0.03,USDC")
    assert clean("matches", "pnl", text) == ["10.05"]


def test_the_history_of_hyperliquid_has_its_side_in_words(clean):
    text = """
        time,coin,dir,px,sz,ntl,fee,closedPnl
        14/03/2026 - 12:00:00,ETH,Long > Short,2010,3,6030,0,10
        14/03/2026 - 11:00:00,ETH,Open Long,2000,1,2000,0.5,-0.5
    """
    assert clean("positions", "quantity,realized_pnl", text) == ["-2,9.5"]


@pytest.mark.parametrize(
    ("header", "row", "right"),
    [
        (SCHWAB, "03/03/2026,Sell,K,K INC,10,$20.00,$1.00,${}", "199.00"),
        (FIDELITY, "03/03/2026,YOU BOUGHT K,K,K INC,20.00,10,1.00,-{},", "201.00"),
        (VANGUARD, "03/03/2026,Buy,K INC,K,10,20.00,-{},1.00", "200.00"),
        (SWISSQUOTE, "03-03-2026 10:00:00;7;Buy;K;CH1;10;20.00;1.00;-{};CHF", "201.00"),
        (TRADING212, "Market buy,2026-03-03 10:00:00,K,1,10,25.00,USD,1.25000,{},GBP,,,,,,", "200.00"),
        (REVOLUT, "2026-03-03T10:00:00Z,K,BUY - MARKET,10,$20.00,${},USD,1", "200"),
        (AVANZA, "2026-03-03;X;Köp;10;20,00;-{};SEK;1;;SEK;SE1", "201"),
        (COINBASE, "a,2026-03-03 10:00:00 UTC,Buy,K,10,USD,$20.00,$200,${},$1,", "201"),
        (FLEX, "U1,USD,STK,K,7,1,1,10,20260303;100000,BUY,10,20,-{},-1", "200"),
        (ACTIVITY, 'Trades,Data,Order,Stocks,USD,K,"2026-03-03, 10:00:00",10,20,-{},-1,O', "200"),
        (HISTORY, "Transaction History,Data,2026-03-03,U1,K INC,Buy,K,10.0,20.0,EUR,-{},-1.0,-201.0", "200"),
    ],
)
def test_each_profile_checks_its_own_amount(tmp_path, header, row, right):
    assert table("warnings", "kind", saved(tmp_path, header + row.format(right))) == []
    assert table("warnings", "kind", saved(tmp_path, header + row.format("250"))) == ["amount_mismatch"]


@pytest.mark.parametrize(
    ("header", "row", "cash"),
    [
        (SCHWAB, "03/03/2026,{},K,K INC,,,,$1", "Qualified Dividend"),
        (FIDELITY, "03/03/2026,{},K,K INC,,0.000,,1,", "DIVIDEND RECEIVED K"),
        (VANGUARD, "03/03/2026,{},K INC,K,0.0,1.0,1,0", "Sweep in"),
        (SWISSQUOTE, "03-03-2026 10:00:00;7;{};;;1;1;0;1;CHF", "Forex credit"),
        (TRADING212, "{},2026-03-03 10:00:00,,1,,,,,1,GBP,,,,,,", "Interest on cash"),
        (REVOLUT, "2026-03-03T10:00:00Z,,{},,,$1,USD,1", "CUSTODY FEE"),
        (AVANZA, "2026-03-03;X;{};;;1;SEK;;;;", "Insättning"),
        (HISTORY, "Transaction History,Data,2026-03-03,U1,K,{},-,-,-,-,1.0,-,1.0", "Credit Interest"),
    ],
)
def test_only_a_kind_that_is_known_to_be_cash_is_skipped_in_silence(tmp_path, header, row, cash):
    def doubts(kind):
        return run("replay", saved(tmp_path, header + row.format(kind))).stderr.count("does not know")

    assert (doubts(cash), doubts("Novelty")) == (0, 1)
